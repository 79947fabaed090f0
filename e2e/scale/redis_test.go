//go:build scale

package scale

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"waypost/e2e/checker"
	"waypost/e2e/harness"
	"waypost/internal/edge/projection"
	"waypost/internal/local/localstack"
)

// awaitWholeProjection waits until every partition is vouched for again.
func (f *fleet) awaitWholeProjection() {
	f.t.Helper()
	require.NoError(f.t, f.AwaitProjection(f.t.Context()))
}

// loseRedisPrimary first cuts off its replicas, so that nodes meet stale ones and the successor lacks the last changes.
// Only the time from the kill to the catch-up excuses an out-of-date answer.
func (f *fleet) loseRedisPrimary(load *checker.Checker, primary *redisProcess) {
	f.t.Helper()
	primary.cutReplicas(f.t)
	f.awaitProgress(load)
	killed := time.Now()
	primary.process.Kill()
	f.awaitWholeProjection()
	load.Outage(killed, time.Now())
	f.requireOnlyTheFirstRebuild()
	f.t.Logf("the projection was whole %s after the kill", time.Since(killed).Round(100*time.Millisecond))
	f.awaitProgress(load)
}

func (f *fleet) requireOnlyTheFirstRebuild() {
	f.t.Helper()
	rebuilds, err := f.Serve.Admin.Metric(f.t.Context(), "waypost_projection_builds_total", "outcome=complete")
	require.NoError(f.t, err)
	require.LessOrEqual(f.t, rebuilds, 1.0, "the others catch up")
}

func (f *fleet) requireRedisEqualsPostgres() {
	f.t.Helper()
	said, err := harness.Run(f.t.Context(), f.Serve.Env, "projection", "verify")
	require.NoError(f.t, err)
	f.t.Log(said)
}

func TestRedisCluster(t *testing.T) {
	shards := startRedisCluster(t)
	servers := shards[0].primary.addr() + "?addr=" + shards[1].primary.addr() + "&addr=" + shards[2].primary.addr()
	f := startFleet(t, harness.Stores{
		RedisURL:         "redis+cluster://default:admin@" + servers,
		RedirectRedisURL: "redis+cluster://redirect:reads@" + servers,
	}, nil)
	f.awaitWholeProjection()
	f.addNode(nil)
	load := f.load(checker.Options{Seed: 1})
	moveAPartition(t, shards)
	f.awaitWholeProjection()
	f.requireOnlyTheFirstRebuild()
	for _, shard := range shards {
		f.await(func(c require.TestingT) { require.True(c, shard.replica.servedLookups(t)) })
	}

	holds := func(stream projection.Stream) func(redisShard) bool {
		slot := int(shards[0].primary.ClusterKeySlot(t.Context(), string(stream)).Val())
		return func(s redisShard) bool { return s.first <= slot && slot <= s.last }
	}
	stops, changes := holds(projection.Stops), holds(projection.Changes)
	f.loseRedisPrimary(load,
		shards[slices.IndexFunc(shards, func(s redisShard) bool { return !stops(s) && !changes(s) })].primary)
	f.loseRedisPrimary(load, shards[slices.IndexFunc(shards, stops)].primary)
	f.requirePromisesKept(load)
	f.requireRedisEqualsPostgres()
}

// moveAPartition does what resharding does, to the slot of one of the first shard's partitions.
func moveAPartition(t *testing.T, shards []redisShard) {
	t.Helper()
	ctx, from, to := t.Context(), shards[0].primary, shards[1].primary
	slot := from.ClusterKeySlot(ctx, from.Keys(ctx, "wp{*}ready").Val()[0]).Val()
	heir := to.ClusterMyID(ctx).Val()
	require.NoError(t, to.Do(ctx, "cluster", "setslot", slot, "importing", from.ClusterMyID(ctx).Val()).Err())
	require.NoError(t, from.Do(ctx, "cluster", "setslot", slot, "migrating", heir).Err())
	for keys := []string{""}; len(keys) > 0; {
		keys = from.ClusterGetKeysInSlot(ctx, int(slot), 10).Val()
		for _, key := range keys {
			require.NoError(t,
				from.Do(ctx, "migrate", localstack.Loopback, to.port, key, 0, 5000, "replace", "auth", "admin").Err())
		}
	}
	for _, server := range []*redisProcess{to, from} {
		require.NoError(t, server.Do(ctx, "cluster", "setslot", slot, "node", heir).Err())
	}
}

func TestRedisSentinel(t *testing.T) {
	primary := startRedisData(t, "")
	replicaOf := fmt.Sprintf("replicaof %s %d\n", localstack.Loopback, primary.port)
	successor := startRedisData(t, replicaOf)
	// A region's own replica, which its nodes are given by address, and which is never promoted.
	regional := startRedisData(t, replicaOf+"replica-priority 0")
	for _, replica := range []*redisProcess{successor, regional} {
		replica.awaitPrimary(t)
	}
	sentinels := startSentinels(t, primary, 2)
	servers := sentinels[0].addr() + "?master_name=wp&sentinel_username=waypost&sentinel_password=watches&addr=" +
		sentinels[1].addr()
	f := startFleet(t, harness.Stores{
		RedisURL:         "redis+sentinel://default:admin@" + servers,
		RedirectRedisURL: "redis+sentinel://redirect:reads@" + servers,
	}, nil)
	f.awaitWholeProjection()
	f.addNode(nil)
	load := f.load(checker.Options{Seed: 2})
	f.await(func(c require.TestingT) { require.True(c, successor.servedLookups(t) || regional.servedLookups(t)) })

	asNode := redis.NewClient(&redis.Options{
		Addr: sentinels[0].addr(), Username: "waypost", Password: "watches", Protocol: 2, DisableIdentity: true,
	})
	defer asNode.Close()
	require.ErrorContains(t, asNode.Do(t.Context(), "sentinel", "failover", "wp").Err(), "NOPERM")

	sentinels[0].process.Kill()
	f.loseRedisPrimary(load, primary)
	f.requirePromisesKept(load)
	f.requireRedisEqualsPostgres()

	regional.awaitPrimary(t)
	f.nodes = nil
	f.addNode(harness.Env{"REDIRECT_REDIS_URL": "redis://redirect:reads@" + regional.addr()})
	load = f.load(checker.Options{Seed: 3})
	cut := time.Now()
	successor.cutReplicas(t)
	time.Sleep(3 * time.Second) // New links must get 503 meanwhile, never 404.
	require.NoError(t, successor.Do(t.Context(), "acl", "setuser", "replication", "on").Err())
	regional.awaitPrimary(t)
	load.Outage(cut, time.Now())
	f.awaitProgress(load)
	f.requirePromisesKept(load)
}
