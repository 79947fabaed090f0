package webhooks_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/core/paging"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

const day = 24 * time.Hour

func TestMain(m *testing.M) { testenv.Main(m) }

// fixture is an installation that may reach loopback. Like every test's, it fetches no destination.
type fixture struct {
	*apptest.Fixture
	t *testing.T
}

func newFixture(t *testing.T) fixture {
	t.Helper()
	return fixture{apptest.New(t, "OUTBOUND_ALLOW=127.0.0.1"), t}
}

// in shares the installation with a subtest.
func (f fixture) in(t *testing.T) fixture {
	t.Helper()
	return fixture{f.Fixture, t}
}

func (f fixture) sendDue() {
	f.t.Helper()
	require.NoError(f.t, f.Webhooks.SendDue(f.t.Context()))
}

type request struct {
	header http.Header
	body   []byte
}

func (r request) verify(secret string) error {
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	return verifier.VerifyIgnoringTimestamp(r.body, r.header) // The tests move the clock.
}

// receiver is an endpoint, and the loopback server behind it.
type receiver struct {
	webhooks.Endpoint
	f      fixture
	owner  context.Context //nolint:containedctx // It stands for a caller.
	secret string

	mu       sync.Mutex
	answer   http.HandlerFunc
	requests []request
}

// receiver takes every event unless some are named.
func (f fixture) receiver(owner context.Context, events ...webhooks.Type) *receiver {
	f.t.Helper()
	r := &receiver{f: f, owner: owner, answer: status(http.StatusNoContent)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, got *http.Request) {
		body, _ := io.ReadAll(got.Body)
		r.mu.Lock()
		answer := r.answer
		r.requests = append(r.requests, request{got.Header, body})
		r.mu.Unlock()
		answer(w, got)
	}))
	f.t.Cleanup(server.Close)
	if len(events) == 0 {
		events = webhooks.Types
	}
	var err error
	r.Endpoint, r.secret, err = f.Webhooks.Create(owner, server.URL+"/hook?token=hidden", "", events, "")
	require.NoError(f.t, err)
	// Its port may be another server's afterwards.
	f.t.Cleanup(func() { _ = f.Webhooks.Delete(context.WithoutCancel(owner), r.ID) })
	return r
}

func status(code int, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(headers, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(code)
	}
}

func (r *receiver) answers(answer http.HandlerFunc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

func (r *receiver) count() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.requests)
}

// take returns the requests since the last call.
func (r *receiver) take() (taken []request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	taken, r.requests = r.requests, nil
	return taken
}

// events sends what is due, checks each signature, and returns the new payloads in the order of their timestamps.
func (r *receiver) events() (payloads []gjson.Result) {
	r.f.t.Helper()
	r.f.sendDue()
	for _, got := range r.take() {
		require.NoError(r.f.t, got.verify(r.secret))
		payloads = append(payloads, gjson.ParseBytes(got.body))
	}
	slices.SortFunc(payloads, func(a, b gjson.Result) int {
		return a.Get("timestamp").Time().Compare(b.Get("timestamp").Time())
	})
	return payloads
}

// expect requires exactly these new events, each given as its type and any cause, and returns the last one's data.
func (r *receiver) expect(want ...string) (data gjson.Result) {
	r.f.t.Helper()
	var got []string
	for _, payload := range r.events() {
		name := payload.Get("type").Str
		if data = payload.Get("data"); data.Get("cause").Exists() {
			name += " " + data.Get("cause").Str
		}
		got = append(got, name)
	}
	require.Equal(r.f.t, want, got)
	return data
}

func (r *receiver) log(only webhooks.Status) []webhooks.Delivery {
	r.f.t.Helper()
	page, err := r.f.Webhooks.Deliveries(r.owner, r.ID, only, paging.Request{First: new(paging.MaxSize)})
	require.NoError(r.f.t, err)
	return page.Items
}

func (r *receiver) now() webhooks.Endpoint {
	r.f.t.Helper()
	return must(r.f.Webhooks.Get(r.owner, r.ID))(r.f.t)
}

// queue gives the endpoint a backlog.
func (r *receiver) queue(events int) {
	r.f.t.Helper()
	must(r.f.Store.Unscoped.Exec(r.owner, `
		INSERT INTO webhook_deliveries (endpoint_id, type, payload, created_at, due_at)
		SELECT $1, 'link.created', '{}', $2, $2 FROM generate_series(1, $3)`, r.ID, r.f.Now(), events))(r.f.t)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		require.NoError(t, err)
		return value
	}
}
