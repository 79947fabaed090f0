package publisher_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/testkit/apptest"
)

func startSync(t *testing.T, f *apptest.Fixture) {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	var loop sync.WaitGroup
	loop.Go(func() { f.Publisher.Sync(ctx) })
	t.Cleanup(func() { cancel(); loop.Wait() })
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	require.Eventually(t, holds, 30*time.Second, 20*time.Millisecond, what)
}

func isProjected(f *apptest.Fixture, code string, state projection.State) func() bool {
	return func() bool {
		record, err := f.Projected(code)
		return err == nil && record.Version != 0 && record.State == state
	}
}

func gauge(t *testing.T, f *apptest.Fixture, name string) float64 {
	t.Helper()
	families, err := f.Metrics.Gather()
	require.NoError(t, err)
	for _, family := range families {
		if family.GetName() == name {
			return family.GetMetric()[0].GetGauge().GetValue()
		}
	}
	require.Fail(t, "no such metric", name)
	return 0
}

func TestAnEmptiedRedisProvesNothingUntilRefilled(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	f.Link(f.Tenant(5), "sale")
	require.NoError(t, projection.Redis(f.Redis).FlushAll(t.Context()).Err())
	_, err := f.Projected("sale")
	require.ErrorIs(t, err, projection.ErrUnvouched)

	startSync(t, f)
	eventually(t, "refilled", isProjected(f, "sale", projection.Live))
}

func TestASnapshotIsNotServedUntilItsStopsAreWritten(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	l := f.Link(f.Tenant(5), "sale")
	require.NoError(t, projection.Redis(f.Redis).Save(t.Context()).Err())
	_, err := f.Abuse.Block(f.Platform, l.ShortURL, projection.Phishing, "")
	require.NoError(t, err)
	f.RedisServer.Kill()
	f.RedisServer.Start()
	_, err = f.Projected("sale")
	require.ErrorIs(t, err, projection.ErrUnvouched)

	require.NoError(t, f.Publisher.Complete(t.Context()))
	require.True(t, isProjected(f, "sale", projection.Blocked)())
}

func TestARedisThatLostAnEditIsNotServedUntilItHasIt(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(5)
	l := f.Link(owner, "sale")
	// With no checkpoint, it cannot catch up.
	require.NoError(t, projection.Redis(f.Redis).Del(t.Context(), keys(t, f, "wp{??}since")...).Err())
	require.NoError(t, projection.Redis(f.Redis).Save(t.Context()).Err())
	_, err := f.Links.Update(owner, l.ID, links.UpdateInput{Settings: links.Settings{URL: "https://shop.example/new"}})
	require.NoError(t, err)
	f.Count(`WITH finished AS (DELETE FROM river_job) SELECT 1`)
	f.Advance(time.Hour)
	f.RedisServer.Kill()
	f.RedisServer.Start()

	// The pass over all links would mend it too, but only after Redis is served again. Here that pass fails.
	_, err = f.Store.Unscoped.Exec(t.Context(), `
		ALTER VIEW projected_links RENAME TO all_links;
		CREATE VIEW projected_links AS SELECT * FROM all_links
		WHERE CASE WHEN (SELECT current_query()) LIKE '%WHERE id > %' THEN version / 0 = 0 ELSE true END`)
	require.NoError(t, err)
	require.ErrorContains(t, f.Publisher.Complete(t.Context()), "division by zero")
	record, err := f.Projected("sale")
	require.NoError(t, err)
	require.Equal(t, "https://shop.example/new", string(record.Location))
}

func TestABuildFailsIfRedisIsEmptiedUnderIt(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	f.Link(f.Tenant(5), "sale")
	err := f.Publisher.Rebuild(t.Context(), func(int) {
		require.NoError(t, projection.Redis(f.Redis).FlushAll(t.Context()).Err())
	})
	require.ErrorIs(t, err, projection.ErrBuildOvertaken)
	_, err = f.Projected("sale")
	require.ErrorIs(t, err, projection.ErrUnvouched)
}

