package telemetry

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"
)

// TracePool gives a span to each statement of a sampled request or job. Its arguments are left out.
func (t *Tracing) TracePool(config *pgxpool.Config) {
	if t != nil {
		config.ConnConfig.Tracer = statements{t.tracer}
	}
}

type statements struct{ tracer trace.Tracer }

type statementKey struct{}

func (s statements) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	words := strings.Fields(data.SQL)
	if len(words) == 0 {
		return ctx
	}
	return s.start(ctx, strings.ToUpper(words[0]), strings.Join(words, " "))
}

func (s statements) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryEndData) {
	s.end(ctx, data.Err)
}

// TraceBatchStart makes one span of a batch, since it is one round trip.
func (s statements) TraceBatchStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchStartData) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	texts := make([]string, data.Batch.Len())
	for i, query := range data.Batch.QueuedQueries {
		texts[i] = strings.Join(strings.Fields(query.SQL), " ")
	}
	return s.start(ctx, "BATCH", strings.Join(texts, "; "))
}

func (statements) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}

func (s statements) TraceBatchEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceBatchEndData) {
	s.end(ctx, data.Err)
}

func (s statements) TraceCopyFromStart(
	ctx context.Context, _ *pgx.Conn, data pgx.TraceCopyFromStartData,
) context.Context {
	if !trace.SpanFromContext(ctx).IsRecording() {
		return ctx
	}
	return s.start(ctx, "COPY", "COPY "+data.TableName.Sanitize())
}

func (s statements) TraceCopyFromEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceCopyFromEndData) {
	s.end(ctx, data.Err)
}

func (s statements) start(ctx context.Context, name, text string) context.Context {
	_, span := s.tracer.Start(ctx, name, trace.WithSpanKind(trace.SpanKindClient),
		trace.WithAttributes(attribute.String("db.system.name", "postgresql"), attribute.String("db.query.text", text)))
	return context.WithValue(ctx, statementKey{}, span)
}

// end records only a failure's code, since Postgres quotes values in its messages.
func (statements) end(ctx context.Context, err error) {
	span, started := ctx.Value(statementKey{}).(trace.Span)
	if !started {
		return
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		span.SetAttributes(attribute.String("db.response.status_code", refusal.Code))
	}
	if err != nil {
		span.SetStatus(codes.Error, "")
	}
	span.End()
}
