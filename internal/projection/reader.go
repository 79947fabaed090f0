package projection

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"

	"github.com/redis/go-redis/v9"
)

// Reader looks records up. It sends no command that writes.
type Reader struct {
	redis         *redis.Client
	replicationID atomic.Pointer[string]

	reads  chan read
	closed <-chan struct{}
	cancel context.CancelFunc
}

// ErrUnvouched means that Redis answered, but its marker does not vouch for the answer.
var ErrUnvouched = errors.New("the projection is being rebuilt")

// NewReader returns a reader. It connects when first used.
func NewReader(redisURL string) (*Reader, error) {
	options, err := RedisOptions(redisURL)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	reader := &Reader{reads: make(chan read, maxBatch), closed: ctx.Done(), cancel: cancel}
	reader.replicationID.Store(new("unknown"))
	// A restarted Redis is known as one before the new connection carries any lookup.
	options.OnConnect = func(ctx context.Context, conn *redis.Conn) error { return reader.learnReplicationID(ctx, conn) }
	reader.redis = redis.NewClient(options)
	go reader.keepReading(ctx)
	return reader, nil
}

// Close releases the connections.
func (r *Reader) Close() error {
	r.cancel()
	return r.redis.Close()
}

// Get returns the entry that answers the query. An entry with no key is a proven miss.
func (r *Reader) Get(ctx context.Context, q *Query) (Entry, error) {
	partition := int(q.Family % Partitions)
	tag := partitionTags[partition]
	names := []string{markerName(partition), tag + string(q.Exact)}
	if q.Kind() == KindLink {
		names = append(names, tag+string(q.Alias))
	}
	values, err := r.mget(ctx, names)
	if err != nil {
		return Entry{}, err
	}
	marker, _ := values[0].(string)
	mark, current := strings.CutPrefix(marker, r.currentReplicationID())
	if !current {
		return Entry{}, ErrUnvouched
	}
	for i := 1; i < len(values); i++ {
		if record, ok := values[i].(string); ok {
			return Entry{Key(names[i][len(tag):]), []byte(record)}, nil
		}
	}
	// Other records are written with the stops, so they are all there even in a partial build.
	if mark != markComplete && q.Kind() == KindLink {
		return Entry{}, ErrUnvouched
	}
	return Entry{}, nil
}

func (r *Reader) currentReplicationID() string { return *r.replicationID.Load() }

func (r *Reader) learnReplicationID(ctx context.Context, server redis.Cmdable) error {
	info, err := server.Info(ctx, "replication").Result()
	if err != nil {
		return err
	}
	id := infoField(info, "master_replid")
	if id == "" {
		return errors.New("redis reports no replication ID")
	}
	r.replicationID.Store(&id)
	return nil
}
