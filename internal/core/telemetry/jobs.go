package telemetry

import (
	"context"
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// How else an attempt at a job can end.
const (
	postponed = "postponed"
	gaveUp    = "gave_up"
)

// Jobs stands around every worker. kindOf names a job in metrics and traces.
func Jobs(
	kindOf func(*rivertype.JobRow) string, tracing *Tracing, registry prometheus.Registerer,
) river.WorkerMiddlewareFunc {
	attempts := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "waypost_job_attempts_total",
		Help: "Attempts at jobs: ok, postponed, failed, or gave_up if it was the last.",
	}, []string{"kind", "outcome"})
	return func(ctx context.Context, job *rivertype.JobRow, run func(context.Context) error) error {
		kind, cause := kindOf(job), QueuedBy(job.Metadata)
		work := &Work{IDs: IDs{RequestID: cause.RequestID}, JobID: job.ID}
		ctx = WithWork(ctx, work)
		if tracing != nil {
			ctx = tracing.begin(ctx, work, "job "+kind, trace.SpanKindConsumer, spanOf(cause))
		}
		outcome := failed // It stays so if the worker panics.
		defer func() {
			if outcome == failed && job.Attempt >= job.MaxAttempts {
				outcome = gaveUp
			}
			attempts.WithLabelValues(kind, outcome).Inc()
			if span := trace.SpanFromContext(ctx); span.IsRecording() {
				span.SetAttributes(attribute.String("messaging.destination.name", job.Queue),
					attribute.Int64("waypost.job_id", job.ID), attribute.Int("waypost.attempt", job.Attempt))
				finish(span, outcome, outcome == failed || outcome == gaveUp)
			}
		}()
		err := run(ctx)
		if _, snoozed := errors.AsType[*river.JobSnoozeError](err); snoozed {
			outcome = postponed
		} else if err == nil {
			outcome = succeeded
		}
		return err
	}
}

// spanOf returns an invalid span, to which nothing is linked, if the request was not traced.
func spanOf(request IDs) trace.SpanContext {
	traceID, _ := trace.TraceIDFromHex(request.TraceID)
	spanID, _ := trace.SpanIDFromHex(request.SpanID)
	return trace.NewSpanContext(trace.SpanContextConfig{TraceID: traceID, SpanID: spanID, Remote: true})
}
