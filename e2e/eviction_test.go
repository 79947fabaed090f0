package e2e

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestEvictionHidesNoLinkAndRevivesNone(t *testing.T) {
	t.Parallel()
	c, ctx := startCluster(t), t.Context()
	want := map[harness.Link]harness.Answer{}
	for i := range 40 {
		link := createLink(t, c.owner.Client, fmt.Sprintf("https://example.com/%d/%s", i, strings.Repeat("x", 1500)))
		want[link] = redirectTo(link.URL)
	}
	stopped, abuser := c.link("stopped"), c.newTenant("Abuser")
	want[stopped], want[createLink(t, abuser.Client, "https://example.com/suspended")] = blocked, blocked
	c.block(stopped)
	require.NoError(t, c.Operator.Mutate(ctx, "tenantSuspend", "TenantModerationInput",
		harness.Object{"tenantId": abuser.ID, "note": "Spam"}))
	node, redis := c.startNode(nil), connectRedis(t, c.RedisURL)
	require.NoError(t, redis.ConfigSet(ctx, "maxmemory-policy", "allkeys-lru").Err())
	awaitMetric(t, c.Serve.Admin, "waypost_redis_evicts_keys")

	// From a little too small, to too small for anything.
	used, err := strconv.Atoi(redis.InfoMap(ctx, "memory").Item("Memory", "used_memory"))
	require.NoError(t, err)
	for _, limit := range []int{used - 30_000, used - 70_000, 1} {
		require.NoError(t, redis.ConfigSet(ctx, "maxmemory", strconv.Itoa(limit)).Err())
		fresh := c.startNode(nil)
		for link, answer := range want {
			for _, url := range []string{node.URL, fresh.URL} {
				got, err := harness.Visit(ctx, url, link.ShortURL, nil)
				require.NoError(t, err)
				require.Contains(t, []harness.Answer{answer, unavailable}, got)
			}
		}
	}
	require.NotEqual(t, "0", redis.InfoMap(ctx, "stats").Item("Stats", "evicted_keys"))

	require.NoError(t, redis.ConfigSet(ctx, "maxmemory", "0").Err())
	fresh := c.startNode(nil)
	for link, answer := range want {
		require.Equal(t, answer, visit(t, fresh.URL, link))
	}
	require.Equal(t, unknown, visit(t, fresh.URL, harness.Link{ShortURL: stopped.ShortURL + "-not"}))
}
