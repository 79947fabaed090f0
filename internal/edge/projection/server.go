package projection

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// role is what a server is being used as. One that changes role gets new connections.
type role string

// The first two are Redis's own words.
const (
	asPrimary role = "master"
	asReplica role = "slave"
	asEither  role = ""
)

var errNoReplicationID = errors.New("redis reports no replication ID, without which a failover would go unnoticed")

// standing is what a server last said of itself.
type standing struct {
	replicationID string
	evictions     evictions
	// orphaned is true of a replica that has lost its primary.
	isReplica, orphaned bool
	// quiet is true of one that has heard nothing from it for over a second. Redis waits a minute before it gives up.
	quiet bool
}

// server is a reader's connections to one Redis process.
type server struct {
	redis    *redis.Client
	role     role
	standing atomic.Pointer[standing]
	// down and roundTrip, its shortest, are kept only in a cluster or under sentinels.
	down      atomic.Bool
	roundTrip time.Duration

	// missed has the next batch end with the INFO that a miss needs, since one miss is often followed by more.
	missed atomic.Bool
	// buckets is the size of the hot set's filter, as last seen.
	buckets atomic.Uint64
	sharded bool

	reads  chan *read
	closed <-chan struct{}
	cancel context.CancelFunc
}

func openServer(a address, addr string, as role) *server {
	ctx, cancel := context.WithCancel(context.Background())
	s := &server{role: as, reads: make(chan *read, maxBatch), closed: ctx.Done(), cancel: cancel, roundTrip: time.Hour}
	s.sharded = a.topology == Cluster
	s.standing.Store(&standing{replicationID: "unknown"})
	options := *a.options
	options.Addr = addr
	// A restarted Redis is known as one before the new connection carries any lookup.
	options.OnConnect = func(ctx context.Context, conn *redis.Conn) error {
		if a.topology == Cluster && as == asReplica {
			if err := conn.ReadOnly(ctx).Err(); err != nil {
				return err
			}
		}
		return s.ask(ctx, conn)
	}
	s.redis = redis.NewClient(&options)
	go s.keepReading(ctx)
	return s
}

func (s *server) close() {
	s.cancel()
	_ = s.redis.Close() // It has nothing to flush.
}

func (s *server) usable() bool { return s != nil && !s.down.Load() }

func (s *server) currentReplicationID() string { return s.standing.Load().replicationID }

// ask learns the server's standing, and fails if it no longer has its role.
func (s *server) ask(ctx context.Context, conn redis.Cmdable) error {
	info, err := conn.Info(ctx, infoSections...).Result()
	if err == nil {
		_, err = s.learn(info)
	}
	return err
}

func (s *server) learn(info string) (*standing, error) {
	now := &standing{
		replicationID: infoField(info, "master_replid"), evictions: evictionsIn(info),
		isReplica: role(infoField(info, "role")) == asReplica,
		orphaned:  infoField(info, "master_link_status") == "down",
	}
	silence, _ := strconv.Atoi(infoField(info, "master_last_io_seconds_ago")) // A primary has none.
	if now.quiet = silence > 1; now.replicationID == "" {
		return nil, errNoReplicationID
	} else if s.role == asPrimary && now.isReplica {
		return nil, errors.New("the primary has become a replica")
	}
	s.standing.Store(now)
	return now, nil
}