func TestChangesDuringAnOutageSaySoAlarmAndArrive(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(10)
	old := f.Link(owner, "old")
	startSync(t, f)
	f.RedisServer.Pause()

	created, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "https://shop.example/"}, Alias: "fresh",
	})
	require.NoError(t, err)
	require.Equal(t, publisher.UndeliveredBound, created.ResolvableWithin)
	stopped, err := f.Links.Deactivate(owner, old.ID)
	require.NoError(t, err)
	require.Equal(t, publisher.UndeliveredBound, stopped.ResolvableWithin)
	eventually(t, "the alarm", func() bool { return gauge(t, f, "waypost_undelivered_stop_age_seconds") > 0 })

	f.RedisServer.Resume()
	eventually(t, "the link", isProjected(f, "fresh", projection.Live))
	eventually(t, "the stop", isProjected(f, "old", projection.Deactivated))
	eventually(t, "the all-clear", func() bool { return gauge(t, f, "waypost_undelivered_stop_age_seconds") == 0 })
}

func TestAFullRedisTakesStopsAndVouchesForNoMiss(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(10)
	old := f.Link(owner, "old")
	require.NoError(t, projection.Redis(f.Redis).ConfigSet(t.Context(), "maxmemory", "1").Err())

	created, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "https://shop.example/"}, Alias: "fresh",
	})
	require.NoError(t, err)
	require.Equal(t, publisher.UndeliveredBound, created.ResolvableWithin)
	require.ErrorIs(t, f.Publisher.Complete(t.Context()), projection.ErrRefused)
	_, err = f.Projected("fresh")
	require.ErrorIs(t, err, projection.ErrUnvouched)
	_, err = f.Links.Deactivate(owner, old.ID)
	require.NoError(t, err)
	require.True(t, isProjected(f, "old", projection.Deactivated)())

	require.NoError(t, projection.Redis(f.Redis).ConfigSet(t.Context(), "maxmemory", "0").Err())
	require.NoError(t, f.Publisher.Complete(t.Context()))
	require.True(t, isProjected(f, "fresh", projection.Live)())
}

func TestEvictionIsReported(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	startSync(t, f)
	eventually(t, "connected", func() bool { return gauge(t, f, "waypost_redis_reachable") == 1 })
	require.NoError(t, projection.Redis(f.Redis).ConfigSet(t.Context(), "maxmemory-policy", "allkeys-lru").Err())
	eventually(t, "the report", func() bool { return gauge(t, f, "waypost_redis_evicts_keys") == 1 })
	require.NoError(t, projection.Redis(f.Redis).ConfigSet(t.Context(), "maxmemory-policy", "noeviction").Err())
	eventually(t, "the all-clear", func() bool { return gauge(t, f, "waypost_redis_evicts_keys") == 0 })
}

func TestALateWriteCannotReviveALink(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(5)
	l := f.Link(owner, "sale")
	late, err := projection.Source{DB: f.Store.Unscoped}.Links(t.Context(), l.ID)
	require.NoError(t, err)
	_, err = f.Links.Delete(owner, l.ID)
	require.NoError(t, err)
	require.NoError(t, projection.NewWriter(projection.Redis(f.Redis)).
		Publish(t.Context(), projection.Changes, projection.Entries(late)...))
	require.True(t, isProjected(f, "sale", projection.Deleted)())
}

func TestVerifyRepairsEachKindOfDamage(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	name := func(i int) string { return projection.LinkKey(apptest.Host, fmt.Sprint("sale-", i), true).RedisName() }
	for i := range 4 {
		f.Link(owner, fmt.Sprint("sale-", i))
	}
	sound := projection.Redis(f.Redis).Get(t.Context(), name(1)).Val()
	projection.Redis(f.Redis).Del(t.Context(), name(0))
	projection.Redis(f.Redis).Set(t.Context(), name(1), strings.Replace(sound, "shop", "evil", 1), 0)
	projection.Redis(f.Redis).Set(t.Context(), name(2), "garbage with a high version", 0)
	projection.Redis(f.Redis).Set(t.Context(), name(9), sound, 0)

	report, err := f.Publisher.Verify(t.Context())
	require.NoError(t, err)
	require.Equal(t, publisher.Report{Checked: 4 + recordsPerHost, Missing: 1, Wrong: 2, Orphans: 1}, report)
	report, err = f.Publisher.Verify(t.Context())
	require.NoError(t, err)
	require.Equal(t, publisher.Report{Checked: 4 + recordsPerHost}, report)
	require.Equal(t, sound, projection.Redis(f.Redis).Get(t.Context(), name(1)).Val())
}
