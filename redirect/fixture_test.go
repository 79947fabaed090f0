package redirect

import (
	"io"
	"log/slog"
	"maps"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/settings"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

const (
	hostname = "go.example"
	patience = 15 * time.Second
	poll     = 10 * time.Millisecond
)

type env = map[string]string

// world is a Redis with a complete projection, one tenant and a clock that moves only when told.
type world struct {
	t      *testing.T
	redis  *testenv.RedisServer
	client *redis.Client
	writer *projection.Writer
	tenant uuid.UUID
	micros atomic.Int64
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t, redis: testenv.Redis(t), tenant: uuid.New()}
	options, err := redis.ParseURL(w.redis.URL)
	require.NoError(t, err)
	w.client = redis.NewClient(options)
	t.Cleanup(func() { _ = w.client.Close() })
	w.writer = projection.NewWriter(w.client)
	w.micros.Store(time.Now().UnixMicro())
	require.NoError(t, w.beginBuild().Finish(t.Context()))
	return w
}

func (w *world) now() time.Time             { return time.UnixMicro(w.micros.Load()) }
func (w *world) advance(span time.Duration) { w.micros.Add(span.Microseconds()) }

func (w *world) beginBuild() *projection.Build {
	for _, stream := range []projection.Stream{projection.Changes, projection.Stops} {
		_, err := w.writer.Heartbeat(w.t.Context(), stream)
		require.NoError(w.t, err)
	}
	build, err := w.writer.Begin(w.t.Context(), projection.Plan{Partitions: projection.AllPartitions()})
	require.NoError(w.t, err)
	shared := projection.Host{Version: 1, Shared: true}
	_, err = w.writer.Put(w.t.Context(), projection.Stops, projection.Changed, []projection.Entry{{
		Key: projection.HostKey(projection.KindHost, hostname), Record: shared.Encode(),
	}})
	require.NoError(w.t, err)
	return build
}

type link struct {
	projection.Record
	key projection.Key
}

func (l *link) entry() projection.Entry { return projection.Entry{Key: l.key, Record: l.Encode()} }

func destination(code string) string { return "https://example.com/" + code }

// create publishes a live link to destination(code).
func (w *world) create(code string, edits ...func(*link)) *link {
	l := &link{key: projection.LinkKey(hostname, code, false), Record: projection.Record{
		Status: http.StatusFound, LinkID: uuid.New(), TenantID: w.tenant, Location: []byte(destination(code)),
	}}
	w.change(projection.Changes, l, edits...)
	return l
}

func (w *world) change(stream projection.Stream, l *link, edits ...func(*link)) {
	l.Version++
	for _, edit := range edits {
		edit(l)
	}
	require.NoError(w.t, w.writer.Publish(w.t.Context(), stream, l.entry()))
}

func (w *world) setTenant(id uuid.UUID, version projection.Version, state projection.State) {
	record := projection.Record{Version: version, State: state, Reason: projection.Suspended}
	entry := projection.Entry{Key: projection.TenantKey(id), Record: record.Encode()}
	require.NoError(w.t, w.writer.Publish(w.t.Context(), projection.Stops, entry))
}

func state(s projection.State) func(*link) { return func(l *link) { l.State = s } }
func leadingTo(url string) func(*link)     { return func(l *link) { l.Location = []byte(url) } }
func expiring(at time.Time) func(*link)    { return func(l *link) { l.ExpiresAt = at.UnixMicro() } }
func alias(name string) func(*link) {
	return func(l *link) { l.key = projection.LinkKey(hostname, name, true) }
}

type testNode struct {
	*Node
	t        *testing.T
	clickDir string
	http     *http.Transport
}

// start runs a node under the read-only user, and waits until it is ready.
func (w *world) start(overrides env) *testNode {
	n := w.startUnready(overrides)
	require.Eventually(w.t, func() bool { return n.adminGet("/readyz").status == http.StatusOK }, patience, poll)
	return n
}

