// Package telemetry owns how `serve` accounts for each request and job: its ID, log line, metrics and trace.
// None of them holds a path, a query string, a header, an argument or a caller's address.
package telemetry

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/otel"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"
)

const (
	serviceName  = "waypost"
	tracesPath   = "/v1/traces"
	flushTimeout = 2 * time.Second
	// maxAttributeChars cuts the statements of bulk work, which have thousands of placeholders.
	maxAttributeChars = 2000
)

// Settings say where traces go, and how many.
type Settings struct {
	Endpoint    string  `env:"OTLP_ENDPOINT"`
	SampleRatio float64 `env:"TRACE_SAMPLE_RATIO" envDefault:"0.1"`
}

// Check refuses values that cannot work.
func (s Settings) Check() error {
	var problems []error
	if collector, err := url.Parse(s.Endpoint); s.Endpoint != "" &&
		(err != nil || collector.Host == "" || collector.User != nil ||
			(collector.Scheme != "http" && collector.Scheme != "https")) {
		problems = append(problems,
			errors.New(
				"WAYPOST_OTLP_ENDPOINT must be a collector's http or https address with no password, "+
					"such as http://localhost:4318"))
	}
	if inRange := s.SampleRatio >= 0 && s.SampleRatio <= 1; !inRange {
		problems = append(problems, errors.New("WAYPOST_TRACE_SAMPLE_RATIO must be from 0 to 1"))
	}
	return errors.Join(problems...)
}

// Tracing sends spans to a collector. A nil one is tracing turned off.
type Tracing struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

// StartTracing needs no collector to be listening. Spans that cannot be sent are dropped, and delay nothing.
func StartTracing(ctx context.Context, s Settings, log *slog.Logger) (*Tracing, error) {
	if s.Endpoint == "" {
		return nil, nil
	}
	endpoint := strings.TrimSuffix(strings.TrimSuffix(s.Endpoint, "/"), tracesPath) + tracesPath
	exporter, err := otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint))
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_OTLP_ENDPOINT: %w", err)
	}
	source, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", serviceName)),
		resource.WithHost(), resource.WithFromEnv())
	if err != nil {
		return nil, fmt.Errorf("OTEL_RESOURCE_ATTRIBUTES: %w", err)
	}
	otel.SetErrorHandler(otel.ErrorHandlerFunc(func(err error) { log.Warn("traces were not delivered", "error", err) }))
	limits := sdktrace.NewSpanLimits()
	limits.AttributeValueLengthLimit = maxAttributeChars
	provider := sdktrace.NewTracerProvider(
		sdktrace.WithBatcher(exporter), sdktrace.WithResource(source), sdktrace.WithRawSpanLimits(limits),
		sdktrace.WithSampler(sdktrace.ParentBased(sdktrace.TraceIDRatioBased(s.SampleRatio))),
	)
	return &Tracing{provider: provider, tracer: provider.Tracer(serviceName)}, nil
}

// Stop sends the spans in hand, if the collector takes them soon.
func (t *Tracing) Stop(ctx context.Context) {
	if t == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), flushTimeout)
	defer cancel()
	if err := t.provider.Shutdown(ctx); err != nil {
		otel.Handle(err)
	}
}

// begin starts a trace for the work. Its cause is a link and not a parent, so that no caller decides what is sampled.
func (t *Tracing) begin(
	ctx context.Context, work *Work, name string, kind trace.SpanKind, cause trace.SpanContext,
) context.Context {
	ctx, span := t.tracer.Start(ctx, name, trace.WithNewRoot(), trace.WithSpanKind(kind),
		trace.WithLinks(trace.Link{SpanContext: cause}))
	work.TraceID, work.SpanID = span.SpanContext().TraceID().String(), span.SpanContext().SpanID().String()
	if work.RequestID != "" {
		span.SetAttributes(attribute.String("waypost.request_id", work.RequestID))
	}
	return ctx
}

// finish ends a request's or a job's span. The text of an error stays in the log.
func finish(span trace.Span, outcome string, failed bool) {
	span.SetAttributes(attribute.String("waypost.outcome", outcome))
	if failed {
		span.SetStatus(codes.Error, "")
	}
	span.End()
}

// Operation names a request by its GraphQL operation's type and top fields, and starts the operation's span.
func Operation(ctx context.Context, kind, name string, fields []string) (_ context.Context, end func()) {
	work := WorkOf(ctx)
	work.Operation = kind + " " + strings.Join(fields, ",")
	request := trace.SpanFromContext(ctx)
	if !request.IsRecording() {
		return ctx, func() {}
	}
	ctx, span := request.TracerProvider().Tracer(serviceName).Start(ctx, work.Operation,
		trace.WithAttributes(attribute.String("graphql.operation.type", kind),
			attribute.String("graphql.operation.name", name)))
	return ctx, func() { span.End() }
}
