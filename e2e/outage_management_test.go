package e2e

import (
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/core/settings"
	"waypost/redirect"
)

func TestRedirectsOutliveTheAPITheWorkersAndPostgres(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	warm, cold, stopped := c.link("warm"), c.link("cold"), c.link("stopped")
	c.block(stopped)
	old := c.startNode(nil)
	c.startShipper(old)
	visits := startTraffic(t, old.URL, warm)
	expiry := time.Now().Add(3 * time.Second)
	expiring, err := c.owner.CreateLink(t.Context(),
		harness.Object{"url": "https://example.com/expiring", "expiresAt": expiry})
	require.NoError(t, err)

	c.Serve.Kill()
	c.Postgres.Close()
	fresh := c.startNode(nil)
	c.startShipper(fresh)
	time.Sleep(time.Until(expiry))
	for _, node := range []*harness.Service{old, fresh} {
		require.Equal(t, redirectTo(cold.URL), visit(t, node.URL, cold))
		require.Equal(t, blocked, visit(t, node.URL, stopped))
		require.Equal(t, expired, visit(t, node.URL, expiring))
	}
	served := visits.end(redirectTo(warm.URL), unavailable)

	c.start(c.Postgres, c.Serve)
	awaitClicks(t, c.owner.Client, warm, served)
	awaitClicks(t, c.owner.Client, cold, 2)
}

// The node runs in this process, since only there can its clock be set.
func TestRedirectsGoOnFourHoursIntoAnOutage(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	warm, cold := c.link("warm"), c.link("cold")
	expiring, err := c.owner.CreateLink(t.Context(), harness.Object{
		"url": "https://example.com/expiring", "expiresAt": time.Now().Add(time.Hour),
	})
	require.NoError(t, err)
	c.Serve.Kill()
	c.Postgres.Close()

	described := c.addNode(nil)
	variables := map[string]string{}
	for name, value := range described.Env {
		variables[settings.Prefix+name] = value
	}
	loaded, err := settings.Load[redirect.Settings](variables)
	require.NoError(t, err)
	var ahead atomic.Int64
	node, err := redirect.Start(t.Context(), loaded, redirect.Options{
		Now: func() time.Time {
			return time.Now().Add(time.Duration(ahead.Load()))
		}, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, node.Close()) }()
	require.Equal(t, redirectTo(warm.URL), visit(t, described.URL, warm))
	require.Equal(t, redirectTo(expiring.URL), visit(t, described.URL, expiring))

	ahead.Store(int64(4 * time.Hour))
	require.Equal(t, redirectTo(warm.URL), visit(t, described.URL, warm))
	require.Equal(t, redirectTo(cold.URL), visit(t, described.URL, cold))
	require.Equal(t, expired, visit(t, described.URL, expiring))
	require.NoError(t, described.Admin.Ready(t.Context()))

	c.start(c.Postgres, c.Serve)
	c.startShipper(described)
	awaitClicks(t, c.owner.Client, warm, 2)
	awaitClicks(t, c.owner.Client, cold, 1)
}

func TestAClickCapHoldsWhileTheAPIIsDown(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	link := c.link("capped")
	require.NoError(t, c.owner.UpdateLink(t.Context(), link.ID, harness.Object{"clickCap": 3}))
	node := c.startNode(nil)
	c.startShipper(node)
	require.Equal(t, redirectTo(link.URL), visit(t, node.URL, link))
	awaitClicks(t, c.owner.Client, link, 1)

	c.Serve.Kill()
	for _, want := range []harness.Answer{redirectTo(link.URL), redirectTo(link.URL), expired, expired} {
		require.Equal(t, want, visit(t, node.URL, link))
	}
	c.start(c.Serve)
	awaitClicks(t, c.owner.Client, link, 3)
}
