package projection

import (
	"context"
	"errors"
	"strings"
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
}

// server is a reader's connections to one Redis process.
type server struct {
	redis    *redis.Client
	role     role
	standing atomic.Pointer[standing]
	// down and roundTrip, its shortest, are kept only in a cluster or under sentinels.
	down      atomic.Bool
	roundTrip time.Duration

	reads    chan read
	rechecks chan chan *standing
	closed   <-chan struct{}
	cancel   context.CancelFunc
}

func openServer(a address, addr string, as role) *server {
	ctx, cancel := context.WithCancel(context.Background())
	s := &server{role: as, reads: make(chan read, maxBatch), closed: ctx.Done(), cancel: cancel, roundTrip: time.Hour}
	s.rechecks = make(chan chan *standing, maxBatch)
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
		_, err := s.ask(ctx, conn)
		return err
	}
	s.redis = redis.NewClient(&options)
	go s.keepReading(ctx)
	go s.keepRechecking(ctx)
	return s
}

func (s *server) close() {
	s.cancel()
	_ = s.redis.Close() // It has nothing to flush.
}

func (s *server) usable() bool { return s != nil && !s.down.Load() }

func (s *server) currentReplicationID() string { return s.standing.Load().replicationID }

// ask learns the server's standing, and fails if it no longer has its role.
func (s *server) ask(ctx context.Context, conn redis.Cmdable) (*standing, error) {
	info, err := conn.Info(ctx, "replication", "stats", "memory").Result()
	if err != nil {
		return nil, err
	}
	now := &standing{
		replicationID: infoField(info, "master_replid"), evictions: evictionsIn(info),
		isReplica: role(infoField(info, "role")) == asReplica,
		orphaned:  infoField(info, "master_link_status") == "down",
	}
	if now.replicationID == "" {
		return nil, errNoReplicationID
	} else if s.role == asPrimary && now.isReplica {
		return nil, errors.New("the primary has become a replica")
	}
	s.standing.Store(now)
	return now, nil
}

// get also returns a replica's watermark. The primary may be s itself, or nil.
func (s *server) get(ctx context.Context, q *Query, primary *server) (entry Entry, watermark string, err error) {
	partition := int(q.Family % Partitions)
	tag := partitionTags[partition]
	names := []string{markerName(partition), tag + string(q.Exact)}
	if q.Kind() == KindLink {
		names = append(names, tag+string(q.Alias))
	}
	records := len(names)
	if s.role == asReplica {
		names = append(names, watermarkName(partition))
	}
	values, err := s.mget(ctx, names)
	if err != nil {
		return entry, "", err
	}
	if s.role == asReplica {
		watermark, _ = values[records].(string)
	}
	marker, _ := values[0].(string)
	known := s.standing.Load()
	mark, current := strings.CutPrefix(marker, known.replicationID)
	if !current && known.evictions.mayIncludeRecords() {
		return entry, watermark, ErrEvicted
	} else if !current {
		return entry, watermark, ErrUnvouched
	}
	for i := 1; i < records; i++ {
		if record, ok := values[i].(string); ok {
			return Entry{Key(names[i][len(tag):]), []byte(record)}, watermark, nil
		}
	}
	if s.role == asReplica && q.Kind() == KindLink { // Only the primary can say that a link does not exist.
		return entry, watermark, ErrUnvouched
	}
	return entry, watermark, vouchForMiss(ctx, q.Kind(), mark, primary)
}

// vouchForMiss fails unless a marker that ends with mark proves that there is no such record.
func vouchForMiss(ctx context.Context, kind Kind, mark string, primary *server) error {
	word, _, _ := strings.Cut(mark, "+")
	if word == markLossy {
		return ErrEvicted
	}
	// The count is asked for after the miss, or a tenant evicted a moment ago would pass for one never suspended.
	if primary.usable() && !primary.standing.Load().isReplica {
		now, err := primary.recheck(ctx)
		if err != nil {
			return err
		}
		if now.evictions != evictions(mark[len(word):]) {
			return ErrEvicted
		}
	}
	// Other records are written with the stops, so they are all there even in a partial build.
	if word != markComplete && kind == KindLink {
		return ErrUnvouched
	}
	return nil
}
