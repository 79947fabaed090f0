package e2e

import (
	"net/http"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/edge/projection"
)

const (
	patience = time.Minute
	poll     = 25 * time.Millisecond
	// price is that of a link by default, in minor units.
	price = 5
)

// The answers that are not redirects.
var (
	unknown     = harness.Answer{Status: http.StatusNotFound, State: "unknown"}
	expired     = harness.Answer{Status: http.StatusGone, State: "expired"}
	deactivated = harness.Answer{Status: http.StatusGone, State: "deactivated"}
	blocked     = harness.Answer{Status: http.StatusForbidden, State: "blocked"}
	unavailable = harness.Answer{Status: http.StatusServiceUnavailable, RetryAfter: "5"}
)

func redirectTo(url string) harness.Answer {
	return harness.Answer{Status: http.StatusFound, Location: url}
}

// eventually repeats a check until it passes.
func eventually(t *testing.T, check func(t require.TestingT)) {
	t.Helper()
	require.EventuallyWithT(t, func(c *assert.CollectT) { check(c) }, patience, poll)
}

func startUp(t *testing.T, dir string, env harness.Env, adjust ...func(*exec.Cmd)) *harness.Up {
	t.Helper()
	up, err := harness.StartUp(t.Context(), dir, env, adjust...)
	require.NoError(t, err)
	t.Cleanup(func() {
		up.Close()
		reviewOutput(t, "waypost up", up.Output)
	})
	return up
}

var crash = regexp.MustCompile(`panic: |fatal error: |DATA RACE`)

// reviewOutput fails the test if a program crashed, even where it was restarted, and shows a failed test's logs.
func reviewOutput(t *testing.T, name string, output *harness.Output) {
	t.Helper()
	text := output.String()
	if crash.MatchString(text) {
		t.Errorf("%s crashed", name)
	}
	if t.Failed() && text != "" {
		t.Logf("%s printed:\n%s", name, text)
	}
}

func createLink(t *testing.T, owner harness.Client, url string) harness.Link {
	t.Helper()
	link, err := owner.CreateLink(t.Context(), harness.Object{"url": url})
	require.NoError(t, err)
	return link
}

// visit returns a node's first answer that is not a 503, which a busy machine can cause at any time.
func visit(t *testing.T, node string, link harness.Link) (answer harness.Answer) {
	t.Helper()
	eventually(t, func(c require.TestingT) {
		var err error
		answer, err = harness.Visit(t.Context(), node, link.ShortURL, nil)
		require.NoError(c, err)
		require.NotEqual(c, unavailable, answer)
	})
	return answer
}

// awaitAnswer visits until the node gives the answer.
func awaitAnswer(t *testing.T, node string, link harness.Link, want harness.Answer) {
	t.Helper()
	eventually(t, func(c require.TestingT) {
		answer, err := harness.Visit(t.Context(), node, link.ShortURL, nil)
		require.NoError(c, err)
		require.Equal(c, want, answer)
	})
}

// requireAnswer visits once.
func requireAnswer(t *testing.T, node string, link harness.Link, want harness.Answer) {
	t.Helper()
	answer, err := harness.Visit(t.Context(), node, link.ShortURL, nil)
	require.NoError(t, err)
	require.Equal(t, want, answer, link.URL)
}

func awaitClicks(t *testing.T, owner harness.Client, link harness.Link, want int64) {
	t.Helper()
	eventually(t, func(c require.TestingT) {
		clicks, err := owner.Clicks(t.Context(), link.ID)
		require.NoError(c, err)
		require.Equal(c, want, clicks)
	})
}

// awaitMetric waits until a metric is above zero.
func awaitMetric(t *testing.T, admin harness.Admin, name string, labels ...string) {
	t.Helper()
	eventually(t, func(c require.TestingT) {
		value, err := admin.Metric(t.Context(), name, labels...)
		require.NoError(c, err)
		require.Positive(c, value, name)
	})
}

func metric(t *testing.T, admin harness.Admin, name string, labels ...string) int64 {
	t.Helper()
	value, err := admin.Metric(t.Context(), name, labels...)
	require.NoError(t, err)
	return int64(value)
}

func balance(t *testing.T, owner harness.Client) int64 {
	t.Helper()
	amount, err := owner.Balance(t.Context())
	require.NoError(t, err)
	return amount
}

func connectPostgres(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.PgConn().Conn().Close() })
	return conn
}

func execute(t *testing.T, conn *pgx.Conn, statement string, args ...any) {
	t.Helper()
	_, err := conn.Exec(t.Context(), statement, args...)
	require.NoError(t, err)
}

func connectRedis(t *testing.T, url string) *redis.Client {
	t.Helper()
	options, err := projection.RedisOptions(url)
	require.NoError(t, err)
	client := redis.NewClient(options)
	t.Cleanup(func() { _ = client.Close() })
	return client
}
