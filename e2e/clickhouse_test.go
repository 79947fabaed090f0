package e2e

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/up"
	"waypost/internal/testkit/chdb"
)

// awaitFigures waits until a link's total, its own figures and its workspace's are all as wanted.
func awaitFigures(t *testing.T, owner harness.Client, link harness.Link, want int64) {
	t.Helper()
	awaitClicks(t, owner, link, want)
	for _, subject := range []string{"tenant", `link(id: "` + link.ID + `")`} {
		eventually(t, func(c require.TestingT) {
			var got struct {
				Stats struct {
					Clicks    int64
					Breakdown []struct{ Clicks int64 }
				}
			}
			require.NoError(c, owner.Do(t.Context(), `{ `+subject+` { stats { clicks breakdown(by: OS) { clicks } } } }`,
				nil, &got))
			require.Equal(c, []int64{want, want}, []int64{got.Stats.Clicks, got.Stats.Breakdown[0].Clicks}, subject)
		})
	}
}

func TestClicksMoveToClickHouseAndCountOnceThroughCrashesAndRestores(t *testing.T) {
	if os.Getenv(chdb.RealServer) != "" {
		t.Skip("it kills its ClickHouse")
	}
	t.Parallel()
	ctx, dir, server := t.Context(), t.TempDir(), &chdb.Server{Dir: t.TempDir()}
	require.NoError(t, server.Start(ctx))
	t.Cleanup(func() { server.Kill() })
	env := harness.Env{"CLICKHOUSE_URL": server.URL()}
	run := func(env harness.Env, args ...string) string {
		output, err := harness.Run(ctx, env, args...)
		require.NoError(t, err, output)
		return output
	}

	stack := startUp(t, dir, nil)
	link := createLink(t, stack.Tenant(), "https://example.com/counted")
	served := startTraffic(t, stack.ShortURL, link).end(redirectTo(link.URL), unavailable)
	awaitFigures(t, stack.Tenant(), link, served)
	output, err := harness.Run(ctx, env, "clicks", "move", "--data", dir)
	require.Error(t, err)
	require.Contains(t, output, "a `serve` is running without WAYPOST_CLICKHOUSE_URL")
	stack.Close()

	stack = startUp(t, dir, env)
	visitors := startTraffic(t, stack.ShortURL, link)
	require.Contains(t, run(nil, "clicks", "move", "--data", dir), "The figures agree")
	visitors.await(100)
	run(nil, "clicks", "recount", "--data", dir) // What it replaces must not come back.
	server.Kill()
	eventually(t, func(c require.TestingT) {
		require.ErrorContains(c, stack.Tenant().Do(ctx, `{ tenant { stats { clicks } } }`, nil, nil),
			"UNAVAILABLE: Statistics are unavailable, because ClickHouse cannot be reached")
	})
	require.NoError(t, stack.Tenant().UpdateLink(ctx, link.ID, harness.Object{"title": "Edited meanwhile"}))
	require.NoError(t, stack.Tenant().Do(ctx, `{ links(sort: MOST_CLICKED) { edges { node { clicks recentDays } } } }`, nil, nil))
	awaitMetric(t, harness.Admin(stack.AdminURLs[up.Ship]), "waypost_ship_backlog_bytes")
	output, _ = harness.Run(ctx, nil, "doctor", "--data", dir)
	require.Regexp(t, `FAIL +clickhouse`, output)
	require.NoError(t, server.Start(ctx))
	visitors.await(300)
	require.NoError(t, syscall.Kill(stack.PIDs[up.Serve], syscall.SIGKILL))
	served += visitors.end(redirectTo(link.URL), unavailable)
	awaitFigures(t, stack.Tenant(), link, served)

	backup := filepath.Join(t.TempDir(), "waypost.backup")
	run(nil, "backup", "--data", dir, backup)
	served += startTraffic(t, stack.ShortURL, link).end(redirectTo(link.URL), unavailable)
	awaitFigures(t, stack.Tenant(), link, served)
	stack.Close()
	output, err = harness.Run(ctx, nil, "restore", "--data", t.TempDir(), backup)
	require.Error(t, err)
	require.Contains(t, output, "set WAYPOST_CLICKHOUSE_URL")
	for _, restore := range []struct {
		database string
		flags    []string
	}{{"/copy", nil}, {"", []string{"--live"}}} {
		target, env := t.TempDir(), harness.Env{"CLICKHOUSE_URL": server.URL() + restore.database}
		run(env, append([]string{"restore", "--data", target, backup}, restore.flags...)...)
		restored := startUp(t, target, env)
		more := startTraffic(t, restored.ShortURL, link).end(redirectTo(link.URL), unavailable)
		awaitFigures(t, restored.Tenant(), link, served+more)
		restored.Close()
	}
}
