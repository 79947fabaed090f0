package e2e

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestServingClicksSendsPostgresNothingAndRedisNoWrite(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	link, db, redis := c.link("read-only"), connectPostgres(t, c.DatabaseURL), connectRedis(t, c.RedisURL)
	// The node is given a way to Postgres, and is the stores' only client.
	node := c.startNode(harness.Env{"REDIRECT_REPLICA_URL": c.DatabaseURL})
	c.Serve.Close()
	execute(t, db, `ALTER SYSTEM SET log_statement = 'all'`)
	execute(t, db, `SELECT pg_reload_conf()`)
	logged := func(mark string) (log string) {
		eventually(t, func(t require.TestingT) {
			_, err := db.Exec(c.t.Context(), `SELECT '`+mark+`'`)
			require.NoError(t, err)
			log = c.Postgres.Output.String()
			require.Contains(t, log, mark)
		})
		return log
	}
	begun := len(logged("mark: begin"))
	require.NoError(t, redis.ConfigResetStat(t.Context()).Err())

	served := startTraffic(t, node.URL, link).end(redirectTo(link.URL))
	for i := range 20 {
		require.Equal(t, unknown, visit(t, node.URL, harness.Link{ShortURL: fmt.Sprintf("%s-%d", link.ShortURL, i)}))
	}

	for line := range strings.Lines(logged("mark: end")[begun:]) {
		require.Contains(t, line, "mark: ", "Postgres was sent a statement")
	}
	// Refused commands are listed too, so this also shows that none was tried.
	stats, err := redis.Info(t.Context(), "commandstats").Result()
	require.NoError(t, err)
	require.Contains(t, stats, "cmdstat_mget")
	reads := []string{"mget", "xread", "xrevrange", "info", "hello", "auth", "ping", "config|resetstat"}
	for _, command := range regexp.MustCompile(`cmdstat_([^:]+)`).FindAllStringSubmatch(stats, -1) {
		require.Contains(t, reads, command[1])
	}
	require.ErrorContains(t, connectRedis(t, c.RedirectRedisURL).Set(t.Context(), "key", "value", 0).Err(), "NOPERM")

	c.start(c.Serve)
	c.startShipper(node)
	awaitClicks(t, c.owner.Client, link, served)
}
