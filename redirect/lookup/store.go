// Package lookup owns how a node finds the records of a link or a hostname: its cache, the deny-set, Redis and the
// replica, and the feeds that keep the first two true.
package lookup

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"waypost/internal/core/keyring"
	"waypost/internal/edge/projection"
)

// Options say where the records are. ReplicaURL may be empty.
type Options struct {
	RedisURL, ReplicaURL string
	// Now ages records. Timeouts always run on the real clock.
	Now func() time.Time
	Log *slog.Logger
	// CertificateKey opens private keys. With one, the link cache leaves room for certificates.
	CertificateKey keyring.Keyring
}

// Store finds records. It is safe for concurrent use.
type Store struct {
	options Options
	cache   *cache
	redis   *projection.Reader
	breaker breaker
	replica *replica // nil where none is set

	changes, stops feedState
	// polledAt is the uptime at which the replica's stops were last read.
	polledAt atomic.Int64

	cancel  context.CancelFunc
	running sync.WaitGroup
}

// Open returns a store that follows the feeds until Close. It waits for no server.
func Open(ctx context.Context, options Options) (*Store, error) {
	reader, err := projection.NewReader(options.RedisURL)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_REDIRECT_REDIS_URL: %w", err)
	}
	ringBytes := uint64(fullRing)
	if !options.CertificateKey.Empty() {
		ringBytes = ringBesideCertificates
	}
	links, err := newTable(ringBytes)
	if err != nil {
		return nil, errors.Join(err, reader.Close())
	}
	s := &Store{options: options, cache: newCache(links), redis: reader}
	ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if options.ReplicaURL != "" {
		if s.replica, err = openReplica(ctx, options.ReplicaURL, options.Log); err != nil {
			s.Close()
			return nil, fmt.Errorf("WAYPOST_REDIRECT_REPLICA_URL: %w", err)
		}
		s.running.Go(func() { s.replica.watch(ctx) })
		s.running.Go(func() { s.pollStops(ctx) })
		for range replicaReaders {
			s.running.Go(func() { s.replica.keepAnswering(ctx) })
		}
	}
	s.running.Go(func() { s.follow(ctx, projection.Changes, &s.changes) })
	s.running.Go(func() { s.follow(ctx, projection.Stops, &s.stops) })
	return s, nil
}

// Ready fails until the store has had somewhere to read from. A later outage does not undo that:
// it would take every node out of service at once, each with a cache full of links.
func (s *Store) Ready() error {
	if s.changes.drainedAt.Load() != 0 && s.stops.drainedAt.Load() != 0 {
		return nil
	}
	if s.replica != nil && s.stops.failedAt.Load() != 0 {
		return nil
	}
	if problem := s.stops.problem.Load(); problem != nil {
		return fmt.Errorf("cannot read Redis: %w", *problem)
	}
	return errors.New("catching up with Redis")
}

// Sharing says whether a CDN may keep redirects. It fails if that is not known.
func (s *Store) Sharing(ctx context.Context) (bool, error) { return s.redis.Sharing(ctx) }

// Close releases the connections and the cache's memory.
func (s *Store) Close() {
	s.cancel()
	_ = s.redis.Close() // It ends the feeds' blocking reads, and has nothing to flush.
	s.running.Wait()
	if s.replica != nil {
		s.replica.pool.Close()
	}
	s.cache.links.close()
}
