package projection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Topology is how Redis is laid out. It follows a plus sign in the URL's scheme.
type Topology string

// One server may itself be a replica, for a node.
const (
	OneServer Topology = ""
	Cluster   Topology = "cluster"
	Sentinel  Topology = "sentinel"
)

// address is a Redis URL, read.
type address struct {
	topology Topology
	// options suit any of its data servers, once given that one's Addr.
	options *redis.Options
	// seeds are the sentinels, or some of a cluster's servers.
	seeds                                          []string
	masterName, sentinelUsername, sentinelPassword string
}

func parseAddress(redisURL string) (a address, err error) {
	scheme, rest, _ := strings.Cut(redisURL, "://")
	scheme, topology, replicated := strings.Cut(scheme, "+")
	if a.topology = Topology(topology); !replicated {
		a.options, err = RedisOptions(redisURL)
		return a, err
	}
	rest, rawQuery, _ := strings.Cut(rest, "?")
	query, err := url.ParseQuery(rawQuery)
	if err != nil {
		return a, errors.New("not a Redis URL: its query is not percent-encoded")
	}
	more := query["addr"]
	a.masterName, a.sentinelUsername, a.sentinelPassword = query.Get("master_name"), query.Get("sentinel_username"),
		query.Get("sentinel_password")
	for _, own := range []string{"addr", "master_name", "sentinel_username", "sentinel_password"} {
		query.Del(own)
	}
	if a.options, err = RedisOptions(scheme + "://" + rest + "?" + query.Encode()); err != nil {
		return a, err
	}
	a.seeds = append([]string{a.options.Addr}, more...)
	switch {
	case a.topology != Cluster && a.topology != Sentinel:
		return a, errors.New("not a Redis URL: the scheme is redis or rediss, alone or with +cluster or +sentinel")
	case (a.topology == Sentinel) != (a.masterName != ""):
		return a, errors.New("a Sentinel URL, and no other, has ?master_name=NAME")
	case a.topology == Cluster && a.options.DB != 0:
		return a, errors.New("a cluster has no database but 0")
	case slices.ContainsFunc(a.seeds, func(seed string) bool {
		_, _, err := net.SplitHostPort(seed)
		return err != nil
	}):
		return a, errors.New("each addr of a Redis URL is a host:port")
	}
	return a, nil
}

const bufferBytes = 4 << 10

// Connect returns a client of the URL's primaries. It connects when first used.
func Connect(redisURL string) (redis.UniversalClient, error) {
	a, err := parseAddress(redisURL)
	if err != nil {
		return nil, err
	}
	o := a.options
	// A stalled Redis fills the pool, and each connection then keeps its buffers.
	o.ReadBufferSize, o.WriteBufferSize = cmp.Or(o.ReadBufferSize, bufferBytes), cmp.Or(o.WriteBufferSize, bufferBytes)
	if a.topology == OneServer {
		return redis.NewClient(o), nil
	}
	all := &redis.UniversalOptions{
		Addrs: a.seeds, MasterName: a.masterName, SentinelUsername: a.sentinelUsername,
		SentinelPassword: a.sentinelPassword,
		DB:               o.DB, Username: o.Username, Password: o.Password, TLSConfig: o.TLSConfig, Dialer: o.Dialer,
		PoolSize:        o.PoolSize,
		Protocol:        o.Protocol,
		DisableIdentity: true, MaintNotificationsConfig: o.MaintNotificationsConfig, ContextTimeoutEnabled: true,
		ReadBufferSize: o.ReadBufferSize, WriteBufferSize: o.WriteBufferSize,
		DialTimeout: o.DialTimeout, DialerRetries: o.DialerRetries, MinRetryBackoff: -1, MaxRetryBackoff: -1,
	}
	if a.topology == Sentinel {
		all.MaxRetries = o.MaxRetries
		return withReplicas{redis.NewFailoverClient(all.Failover())}, nil
	}
	cluster := all.Cluster()
	cluster.ClusterStateReloadInterval = time.Second // A dead primary sends no redirection to its successor.
	return redis.NewClusterClient(cluster), nil
}

// withReplicas marks the client of a primary that sentinels watch.
type withReplicas struct{ *redis.Client }

// EachPrimary calls visit for each primary that holds a partition.
func EachPrimary(ctx context.Context, client redis.UniversalClient, visit func(redis.Cmdable) error) error {
	cluster, sharded := client.(*redis.ClusterClient)
	if !sharded {
		return visit(client)
	}
	// Not ForEachMaster, which also calls a dead primary that has been replaced.
	visited := map[*redis.Client]bool{}
	for p := range Partitions {
		primary, err := cluster.MasterForKey(ctx, markerName(p))
		if err == nil && !visited[primary] {
			visited[primary], err = true, visit(primary)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// RedisOptions reads one server's URL into options that fail fast: both planes have something better to do than to wait
// for Redis.
func RedisOptions(redisURL string) (*redis.Options, error) {
	options, err := redis.ParseURL(redisURL)
	if malformed, ok := errors.AsType[*url.Error](err); ok {
		err = malformed.Err // the wrapper would print the password
	}
	if err != nil {
		return nil, fmt.Errorf("not a Redis URL: %w", err)
	}
	options.Protocol = 2
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	options.ContextTimeoutEnabled = true
	options.DialTimeout = time.Second
	options.DialerRetries = 1
	options.MaxRetries = 1
	options.MinRetryBackoff, options.MaxRetryBackoff = -1, -1
	if options.TLSConfig != nil {
		options.Dialer = dialTLS(options)
	}
	if options.PoolSize == 0 {
		options.PoolSize = 64
	}
	return options, nil
}

// The client would log every failed dial; its callers report an outage once.
func init() { redis.SetLogger(quietLog{}) }

type quietLog struct{}

func (quietLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, fmt.Sprintf(format, args...))
}
