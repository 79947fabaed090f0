package telemetry_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
	"github.com/stretchr/testify/require"
	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"waypost/internal/core/telemetry"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var quiet = slog.New(slog.DiscardHandler)

func kindOf(job *rivertype.JobRow) string { return job.Kind }

// traceTo returns tracing, and a function that stops it and returns what a collector got, by name.
func traceTo(t *testing.T, ratio float64) (*telemetry.Tracing, func() map[string]*otlp.Span) {
	t.Helper()
	var mutex sync.Mutex
	spans, mux := map[string]*otlp.Span{}, http.NewServeMux()
	mux.HandleFunc("POST /v1/traces", func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var export collector.ExportTraceServiceRequest
		_ = proto.Unmarshal(body, &export)
		mutex.Lock()
		defer mutex.Unlock()
		for _, span := range export.GetResourceSpans()[0].GetScopeSpans()[0].GetSpans() {
			spans[span.GetName()] = span
		}
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	tracing, err := telemetry.StartTracing(t.Context(),
		telemetry.Settings{Endpoint: server.URL, SampleRatio: ratio}, quiet)
	require.NoError(t, err)
	return tracing, func() map[string]*otlp.Span {
		tracing.Stop(t.Context())
		mutex.Lock()
		defer mutex.Unlock()
		return spans
	}
}

func get(t *testing.T, handler http.Handler, path, header, value string) *httptest.ResponseRecorder {
	t.Helper()
	request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, http.NoBody),
		httptest.NewRecorder()
	request.Header.Set(header, value)
	handler.ServeHTTP(answer, request)
	return answer
}

const sampledCaller = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"

func TestATraceFollowsARequestIntoSQLAndItsJobWithoutArguments(t *testing.T) {
	tracing, collected := traceTo(t, 1)
	config, err := pgxpool.ParseConfig(testenv.Postgres(t))
	require.NoError(t, err)
	tracing.TracePool(config)
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	require.NoError(t, err)
	defer pool.Close()

	job, mux, logged := &rivertype.JobRow{ID: 7, Kind: "mail", Attempt: 1, MaxAttempts: 2}, http.NewServeMux(),
		&bytes.Buffer{}
	mux.HandleFunc("GET /things/{id}", func(_ http.ResponseWriter, r *http.Request) {
		ctx, end := telemetry.Operation(r.Context(), "query", "Things", []string{"thing"})
		defer end()
		_, _ = pool.Exec(ctx, `SELECT $1::text::int`, "private")
		batch := &pgx.Batch{}
		batch.Queue(`VALUES ($1::text)`, "private")
		_ = pool.SendBatch(ctx, batch).Close()
		job.Metadata = telemetry.JobMetadata(ctx)
	})
	log := telemetry.Logger(slog.New(slog.NewTextHandler(logged, nil)))
	get(t, telemetry.Requests(mux, tracing, log, nil), "/things/private?private", "Traceparent", sampledCaller)
	require.Error(t, telemetry.Jobs(kindOf, tracing, nil)(t.Context(), job, func(ctx context.Context) error {
		log.InfoContext(ctx, "working")
		return errors.New("private")
	}))
	_, err = pool.Exec(t.Context(), `SHOW port`)
	require.NoError(t, err)

	spans := collected()
	require.Len(t, spans, 5, "a statement outside any request has none")
	request, operation := spans["GET /things/{id}"], spans["query thing"]
	require.Equal(t, request.GetSpanId(), operation.GetParentSpanId())
	require.Equal(t, operation.GetSpanId(), spans["SELECT"].GetParentSpanId())
	require.Contains(t, spans["SELECT"].String(), "SELECT $1::text::int")
	require.Contains(t, spans["SELECT"].String(), "22P02")
	require.Contains(t, spans["BATCH"].String(), "VALUES ($1::text)")
	require.Len(t, request.GetLinks(), 1)
	require.Equal(t, request.GetSpanId(), spans["job mail"].GetLinks()[0].GetSpanId())
	require.Equal(t, otlp.Status_STATUS_CODE_ERROR, spans["job mail"].GetStatus().GetCode())
	for _, span := range spans {
		require.NotContains(t, span.String(), "private")
	}
	ids := telemetry.QueuedBy(job.Metadata)
	require.Contains(t, logged.String(), "request_id="+ids.RequestID+" trace_id="+ids.TraceID)
	require.Contains(t, logged.String(), "msg=working request_id="+ids.RequestID+" job_id=7 trace_id=")
}