func (w *world) startUnready(overrides env) *testNode {
	values := env{
		"REDIRECT_ADDR": "127.0.0.1:0", "ADMIN_ADDR": "127.0.0.1:0", "REDIRECT_REDIS_URL": w.redis.ReadOnlyURL,
		"CLICK_DIR": w.t.TempDir(), "VISITOR_KEY": "a secret for the tests", "DRAIN_DELAY": "0s", "RATE_LIMITS": "off",
	}
	maps.Copy(values, overrides)
	loaded, err := loadSettings(values)
	require.NoError(w.t, err)
	node, err := Start(w.t.Context(), loaded, Options{Now: w.now, Log: slog.New(slog.DiscardHandler)})
	require.NoError(w.t, err)
	n := &testNode{node, w.t, loaded.ClickDir, &http.Transport{MaxIdleConnsPerHost: 32}}
	w.t.Cleanup(func() {
		n.http.CloseIdleConnections()
		require.NoError(w.t, node.Close())
	})
	return n
}

func loadSettings(values env) (Settings, error) {
	variables := env{}
	for name, value := range values {
		variables[settings.Prefix+name] = value
	}
	return settings.Load[Settings](variables)
}

// reply has status 0 if the request failed.
type reply struct {
	status int
	header http.Header
	body   string
}

func (r reply) location() string { return r.header.Get("Location") }

func (n *testNode) do(method, url string, headers ...string) reply {
	request, err := http.NewRequestWithContext(n.t.Context(), method, url, nil)
	if err != nil {
		return reply{body: err.Error()}
	}
	request.Host = hostname
	for i := 0; i < len(headers); i += 2 {
		request.Header.Add(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := n.http.RoundTrip(request)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return reply{body: err.Error()}
	}
	return reply{response.StatusCode, response.Header, string(body)}
}

func (n *testNode) url(path string) string { return "http://" + n.Addr().String() + path }

// get takes headers as pairs of a name and a value.
func (n *testNode) get(path string, headers ...string) reply {
	return n.do(http.MethodGet, n.url(path), headers...)
}

func (n *testNode) adminGet(path string) reply {
	return n.do(http.MethodGet, "http://"+n.AdminAddr().String()+path)
}

// await allows for a change on its way, and for a machine so busy that a read of Redis times out.
func (n *testNode) await(status int, path string, headers ...string) reply {
	n.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(poll) {
		if got := n.get(path, headers...); got.status == status || time.Now().After(deadline) {
			require.Equal(n.t, status, got.status, path)
			return got
		}
	}
}

// warm visits a live link until the cache answers for it.
func (n *testNode) warm(path string) {
	n.t.Helper()
	before := n.served("cache", "live")
	require.Eventually(n.t, func() bool { n.get(path); return n.served("cache", "live") > before }, patience, poll)
}

func (n *testNode) served(tier, state string) float64 {
	return n.metric(`waypost_redirect_requests_total{state="` + state + `",tier="` + tier + `"}`)
}

// metric returns -1 for a series that is not there.
func (n *testNode) metric(series string) float64 {
	for line := range strings.Lines(n.adminGet("/metrics").body) {
		if text, ok := strings.CutPrefix(line, series+" "); ok {
			if value, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
				return value
			}
		}
	}
	return -1
}

func (n *testNode) awaitMetric(series string, holds func(float64) bool) {
	n.t.Helper()
	require.Eventually(n.t, func() bool { return holds(n.metric(series)) }, patience, poll, series)
}

// awaitLapse returns once the node no longer takes its cache on trust.
func (n *testNode) awaitLapse() {
	n.t.Helper()
	n.awaitMetric(`waypost_redirect_feed_lag_seconds{stream="stops"}`, func(lag float64) bool { return lag > 0.75 })
}

// clicks stops the node and reads its log.
func (n *testNode) clicks() (events []clicklog.Event) {
	n.t.Helper()
	require.NoError(n.t, n.Close())
	segments, err := clicklog.List(n.clickDir)
	require.NoError(n.t, err)
	for _, segment := range segments {
		data, err := os.ReadFile(segment.Path)
		require.NoError(n.t, err)
		_, damaged := clicklog.Scan(segment.ID, data, true, func(e clicklog.Event) { events = append(events, e) })
		require.Zero(n.t, damaged)
	}
	return events
}
