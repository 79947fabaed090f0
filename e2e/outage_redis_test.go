package e2e

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestWithRedisDownOrHung(t *testing.T) {
	t.Parallel()
	for name, outage := range map[string]struct{ begin, end func(*cluster) }{
		"down": {func(c *cluster) { c.Redis.Kill() }, func(c *cluster) { c.start(c.Redis) }},
		"hung": {
			func(c *cluster) { require.NoError(c.t, c.Redis.Signal(syscall.SIGSTOP)) },
			func(c *cluster) { require.NoError(c.t, c.Redis.Signal(syscall.SIGCONT)) },
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := startCluster(t)
			warm, cold, doomed := c.link("warm"), c.link("cold"), c.link("doomed")
			plain, backed := c.startNode(nil), c.startNode(harness.Env{"REDIRECT_REPLICA_URL": c.DatabaseURL})
			c.startShipper(plain)
			require.Equal(t, redirectTo(warm.URL), visit(t, plain.URL, warm))
			require.Equal(t, redirectTo(doomed.URL), visit(t, plain.URL, doomed))
			visits := startTraffic(t, plain.URL, warm)

			outage.begin(c)
			for range 5 {
				requireAnswer(t, plain.URL, cold, unavailable)
			}
			awaitMetric(t, plain.Admin, "waypost_redirect_breaker_open", "tier=redis") // so no request waits any more
			awaitMetric(t, plain.Admin, "waypost_redirect_requests_total", "tier=stale")
			require.NoError(t, plain.Admin.Ready(t.Context()))
			require.Equal(t, redirectTo(cold.URL), visit(t, backed.URL, cold))

			made := createLink(t, c.owner.Client, "https://example.com/made-meanwhile")
			require.Greater(t, made.ResolvableWithinSeconds, warm.ResolvableWithinSeconds)
			requireAnswer(t, plain.URL, made, unavailable)
			require.Equal(t, redirectTo(made.URL), visit(t, backed.URL, made))
			c.block(doomed)
			awaitMetric(t, c.Serve.Admin, "waypost_undelivered_stop_age_seconds")
			awaitClicks(t, c.owner.Client, warm, 1+visits.end(redirectTo(warm.URL)))

			outage.end(c)
			require.Equal(t, redirectTo(made.URL), visit(t, plain.URL, made))
			awaitAnswer(t, plain.URL, doomed, blocked)
		})
	}
}

func TestAnEmptiedRedisIsFilledAgainWhileEditsGoOn(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	live, stopped, edited, cold := c.link("live"), c.link("stopped"), c.link("edited"), c.link("cold")
	c.block(stopped)
	node, redis := c.startNode(nil), connectRedis(t, c.RedisURL)
	toLive, toStopped := startTraffic(t, node.URL, live), startTraffic(t, node.URL, stopped)

	// With nobody to refill it, a miss proves nothing.
	c.Serve.Close()
	require.NoError(t, redis.FlushAll(t.Context()).Err())
	requireAnswer(t, node.URL, cold, unavailable)
	c.start(c.Serve)
	require.Equal(t, redirectTo(cold.URL), visit(t, node.URL, cold))

	for round := range 3 {
		require.NoError(t, redis.FlushAll(t.Context()).Err())
		for edit := range 5 {
			edited.URL = fmt.Sprintf("https://example.com/edited-%d-%d", round, edit)
			require.NoError(t, c.owner.UpdateLink(t.Context(), edited.ID, harness.Object{"url": edited.URL}))
		}
		c.awaitProjection()
		awaitAnswer(t, node.URL, edited, redirectTo(edited.URL))
	}
	toLive.end(redirectTo(live.URL), unavailable)
	toStopped.end(blocked, unavailable)
	require.Equal(t, unknown, visit(t, node.URL, harness.Link{ShortURL: live.ShortURL + "-not"}))
}

func TestAnOldSnapshotRevivesNoLinkAndHidesNone(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	stopped := c.link("stopped")
	require.NoError(t, connectRedis(t, c.RedisURL).Save(t.Context()).Err())
	c.block(stopped)
	newer := c.link("newer")
	old := c.startNode(nil)
	toStopped := startTraffic(t, old.URL, stopped)

	c.Serve.Close()
	c.Redis.Kill()
	c.start(c.Redis)
	require.Positive(t, connectRedis(t, c.RedisURL).DBSize(t.Context()).Val(), "the snapshot was loaded")
	fresh := c.startNode(nil)
	requireAnswer(t, fresh.URL, stopped, unavailable)
	requireAnswer(t, fresh.URL, newer, unavailable)
	toStoppedOnFresh, toNewer := startTraffic(t, fresh.URL, stopped), startTraffic(t, fresh.URL, newer)

	c.start(c.Serve)
	c.awaitProjection()
	for _, node := range []*harness.Service{old, fresh} {
		require.Equal(t, blocked, visit(t, node.URL, stopped))
		require.Equal(t, redirectTo(newer.URL), visit(t, node.URL, newer))
	}
	toStopped.end(blocked, unavailable)
	toStoppedOnFresh.end(blocked, unavailable)
	toNewer.end(redirectTo(newer.URL), unavailable)
}

func TestAFullRedisStillCarriesStopsAndHidesNoLink(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	doomed, node, redis := c.link("doomed"), c.startNode(nil), connectRedis(t, c.RedisURL)
	c.startShipper(node)
	require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory", "1").Err())
	require.Equal(t, redirectTo(doomed.URL), visit(t, node.URL, doomed))
	awaitClicks(t, c.owner.Client, doomed, 1)

	refused := c.link("refused")
	requireAnswer(t, node.URL, refused, unavailable)
	visits := startTraffic(t, node.URL, refused)
	c.block(doomed)
	awaitAnswer(t, node.URL, doomed, blocked)

	require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory", "0").Err())
	require.Equal(t, redirectTo(refused.URL), visit(t, node.URL, refused))
	visits.end(redirectTo(refused.URL), unavailable)

	require.NotContains(t, c.Serve.Output.String(), "maxmemory-policy")
	c.Serve.Close()
	require.NoError(t, redis.ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())
	c.start(c.Serve)
	eventually(t, func(t require.TestingT) {
		require.Contains(t, c.Serve.Output.String(), "set maxmemory-policy to noeviction")
	})
}

func TestUnderUpAStopArrivesWhileRedisHangs(t *testing.T) {
	t.Parallel()
	up, err := harness.StartUp(t.Context(), t.TempDir(), nil)
	require.NoError(t, err)
	t.Cleanup(up.Close)
	link := createLink(t, up.Tenant(), "https://example.com/doomed")
	require.Equal(t, redirectTo(link.URL), visit(t, up.ShortURL, link))

	require.NoError(t, syscall.Kill(up.PIDs["redis"], syscall.SIGSTOP))
	defer func() { _ = syscall.Kill(up.PIDs["redis"], syscall.SIGCONT) }()
	require.NoError(t, up.Operator().Mutate(t.Context(), "linkBlock", "LinkBlockInput",
		harness.Object{"shortUrl": link.ShortURL, "reason": "PHISHING"}))
	awaitAnswer(t, up.ShortURL, link, blocked)
}
