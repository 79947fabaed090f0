package publisher_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func keys(t *testing.T, f *apptest.Fixture, pattern string) []string {
	t.Helper()
	found, err := projection.Redis(f.Redis).Keys(t.Context(), pattern).Result()
	require.NoError(t, err)
	return found
}

func requireCaughtUpRecords(t *testing.T, f *apptest.Fixture, want int) {
	t.Helper()
	const name = "waypost_projection_caught_up_records_total"
	require.NoError(t, testutil.GatherAndCompare(f.Metrics, strings.NewReader(fmt.Sprintf(
		"# HELP %[1]s Records read from Postgres to catch up after a failover, a restart or a moved slot.\n"+
			"# TYPE %[1]s counter\n%[1]s %[2]d\n", name, want)), name))
}

// snapshot returns what makes Redis a successor that has only what it had at this call.
func snapshot(t *testing.T, f *apptest.Fixture) (failOver func()) {
	t.Helper()
	require.NoError(t, f.Publisher.CatchUp(t.Context()))
	require.NoError(t, projection.Redis(f.Redis).Save(t.Context()).Err())
	return func() {
		f.RedisServer.Kill()
		f.RedisServer.Start()
	}
}

func requireWhole(t *testing.T, f *apptest.Fixture, whole bool) {
	t.Helper()
	incomplete, err := projection.NewWriter(projection.Redis(f.Redis)).Incomplete(t.Context())
	require.NoError(t, err)
	require.Equal(t, whole, len(incomplete) == 0, incomplete)
}

func TestASuccessorIsGivenOnlyWhatItLacks(t *testing.T) {
	t.Parallel()
	f, ctx := apptest.New(t), t.Context()
	owner, suspended := f.Tenant(1000), f.Tenant(1000)
	edited, stopped := f.Link(owner, "edited"), f.Link(owner, "stopped")
	for i := range 20 {
		f.Link(owner, fmt.Sprint("old-", i))
	}
	// It began before the checkpoint, and commits after it.
	slow, err := f.Store.Unscoped.Begin(ctx)
	require.NoError(t, err)
	_, err = slow.Exec(ctx, `UPDATE links SET deactivated = true, version = 2 WHERE code = 'old-0'`)
	require.NoError(t, err)
	f.Link(owner, "old-last")
	failOver := snapshot(t, f)
	require.NoError(t, slow.Commit(ctx))

	f.Link(owner, "fresh")
	_, err = f.Links.Update(owner, edited.ID,
		links.UpdateInput{Settings: links.Settings{URL: "https://shop.example/2"}})
	require.NoError(t, err)
	_, err = f.Links.Deactivate(owner, stopped.ID)
	require.NoError(t, err)
	_, err = f.Store.Unscoped.Exec(ctx, `UPDATE tenants SET suspended_at = now(), version = 2 WHERE id = $1`,
		suspended.ID)
	require.NoError(t, err)
	failOver()
	requireWhole(t, f, false)

	require.NoError(t, f.Publisher.CatchUp(ctx))
	requireWhole(t, f, true)
	requireCaughtUpRecords(t, f, 5)
	report, err := f.Publisher.Verify(ctx)
	require.NoError(t, err)
	require.Zero(t, report.Missing+report.Wrong+report.Orphans)
}

func TestWhatTheLogCannotAccountForIsRebuilt(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*apptest.Fixture){
		"a restore": func(f *apptest.Fixture) { f.Count(`UPDATE installation SET epoch = epoch + 1 RETURNING epoch`) },
		"an old checkpoint": func(f *apptest.Fixture) {
			for _, key := range keys(t, f, "wp{??}since") {
				projection.Redis(f.Redis).Set(t.Context(), key, "1 1700000000 3:3: false", 0)
			}
		},
		"a Redis that may have evicted keys": func(f *apptest.Fixture) {
			projection.Redis(f.Redis).ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru")
			f.Link(f.Tenant(1000), "another")
			require.NoError(t, f.Publisher.CatchUp(t.Context()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := apptest.New(t)
			f.Link(f.Tenant(1000), "sale")
			spoil(f)
			require.NoError(t, projection.Redis(f.Redis).Save(t.Context()).Err())
			f.RedisServer.Kill()
			f.RedisServer.Start()
			require.NoError(t, f.Publisher.CatchUp(t.Context()))
			requireWhole(t, f, false)
			require.NoError(t, f.Publisher.Complete(t.Context()))
			requireWhole(t, f, true)
		})
	}
}

func TestALostPartitionIsRefilledAloneAndBusiestFirst(t *testing.T) {
	t.Parallel()
	f, ctx := apptest.New(t), t.Context()
	owner := f.Tenant(1000)
	busy := f.Link(owner, "busy")
	f.Link(owner, "quiet")
	f.Count(`INSERT INTO click_totals VALUES ($1, 9, 0) RETURNING clicks`, busy.ID)
	require.NoError(t, f.Publisher.CatchUp(ctx))
	tag := projection.LinkKey(apptest.Host, "busy", true).RedisName()[:6]
	require.NoError(t, projection.Redis(f.Redis).Del(ctx, keys(t, f, tag+"*")...).Err())

	// The pass over all links is made to fail.
	_, err := f.Store.Unscoped.Exec(ctx, `
		ALTER VIEW projected_links RENAME TO all_links;
		CREATE VIEW projected_links AS SELECT * FROM all_links
		WHERE CASE WHEN (SELECT current_query()) LIKE '%WHERE id > %' THEN version / 0 = 0 ELSE true END`)
	require.NoError(t, err)
	require.ErrorContains(t, f.Publisher.Complete(ctx), "division by zero")
	require.True(t, isProjected(f, "busy", projection.Live)())
	incomplete, err := projection.NewWriter(projection.Redis(f.Redis)).Incomplete(ctx)
	require.NoError(t, err)
	require.Len(t, incomplete, 1)
}
