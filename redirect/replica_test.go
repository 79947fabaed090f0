package redirect

import (
	"crypto/rand"
	"encoding/pem"
	"maps"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/local/localstack"
	"waypost/internal/testkit/testenv"
	"waypost/migrations"
)

func execute(t *testing.T, databaseURL, statements string, args ...any) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), statements, append([]any{pgx.QueryExecModeSimpleProtocol}, args...)...)
	require.NoError(t, err)
}

// fillDatabase stores aliases for the world's tenant, and returns the URL of a role that can read only the views.
func (w *world) fillDatabase(databaseURL string, aliases ...string) string {
	role := "redirect_" + strings.ToLower(rand.Text())
	execute(w.t, databaseURL, `
		INSERT INTO tenants (id, name, created_at) VALUES ($1, 'Tenant', now());
		INSERT INTO domains (id, tenant_id, hostname, origin, code_length, created_at)
		VALUES ($1, $1, $2, '', 7, now());
		INSERT INTO hosts (id, hostname, domain_id) VALUES ($1, $2, $1);
		INSERT INTO reservations (id, hostname, folded, variant, code, any_case)
		SELECT gen_random_uuid(), $2, code, '', code, true FROM unnest($3::text[]) code;
		INSERT INTO links (id, tenant_id, domain_id, hostname, code, any_case, url, url_digest, created_at, updated_at)
		SELECT id, $1, $1, hostname, code, true, $4 || code, 0, now(), now() FROM reservations;
		CREATE ROLE `+role+` LOGIN PASSWORD 'reader';
		GRANT SELECT ON projected_links, projected_tenants, projected_codes, projected_hosts, projected_stops TO `+role,
		w.tenant.String(), hostname, aliases, destination(""))
	u, err := url.Parse(databaseURL)
	require.NoError(w.t, err)
	u.User = url.UserPassword(role, "reader")
	return u.String()
}

func TestTheReplicaAnswersWhileRedisIsDown(t *testing.T) {
	w, database := newWorld(t), testenv.Postgres(t)
	settings := env{"REDIRECT_REPLICA_URL": w.fillDatabase(database, "sale", "stopped")}
	stopped := w.create("stopped", alias("stopped"))
	w.change(projection.Stops, stopped, state(projection.Blocked), func(l *link) {
		l.Version = projection.NewVersion(1, 2)
	})
	running := w.start(settings)
	w.redis.Kill()

	for _, n := range []*testNode{running, w.start(settings)} {
		require.Equal(t, destination("sale"), n.await(302, "/SALE").location())
		n.await(404, "/never")
		require.Positive(t, n.served("replica", "unknown"))
	}
	require.Equal(t, 403, running.get("/stopped").status, "the replica has not seen the stop")

	execute(t, database, `UPDATE links SET url = 'https://example.com/edited', version = 2 WHERE code = 'sale'`)
	require.Equal(t, destination("sale"), running.get("/sale").location(), "a recent copy spares the replica")
	w.advance(5 * time.Minute)
	require.Eventually(t, func() bool { return running.get("/sale").location() == destination("edited") }, patience,
		poll)
	for _, path := range []string{"/a%00", "/%ff"} {
		require.Equal(t, 404, running.get(path).status, "Postgres would refuse it, and all that is read with it")
	}
}

func TestEachKindOfStopArrivesWithoutRedis(t *testing.T) {
	for stop, status := range map[string]int{
		`UPDATE links SET block_reason = 'phishing', ever_stopped = true, version = 2`: 403,
		`UPDATE tenants SET suspended_at = now(), version = 2`:                         403,
		`UPDATE hosts SET domain_id = NULL, version = 2`:                               404,
	} {
		for _, killed := range []bool{true, false} { // A Redis that answers may be one that nothing can write to.
			t.Run(stop, func(t *testing.T) {
				t.Parallel()
				w, database := newWorld(t), testenv.Postgres(t)
				w.create("sale", alias("sale"))
				replica := w.fillDatabase(database, "sale")
				execute(t, database, `DELETE FROM projection_changes`)
				n := w.start(env{"REDIRECT_REPLICA_URL": replica})
				if n.warm("/sale"); killed {
					w.redis.Kill()
				}
				execute(t, database, stop)
				n.await(status, "/sale")
			})
		}
	}
}

// leaveCold gives the world a hot set that knows of these aliases, and holds none of them.
func (w *world) leaveCold(horizon int64, aliases ...string) {
	ctx := w.t.Context()
	build, err := w.writer.Begin(ctx,
		projection.Plan{Partitions: projection.AllPartitions(), Budget: 1 << 20, Position: horizon})
	require.NoError(w.t, err)
	for _, name := range aliases {
		l := link{key: projection.LinkKey(hostname, name, true)}
		_, err = w.writer.Put(ctx, projection.Changes, projection.Listed, []projection.Entry{l.entry()})
		require.NoError(w.t, err)
	}
	require.NoError(w.t, build.Finish(ctx))
}

