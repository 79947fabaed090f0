package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/edge/projection"
	"waypost/internal/local/up"
)

func TestProbesTimeEachChangeAndAreNeitherBilledNorCounted(t *testing.T) {
	t.Parallel()
	stack := startUp(t, t.TempDir(), nil)
	const query = `{ probes(first: 4) { step problem } }`
	before := balance(t, stack.Tenant())

	eventually(t, func(c require.TestingT) {
		type probe struct{ Step, Problem string }
		var probes []probe
		require.NoError(c, stack.Operator().Do(t.Context(), query, nil, &probes))
		require.ElementsMatch(c, []probe{{Step: "CREATE"}, {Step: "EDIT"}, {Step: "STOP"}, {Step: "EXPIRY"}}, probes)
	})
	awaitMetric(t, harness.Admin(stack.AdminURLs[up.Serve]), "waypost_probe_seconds", "step=stop")
	require.ErrorContains(t, stack.Tenant().Do(t.Context(), query, nil, nil), "FORBIDDEN")

	node := harness.Admin(stack.AdminURLs[up.Redirect])
	require.Positive(t, metric(t, node, "waypost_redirect_requests_total", "state=live"))
	require.Zero(t, metric(t, node, "waypost_clicklog_written_total"))
	require.Equal(t, before, balance(t, stack.Tenant()))
	var links struct{ TotalCount int }
	require.NoError(t, stack.Tenant().Do(t.Context(), `{ links { totalCount } }`, nil, &links))
	require.Equal(t, 1, links.TotalCount, "only the welcome link")
}

func TestVerifyAndRebuildMendRedis(t *testing.T) {
	t.Parallel()
	c, ctx := startCluster(t), t.Context()
	sound, missing, wrong := c.link("sound"), c.link("missing"), c.link("wrong")
	orphan := harness.Link{Code: "orphan1", ShortURL: "http://" + harness.ShortHost + "/orphan1"}
	c.Serve.Close() // so that only the commands can do the mending
	redis, node := connectRedis(t, c.RedisURL), c.startNode(nil)
	key := func(link harness.Link) string {
		return projection.LinkKey(harness.ShortHost, link.Code, false).RedisName()
	}
	run := func(command string) string {
		output, err := harness.Run(ctx, harness.Env{"DATABASE_URL": c.DatabaseURL, "REDIS_URL": c.RedisURL},
			"projection", command)
		require.NoError(t, err)
		return output
	}
	requireMended := func(node *harness.Service) {
		for _, link := range []harness.Link{sound, missing, wrong} {
			awaitAnswer(t, node.URL, link, redirectTo(link.URL))
		}
		awaitAnswer(t, node.URL, orphan, unknown)
	}

	c.Serve.Close() // It would mend some of this by itself.
	require.NoError(t, redis.Del(ctx, key(missing)).Err())
	for _, link := range []harness.Link{wrong, orphan} {
		require.NoError(t, redis.Copy(ctx, key(sound), key(link), 0, true).Err())
		require.Equal(t, redirectTo(sound.URL), visit(t, node.URL, link))
	}
	require.Contains(t, run("verify"), "Checked 6 records. Repaired 1 missing, 1 wrong and 1 with no row.")
	requireMended(node)
	require.Contains(t, run("verify"), "Repaired 0 missing, 0 wrong and 0 with no row.")

	require.NoError(t, redis.FlushAll(ctx).Err())
	require.Regexp(t, `3 of 3 links \(100%\)\nRebuilt 3 links`, run("rebuild"))
	requireMended(c.startNode(nil))
}

func TestRecountMendsTheTotalsOfARunningUp(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	output, err := harness.Run(t.Context(), nil, "clicks", "recount", "--data", dir)
	require.Error(t, err)
	require.Contains(t, output, "no `waypost up` is running in "+dir)

	stack := startUp(t, dir, nil)
	link := createLink(t, stack.Tenant(), "https://example.com/counted")
	served := startTraffic(t, stack.ShortURL, link).end(redirectTo(link.URL), unavailable)
	awaitClicks(t, stack.Tenant(), link, served)
	execute(t, connectPostgres(t, stack.DatabaseURL),
		`INSERT INTO click_totals AS t SELECT DISTINCT link_id, 1000, 0 FROM clicks
		ON CONFLICT (link_id) DO UPDATE SET clicks = t.clicks + 1000`)
	awaitClicks(t, stack.Tenant(), link, served+1000)

	output, err = harness.Run(t.Context(), nil, "clicks", "recount", "--data", dir)
	require.NoError(t, err)
	require.Contains(t, output, "Recounted")
	awaitClicks(t, stack.Tenant(), link, served)
}
