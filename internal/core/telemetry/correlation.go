package telemetry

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

type workKey struct{}

// WithWork returns a context that belongs to the work.
func WithWork(ctx context.Context, work *Work) context.Context {
	return context.WithValue(ctx, workKey{}, work)
}

// WorkOf returns the context's work, or a blank one that nobody else sees.
func WorkOf(ctx context.Context) *Work {
	if work, ok := ctx.Value(workKey{}).(*Work); ok {
		return work
	}
	return &Work{}
}

type jobMetadata struct {
	QueuedBy IDs `json:"queued_by"`
}

// JobMetadata returns what a job that is queued in this context should carry, or nil.
func JobMetadata(ctx context.Context) []byte {
	ids := WorkOf(ctx).IDs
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
func Logger(plain *slog.Logger) *slog.Logger { return slog.New(logHandler{plain.Handler()}) }

type logHandler struct{ slog.Handler }

func (h logHandler) Handle(ctx context.Context, line slog.Record) error {
	work := WorkOf(ctx)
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

func (h logHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return logHandler{h.Handler.WithAttrs(attrs)}
}

func (h logHandler) WithGroup(name string) slog.Handler { return logHandler{h.Handler.WithGroup(name)} }