func TestColdLinksComeFromTheReplicaAndAScanDoesNotReachIt(t *testing.T) {
	w, database := newWorld(t), testenv.Postgres(t)
	var aliases []string
	for i := range 1000 { // twice what the replica is asked in a second without a hot set
		aliases = append(aliases, "cold"+strconv.Itoa(i))
	}
	w.leaveCold(0, aliases...)
	n := w.start(env{"REDIRECT_REPLICA_URL": w.fillDatabase(database, aliases...)})
	for i, name := range aliases {
		require.Equal(t, destination(name), n.await(302, "/"+strings.ToUpper(name)).location())
		n.await(404, "/scan"+strconv.Itoa(i))
	}
	require.EqualValues(t, len(aliases), n.served("replica", "live"))
	require.LessOrEqual(t, n.served("replica", "unknown"), 0.0)
	n.warm("/cold1")

	require.Equal(t, 503, w.start(nil).get("/cold1").status, "a node with no replica cannot know")
}

func TestABlockedRowCreditsItsFeed(t *testing.T) {
	w, database := newWorld(t), testenv.Postgres(t)
	settings := env{"REDIRECT_REPLICA_URL": w.fillDatabase(database, "listed", "judged")}
	execute(t, database, `
		UPDATE links SET block_reason = 'malware', block_credit = CASE code WHEN 'listed' THEN 'urlhaus' END`)
	w.redis.Kill()
	n := w.start(settings)
	require.Contains(t, n.await(403, "/listed").body, "URLhaus")
	require.NotContains(t, n.await(403, "/judged").body, "Listed by")
}

func TestReadsOfTheReplicaAreCapped(t *testing.T) {
	w := newWorld(t)
	w.redis.Kill()
	n := w.start(env{"REDIRECT_REPLICA_URL": w.fillDatabase(testenv.Postgres(t), "sale")})
	began := time.Now()
	for i := range 3000 {
		require.Contains(t, []int{404, 503}, n.get("/scan"+strconv.Itoa(i)).status)
	}
	read := n.served("replica", "unknown")
	require.Positive(t, read)
	require.LessOrEqual(t, read, 500*(1+time.Since(began).Seconds()))
}

func TestALockedReplicaIsSkippedUntilItAnswers(t *testing.T) {
	w, database := newWorld(t), testenv.Postgres(t)
	w.redis.Kill()
	n := w.start(env{"REDIRECT_REPLICA_URL": w.fillDatabase(database, "sale")})
	conn, err := pgx.Connect(t.Context(), database)
	require.NoError(t, err)
	_, err = conn.Exec(t.Context(), `BEGIN; LOCK links`)
	require.NoError(t, err)

	require.Eventually(t, func() bool {
		return n.get("/sale").status == 503 && n.metric(`waypost_redirect_breaker_open{tier="replica"}`) == 1
	}, patience, poll)
	require.NoError(t, conn.Close(t.Context()))
	n.await(302, "/sale")
}

func TestAStandbyIsUsedOnlyIfRecentAndProvesNoMiss(t *testing.T) {
	w := newWorld(t)
	w.redis.Kill()
	dir, err := os.MkdirTemp("", "waypost-standby-") // Postgres's account could not enter t.TempDir.
	require.NoError(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	postgres := localstack.Postgres{Dir: dir, Port: testenv.FreePort(t), Password: rand.Text(), Disposable: true}
	server, err := postgres.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { server.Stop(patience) })
	database := postgres.URL(localstack.MaintenanceDatabase)
	require.NoError(t, migrations.Apply(t.Context(), database))
	settings := env{"REDIRECT_REPLICA_URL": w.fillDatabase(database, "sale")}
	restartAsStandby := func() {
		server.Stop(patience)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "data", "standby.signal"), nil, 0o644))
		server, err = postgres.Start(t.Context())
		require.NoError(t, err)
	}

	// A disposable server stops without a checkpoint, so the standby replays the commits just made.
	restartAsStandby()
	n := w.start(settings)
	n.await(302, "/sale")
	require.Equal(t, 503, n.get("/never").status)

	// After a checkpoint it has no commit to replay, and so cannot say how far behind it is.
	execute(t, database, `SELECT pg_promote()`)
	execute(t, database, `CHECKPOINT`)
	restartAsStandby()
	n = w.start(settings)
	for range 5 {
		require.Equal(t, 503, n.get("/sale").status)
	}

	// However old its last commit, it knows as much as Redis once it has passed the hot set's horizon.
	w.redis.Start()
	w.beginBuild()
	w.leaveCold(math.MaxInt32<<8, "sale")
	n = w.start(settings)
	n.await(404, "/never")
	require.Equal(t, 503, n.get("/sale").status)
	w.leaveCold(1, "sale")
	n.await(302, "/sale")
}

func TestTheReplicaServesADomainsSiteAndCertificate(t *testing.T) {
	w, ca, database := newWorld(t), newAuthority(t), testenv.Postgres(t)
	w.redis.Kill()
	settings := env{"REDIRECT_REPLICA_URL": w.fillDatabase(database, "sale")}
	maps.Copy(settings, withTLS)
	var d domain
	ca.issue(1, certificateKey)(&d)
	chain := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: d.certificate.Chain[0]})
	execute(t, database, `
		UPDATE hosts SET chain = $1, sealed_key = $2; UPDATE domains SET fallback_url = 'https://old.example/{code}'`,
		string(chain), d.certificate.SealedKey)

	n := w.start(settings)
	ca.awaitSerial(n, 1)
	require.Equal(t, "https://old.example/never", n.await(302, "/never").location())
	n.await(404, "/sale", "Host", "other.example")
}