func TestACallerCannotForceATrace(t *testing.T) {
	tracing, collected := traceTo(t, 0)
	get(t, telemetry.Requests(http.NotFoundHandler(), tracing, quiet, nil), "/", "Traceparent", sampledCaller)
	require.Empty(t, collected())
}

func TestOnlyASaneRequestIDIsKept(t *testing.T) {
	handler := telemetry.Requests(http.NotFoundHandler(), nil, quiet, nil)
	answered := func(id string) string { return get(t, handler, "/", "X-Request-Id", id).Header().Get("X-Request-Id") }
	require.Equal(t, "Root=1-6789-abc", answered("Root=1-6789-abc"))
	for _, id := range []string{"", "two words", "a\n", `"<b>`, strings.Repeat("x", 129)} {
		require.Regexp(t, `^[A-Z2-7]{26}$`, answered(id))
	}
}

func TestAPanicIsLoggedAndCounted(t *testing.T) {
	registry, logged := prometheus.NewRegistry(), &bytes.Buffer{}
	handler := telemetry.Requests(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic("a bug") }),
		nil, telemetry.Logger(slog.New(slog.NewTextHandler(logged, nil))), registry)
	require.PanicsWithValue(t, http.ErrAbortHandler, func() { get(t, handler, "/", "X-Request-Id", "r-1") })
	require.Regexp(t, `cause="a bug".*request_id=r-1\n.*status=500 outcome=failed.*request_id=r-1`, logged.String())
	require.NoError(t, testutil.GatherAndCompare(registry, strings.NewReader(`
		# HELP waypost_api_requests_total Requests to the API: ok, refused, failed, or abandoned by the caller.
		# TYPE waypost_api_requests_total counter
		waypost_api_requests_total{outcome="failed",route="/"} 1
	`), "waypost_api_requests_total"))
}

func TestAttemptsAreCountedByHowTheyEnd(t *testing.T) {
	registry := prometheus.NewRegistry()
	work := telemetry.Jobs(kindOf, nil, registry)
	for i, err := range []error{nil, river.JobSnooze(time.Second), errors.New("third"), errors.New("last")} {
		require.Equal(t, err, work(t.Context(), &rivertype.JobRow{Kind: "mail", Attempt: i + 1, MaxAttempts: 4},
			func(context.Context) error { return err }))
	}
	require.NoError(t, testutil.GatherAndCompare(registry, strings.NewReader(`
		# HELP waypost_job_attempts_total Attempts at jobs: ok, postponed, failed, or gave_up if it was the last.
		# TYPE waypost_job_attempts_total counter
		waypost_job_attempts_total{kind="mail",outcome="ok"} 1
		waypost_job_attempts_total{kind="mail",outcome="postponed"} 1
		waypost_job_attempts_total{kind="mail",outcome="failed"} 1
		waypost_job_attempts_total{kind="mail",outcome="gave_up"} 1
	`)))
}

func TestBadSettingsAreNamed(t *testing.T) {
	require.NoError(t, telemetry.Settings{}.Check())
	require.ErrorContains(t, telemetry.Settings{Endpoint: "localhost:4318"}.Check(), "WAYPOST_OTLP_ENDPOINT")
	require.ErrorContains(t, telemetry.Settings{SampleRatio: 10}.Check(), "WAYPOST_TRACE_SAMPLE_RATIO")
}
