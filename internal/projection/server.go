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

// server is a reader's connections to one Redis process.
type server struct {
	redis         *redis.Client
	role          role
	replicationID atomic.Pointer[string]
	// orphaned is true of a replica that has lost its primary.
	orphaned atomic.Bool
	// down and roundTrip, its shortest, are kept only in a cluster or under sentinels.
	down      atomic.Bool
	roundTrip time.Duration

	reads  chan read
	closed <-chan struct{}
	cancel context.CancelFunc
}

func openServer(a address, addr string, as role) *server {
	ctx, cancel := context.WithCancel(context.Background())
	s := &server{role: as, reads: make(chan read, maxBatch), closed: ctx.Done(), cancel: cancel, roundTrip: time.Hour}
	s.replicationID.Store(new("unknown"))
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

func (s *server) currentReplicationID() string { return *s.replicationID.Load() }

// ask learns the server's replication ID, and fails if it no longer has its role.
func (s *server) ask(ctx context.Context, conn redis.Cmdable) error {
	info, err := conn.Info(ctx, "replication").Result()
	if err != nil {
		return err
	}
	id := infoField(info, "master_replid")
	if id == "" {
		return errors.New("redis reports no replication ID")
	} else if s.role == asPrimary && role(infoField(info, "role")) != asPrimary {
		return errors.New("the primary has become a replica")
	}
	s.replicationID.Store(&id)
	s.orphaned.Store(infoField(info, "master_link_status") == "down")
	return nil
}

// get also returns a replica's stamp.
func (s *server) get(ctx context.Context, q *Query) (entry Entry, stamp string, err error) {
	partition := int(q.Family % Partitions)
	tag := partitionTags[partition]
	names := []string{markerName(partition), tag + string(q.Exact)}
	if q.Kind() == KindLink {
		names = append(names, tag+string(q.Alias))
	}
	records := len(names)
	if s.role == asReplica {
		names = append(names, stampName(partition))
	}
	values, err := s.mget(ctx, names)
	if err != nil {
		return entry, "", err
	}
	if s.role == asReplica {
		stamp, _ = values[records].(string)
	}
	marker, _ := values[0].(string)
	mark, current := strings.CutPrefix(marker, s.currentReplicationID())
	if !current {
		return entry, stamp, ErrUnvouched
	}
	for i := 1; i < records; i++ {
		if record, ok := values[i].(string); ok {
			return Entry{Key(names[i][len(tag):]), []byte(record)}, stamp, nil
		}
	}
	// Other records are written with the stops, so they are all there even in a partial build.
	if mark != markComplete && q.Kind() == KindLink {
		return entry, stamp, ErrUnvouched
	}
	return entry, stamp, nil
}
