//go:build scale

package scale

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
)

// sentinelACL is all that Waypost asks of a sentinel. docs/redis.md gives it too.
const sentinelACL = "&* -@all +auth +hello +ping +subscribe +sentinel|get-master-addr-by-name +sentinel|replicas " +
	"+sentinel|sentinels"

// redisProcess is a data server or a sentinel, with a client that may do anything.
type redisProcess struct {
	*redis.Client
	process *process.Process
	port    int
}

func (r *redisProcess) addr() string { return localstack.Addr(localstack.Loopback, r.port) }

func unusedPort(t *testing.T) int {
	t.Helper()
	port, err := localstack.FreePort(localstack.Loopback)
	require.NoError(t, err)
	return port
}

func startRedisProcess(t *testing.T, config string, args ...string) *redisProcess {
	t.Helper()
	dir, r := t.TempDir(), &redisProcess{port: unusedPort(t)}
	config = fmt.Sprintf("bind %s\nport %d\ndir ./\nrequirepass admin\n%s\n", localstack.Loopback, r.port, config)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "redis.conf"), []byte(config), 0o600))
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), "redis-server",
		append([]string{"./redis.conf"}, args...)...)
	cmd.Dir = dir
	var err error
	r.process, err = process.Start(process.Spec{Name: "redis", Cmd: cmd, StopSignal: syscall.SIGKILL})
	require.NoError(t, err)
	t.Cleanup(r.process.Kill)
	r.Client = redis.NewClient(&redis.Options{Addr: r.addr(), Password: "admin", Protocol: 2, DisableIdentity: true})
	t.Cleanup(func() { _ = r.Close() })
	require.NoError(t, r.process.AwaitReady(t.Context(), func(ctx context.Context) error { return r.Ping(ctx).Err() }))
	return r
}

func startRedisData(t *testing.T, config string) *redisProcess {
	t.Helper()
	return startRedisProcess(t, `save ""
repl-diskless-sync-delay 0
user replication on >replication +psync +replconf +ping
masteruser replication
masterauth replication
user redirect on >reads `+localstack.ReadOnlyACL+"\n"+config)
}

func awaitRedis(t *testing.T, check func(*assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, 90*time.Second, 100*time.Millisecond)
}

func (r *redisProcess) awaitPrimary(t *testing.T) {
	t.Helper()
	awaitRedis(t, func(c *assert.CollectT) {
		require.Contains(c, r.Info(t.Context(), "replication").Val(), "master_link_status:up")
	})
}

// cutReplicas leaves a primary's replicas answering, but further and further behind.
func (r *redisProcess) cutReplicas(t *testing.T) {
	t.Helper()
	require.NoError(t, r.Do(t.Context(), "acl", "setuser", "replication", "off").Err())
	require.NoError(t, r.ClientKillByFilter(t.Context(), "TYPE", "replica").Err())
}

func (r *redisProcess) servedLookups(t *testing.T) bool {
	t.Helper()
	return strings.Contains(r.Info(t.Context(), "commandstats").Val(), "cmdstat_mget")
}

// redisShard is a primary, its replica and its slots.
type redisShard struct {
	primary, replica *redisProcess
	first, last      int
}

func startRedisCluster(t *testing.T) []redisShard {
	t.Helper()
	ctx := t.Context()
	var all []*redisProcess
	var firstBus int
	for i := range 6 {
		bus := unusedPort(t)
		all = append(all, startRedisData(t, fmt.Sprintf(
			"cluster-enabled yes\ncluster-port %d\ncluster-node-timeout 2000\ncluster-replica-validity-factor "+
				"0\ncluster-require-full-coverage no", bus)))
		require.NoError(t, all[i].Do(ctx, "cluster", "set-config-epoch", i+1).Err())
		if i == 0 {
			firstBus = bus
		} else {
			require.NoError(t, all[i].Do(ctx, "cluster", "meet", localstack.Loopback, all[0].port, firstBus).Err())
		}
	}
	shards := make([]redisShard, 3)
	for i := range shards {
		shards[i] = redisShard{all[i], all[3+i], i * 16384 / 3, (i+1)*16384/3 - 1}
		require.NoError(t, all[i].Do(ctx, "cluster", "addslotsrange", shards[i].first, shards[i].last).Err())
	}
	for _, shard := range shards {
		awaitRedis(t, func(c *assert.CollectT) {
			require.NoError(c, shard.replica.ClusterReplicate(ctx, shard.primary.ClusterMyID(ctx).Val()).Err())
		})
	}
	for _, shard := range shards {
		shard.replica.awaitPrimary(t)
	}
	for _, server := range all {
		awaitRedis(t, func(c *assert.CollectT) {
			require.Contains(c, server.ClusterInfo(ctx).Val(), "cluster_state:ok")
			require.Equal(c, 3, strings.Count(server.ClusterNodes(ctx).Val(), "slave"))
		})
	}
	return shards
}

func startSentinels(t *testing.T, primary *redisProcess, replicas int) (sentinels []*redisProcess) {
	t.Helper()
	for range 3 {
		sentinels = append(sentinels, startRedisProcess(t, fmt.Sprintf(`user waypost on >watches %s
sentinel monitor wp %s %d 2
sentinel auth-pass wp admin
sentinel down-after-milliseconds wp 2000
sentinel failover-timeout wp 5000`, sentinelACL, localstack.Loopback, primary.port), "--sentinel"))
	}
	for _, sentinel := range sentinels {
		awaitRedis(t, func(c *assert.CollectT) {
			state := redis.NewMapStringStringCmd(t.Context(), "sentinel", "master", "wp")
			require.NoError(c, sentinel.Process(t.Context(), state))
			require.Equal(c, []string{"2", strconv.Itoa(replicas)},
				[]string{state.Val()["num-other-sentinels"], state.Val()["num-slaves"]})
		})
	}
	return sentinels
}
