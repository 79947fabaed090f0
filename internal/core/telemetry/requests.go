package telemetry

import (
	"cmp"
	"context"
	"crypto/rand"
	"log/slog"
	"net/http"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// RequestIDHeader is read from a request, and set on every answer.
const RequestIDHeader = "X-Request-Id"

// How a request ended.
const (
	succeeded = "ok"
	refused   = "refused"
	failed    = "failed"
	abandoned = "abandoned"
)

var (
	saneID  = regexp.MustCompile(`^[\w.:=+/-]{1,128}$`)
	methods = []string{
		http.MethodGet, http.MethodPost, http.MethodHead, http.MethodPut, http.MethodPatch, http.MethodDelete,
		http.MethodOptions,
	}
)

type requests struct {
	next    http.Handler
	tracing *Tracing
	log     *slog.Logger
	total   *prometheus.CounterVec
	seconds *prometheus.HistogramVec
}

// Requests stands around a mux. A request is known by the pattern that it matched, which next must leave in it.
func Requests(next http.Handler, tracing *Tracing, log *slog.Logger, registry prometheus.Registerer) http.Handler {
	return &requests{
		next: next, tracing: tracing, log: log,
		total: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_api_requests_total",
			Help: "Requests to the API: ok, refused, failed, or abandoned by the caller.",
		}, []string{"route", "outcome"}),
		seconds: promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{
			Name: "waypost_api_request_seconds", Help: "How long the API took to answer.",
			Buckets: prometheus.DefBuckets,
		}, []string{"route"}),
	}
}

func (h *requests) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	began := time.Now()
	work := &Work{IDs: IDs{RequestID: r.Header.Get(RequestIDHeader)}}
	if !saneID.MatchString(work.RequestID) {
		work.RequestID = rand.Text()
	}
	w.Header().Set(RequestIDHeader, work.RequestID)
	ctx := WithWork(r.Context(), work)
	if h.tracing != nil {
		caller := propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(r.Header))
		ctx = h.tracing.begin(ctx, work, "HTTP", trace.SpanKindServer, trace.SpanContextFromContext(caller))
	}
	r, answer := r.WithContext(ctx), &statusWriter{ResponseWriter: w}
	defer func() {
		cause := recover()
		if cause != nil && cause != http.ErrAbortHandler { //nolint:errorlint // net/http compares it the same way.
			h.log.ErrorContext(ctx, "a request panicked", "cause", cause, "stack", string(debug.Stack()))
			answer.status = cmp.Or(answer.status, http.StatusInternalServerError)
		}
		if cause != nil {
			work.Failed.Store(true)
		}
		h.account(ctx, r, cmp.Or(answer.status, http.StatusOK), time.Since(began))
		if cause != nil {
			panic(http.ErrAbortHandler) // For any other, net/http would log the caller's address.
		}
	}()
	h.next.ServeHTTP(answer, r)
}

func (h *requests) account(ctx context.Context, r *http.Request, status int, took time.Duration) {
	work, method, route := WorkOf(ctx), r.Method, "/"
	if !slices.Contains(methods, method) {
		method = "_OTHER" // A mux may give the path of a CONNECT as its pattern.
	} else if start := strings.IndexByte(r.Pattern, '/'); start >= 0 {
		route = r.Pattern[start:]
	}
	outcome, level := succeeded, slog.LevelInfo
	switch ours := work.Failed.Load() || status >= http.StatusInternalServerError; {
	case ours && ctx.Err() != nil:
		outcome = abandoned
	case ours:
		outcome, level = failed, slog.LevelWarn
	case status >= http.StatusBadRequest:
		outcome = refused
	case route == "/" || strings.HasPrefix(route, "/ingest/"): // The web app's files, and each shipper twice a second.
		level = slog.LevelDebug
	}

	h.total.WithLabelValues(route, outcome).Inc()
	h.total.WithLabelValues(route, failed) // Prometheus sees no rise in a series that begins above 0.
	h.seconds.WithLabelValues(route).Observe(took.Seconds())
	line := append(make([]slog.Attr, 0, 6), slog.String("method", method), slog.String("route", route))
	if work.Operation != "" {
		line = append(line, slog.String("operation", work.Operation))
	}
	line = append(line, slog.Int("status", status), slog.String("outcome", outcome),
		slog.Float64("ms", float64(took.Microseconds())/1000))
	h.log.LogAttrs(ctx, level, "request", line...)
	if span := trace.SpanFromContext(ctx); span.IsRecording() {
		span.SetName(method + " " + route)
		span.SetAttributes(attribute.String("http.request.method", method), attribute.String("http.route", route),
			attribute.Int("http.response.status_code", status))
		finish(span, outcome, outcome == failed)
	}
}

type statusWriter struct {
	http.ResponseWriter
	status int
}

func (w *statusWriter) WriteHeader(status int) {
	w.status = cmp.Or(w.status, status)
	w.ResponseWriter.WriteHeader(status)
}

func (w *statusWriter) Write(data []byte) (int, error) {
	w.status = cmp.Or(w.status, http.StatusOK)
	return w.ResponseWriter.Write(data)
}

// Unwrap lets http.ResponseController flush and set deadlines.
func (w *statusWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
