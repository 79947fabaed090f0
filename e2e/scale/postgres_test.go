//go:build scale

package scale

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"waypost/e2e/checker"
	"waypost/e2e/harness"
)

func TestEverythingWorksThroughPgBouncer(t *testing.T) {
	t.Parallel()
	postgres := startPgPrimary(t)
	f := startFleet(t, harness.Stores{
		DatabaseURL: postgres.startPgBouncer() + "&pool_max_conns=12",
	}, harness.Env{"PGBOUNCER": "on"})
	f.addServe()
	node := f.addNode(nil)
	load := f.load(checker.Options{Seed: 3})

	f.importAndVisit(f.newTenant().Client, node)
	for _, command := range []string{
		"migrate", "clicks recount", "clicks reconcile", "projection rebuild", "projection verify",
	} {
		_, err := harness.Run(t.Context(), f.Serve.Env, strings.Fields(command)...)
		require.NoError(t, err)
	}
	f.await(func(c require.TestingT) {
		var done, open, failed int
		runSQL(t.Context(), c, postgres.url(), `SELECT count(*) FILTER (WHERE kind = 'chore' AND state = 'completed'),
			count(*) FILTER (WHERE kind = 'chore' AND state <> 'completed'), count(errors)
			FROM river_job`, &done, &open, &failed)
		require.Positive(c, done)
		require.Equal(c, []int{0, 0}, []int{open, failed})
	})
	f.requirePromisesKept(load)
	require.NotContains(t, postgres.log.String(), "prepared statement")
}

func TestAPromotedSynchronousStandbyHasEveryLinkAndClick(t *testing.T) {
	t.Parallel()
	primary := startPgPrimary(t)
	standby := primary.startStandby()
	runSQL(t.Context(), t, primary.url(), `ALTER SYSTEM SET synchronous_standby_names = '*'`)
	runSQL(t.Context(), t, primary.url(), `SELECT pg_reload_conf()`)
	// The standby is first, so that a client which did not look for the primary would fail.
	either := strings.Replace(primary.url(), primary.addr(), standby.addr()+","+primary.addr(),
		1) + "&target_session_attrs=read-write"
	f := startFleet(t, harness.Stores{DatabaseURL: either}, nil)
	f.await(func(c require.TestingT) {
		var state string
		runSQL(t.Context(), c, primary.url(), `SELECT sync_state FROM pg_stat_replication`, &state)
		require.Equal(c, "sync", state)
	})
	f.addServe()
	f.addNode(nil)
	f.addNode(nil)
	load := f.load(checker.Options{Seed: 4, WritesPerSecond: 40})

	require.NoError(t, harness.Crash(t.Context(), primary.Process))
	f.awaitRedirects(load)
	runSQL(t.Context(), t, standby.url(), `SELECT pg_promote()`)
	f.awaitProgress(load)
	f.requirePromisesKept(load)
	f.await(func(c require.TestingT) {
		var waiting int
		runSQL(t.Context(), c, standby.url(), `
			SELECT count(*) FROM river_job WHERE kind = 'publish' AND state = 'available'`, &waiting)
		require.Zero(c, waiting, "the workers have found the new primary")
	})
}

func TestAStandbyAnswersWithRedisAndThePrimaryBothDown(t *testing.T) {
	t.Parallel()
	ctx, primary := t.Context(), startPgPrimary(t)
	standby := primary.startStandby()
	f := startFleet(t, harness.Stores{DatabaseURL: primary.url()}, nil)
	reader := makeReplicaRole(t, primary, standby)
	f.addNode(harness.Env{"REDIRECT_REPLICA_URL": reader})
	load := f.load(checker.Options{Seed: 5})

	outage := time.Now()
	f.Redis.Kill()
	// Redis never hears of these.
	owner := f.newTenant()
	create := func(name string) harness.Link {
		link, err := owner.CreateLink(ctx, harness.Object{"url": "https://example.com/" + name})
		require.NoError(t, err)
		return link
	}
	live, stopped := create("live"), create("stopped")
	require.NoError(t, owner.MutateID(ctx, "linkDeactivate", stopped.ID))
	var written string
	runSQL(ctx, t, primary.url(), `SELECT pg_current_wal_insert_lsn()::text`, &written)
	f.await(func(c require.TestingT) {
		var replayed bool
		runSQL(ctx, c, standby.url(), `SELECT pg_last_wal_replay_lsn() >= '`+written+`'`, &replayed)
		require.True(c, replayed)
	})
	require.NoError(t, harness.Crash(ctx, primary.Process))
	f.awaitRedirects(load)

	cold := f.addNode(harness.Env{"REDIRECT_REPLICA_URL": reader})
	for _, node := range f.nodes {
		f.awaitAnswer(node, live.ShortURL, harness.Answer{Status: http.StatusFound, Location: live.URL})
		f.awaitAnswer(node, stopped.ShortURL, harness.Answer{Status: http.StatusGone, State: "deactivated"})
	}
	unknown, err := harness.Visit(ctx, cold.URL, live.ShortURL+"x", nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusServiceUnavailable, unknown.Status, "a standby cannot know that a code is free")
	requireReadsOnlyTheViews(t, reader)

	primary.start()
	f.start(f.Redis, nil)
	require.NoError(t, f.AwaitProjection(ctx))
	load.Outage(outage, time.Now())
	f.awaitProgress(load)
	f.requirePromisesKept(load)
}

// makeReplicaRole runs the manual's statements, and returns the role's URL on the standby.
func makeReplicaRole(t *testing.T, primary, standby *pgServer) string {
	t.Helper()
	manual, err := os.ReadFile("../../docs/postgres.md")
	require.NoError(t, err)
	statements := regexp.MustCompile("CREATE ROLE waypost_redirect[^`]*").FindString(string(manual))
	runSQL(t.Context(), t, primary.url(), strings.Replace(statements, "...", primary.config.Password, 1))
	return strings.Replace(standby.url(), "//waypost:", "//waypost_redirect:", 1)
}

func requireReadsOnlyTheViews(t *testing.T, url string) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var readable, writable []string
	require.NoError(t, conn.QueryRow(t.Context(), `
		SELECT array_agg(relname) FILTER (WHERE has_table_privilege(oid, 'SELECT')),
			array_agg(relname) FILTER (WHERE has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE'))
		FROM pg_class WHERE relnamespace = 'public'::regnamespace`).Scan(&readable, &writable))
	require.ElementsMatch(t,
		[]string{"projected_links", "projected_tenants", "projected_codes", "projected_hosts", "projected_stops"},
		readable)
	require.Empty(t, writable)
}
