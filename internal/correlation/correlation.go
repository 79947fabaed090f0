// Package correlation owns what ties a log line, an error or a job to the request or job that caused it.
package correlation

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync/atomic"
)

// IDs name a request. The trace's are empty unless tracing is on.
type IDs struct {
	RequestID string `json:"request_id,omitempty"`
	TraceID   string `json:"trace_id,omitempty"`
	SpanID    string `json:"span_id,omitempty"`
}

// Work is a request or a job that is in hand.
type Work struct {
	IDs
	// JobID is 0 for a request.
	JobID int64
	// Operation is set by a handler whose route says too little.
	Operation string
	// Failed marks a fault of ours, which GraphQL's status does not show.
	Failed atomic.Bool
}

type key struct{}

// With returns a context that belongs to the work.
func With(ctx context.Context, work *Work) context.Context {
	return context.WithValue(ctx, key{}, work)
}

// Of returns the context's work, or a blank one that nobody else sees.
func Of(ctx context.Context) *Work {
	if work, ok := ctx.Value(key{}).(*Work); ok {
		return work
	}
	return &Work{}
}

type jobMetadata struct {
	QueuedBy IDs `json:"queued_by"`
}

// JobMetadata returns what a job that is queued in this context should carry, or nil.
func JobMetadata(ctx context.Context) []byte {
	ids := Of(ctx).IDs
	if ids == (IDs{}) {
		return nil
	}
	encoded, _ := json.Marshal(jobMetadata{ids}) // Strings always encode.
	return encoded
}

// QueuedBy reads what JobMetadata wrote.
func QueuedBy(metadata []byte) IDs {
	var decoded jobMetadata
	_ = json.Unmarshal(metadata, &decoded) // A job runs as well without them.
	return decoded.QueuedBy
}

// Logger returns a logger that adds the IDs of each line's context.
func Logger(plain *slog.Logger) *slog.Logger { return slog.New(handler{plain.Handler()}) }

type handler struct{ slog.Handler }

func (h handler) Handle(ctx context.Context, line slog.Record) error {
	work := Of(ctx)
	line = line.Clone()
	if work.RequestID != "" {
		line.AddAttrs(slog.String("request_id", work.RequestID))
	}
	if work.JobID != 0 {
		line.AddAttrs(slog.Int64("job_id", work.JobID))
	}
	if work.TraceID != "" {
		line.AddAttrs(slog.String("trace_id", work.TraceID))
	}
	return h.Handler.Handle(ctx, line)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(attrs)}
}

func (h handler) WithGroup(name string) slog.Handler { return handler{h.Handler.WithGroup(name)} }
