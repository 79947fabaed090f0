// Package publisher owns how a committed change reaches the redirect plane, and keeping Redis equal
// to Postgres when either has failed.
package publisher

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"
	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/core/settings"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

const (
	// Bound is how soon a delivered change shows on every node.
	Bound = time.Second
	// UndeliveredBound is what a caller is told when Redis did not take the change. It holds once Redis is back.
	UndeliveredBound = time.Minute

	redisTimeout  = 500 * time.Millisecond
	outageMemory  = time.Second
	retryInterval = 100 * time.Millisecond

	rememberedDeliveries = 10_000
)

// Options are what a Publisher needs.
type Options struct {
	Store   *store.Store
	Redis   projection.Handle
	Caching settings.CachingMode
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Publisher writes the projection.
type Publisher struct {
	store   *store.Store
	source  projection.Source
	writer  *projection.Writer
	caching settings.CachingMode
	log     *slog.Logger
	metrics metrics
	visits  visits
	// delivered holds the versions that this process has lately written ahead of their jobs.
	delivered *lru.Cache[uuid.UUID, int]
	// failedAt is when Redis last failed, or nil if it has answered since.
	failedAt atomic.Pointer[time.Time]
	// budget is the installation's, as last read.
	budget atomic.Int64
	// whole is whether every partition was vouched for when last asked.
	whole atomic.Bool
	// stopOwedSince is when the oldest stop that is known to be undelivered was made, or nil.
	stopOwedSince atomic.Pointer[time.Time]
}

// New returns a publisher.
func New(o Options) *Publisher {
	delivered, _ := lru.New[uuid.UUID, int](rememberedDeliveries) // Only a size below 1 fails.
	return &Publisher{
		store: o.Store, source: projection.Source{DB: o.Store.Unscoped},
		writer:  projection.NewWriter(projection.Redis(o.Redis)),
		caching: o.Caching, log: o.Log, metrics: newMetrics(o.Metrics), delivered: delivered,
	}
}

// Deliver writes a change that has just been committed, ahead of its job, and returns how soon
// every visitor will see it. It never fails: the job makes up for what it could not do.
func (p *Publisher) Deliver(ctx context.Context, change Change) time.Duration {
	bound := Bound
	if err := p.tryNow(context.WithoutCancel(ctx), change); err != nil {
		bound = UndeliveredBound
		p.metrics.deferred.WithLabelValues(change.queue()).Inc()
		if change.Stop {
			p.stopOwedSince.CompareAndSwap(nil, new(time.Now()))
			p.log.ErrorContext(ctx, "a stop could not be delivered, and will be retried", string(change.Subject),
				change.ID, "error", err)
		}
	} else {
		p.delivered.Add(change.deliveryKey(), change.Version)
	}
	return bound + p.CacheLifetime()
}

// CacheLifetime is how long something between a node and the visitor may keep a redirect.
func (p *Publisher) CacheLifetime() time.Duration {
	if p.caching == settings.CDN {
		return settings.CDNLifetime
	}
	return 0
}

// SetSharing tells the nodes whether they may let a CDN keep redirects.
func (p *Publisher) SetSharing(ctx context.Context, allowed bool) error {
	return p.writer.SetSharing(ctx, allowed)
}

func (p *Publisher) tryNow(ctx context.Context, change Change) error {
	if !change.Stop && p.redisIsDown() {
		return ErrRedisDown
	}
	return p.publish(ctx, change.stream(), change.Subject, change.ids()...)
}

// ErrRedisDown wraps every failure to reach Redis.
var ErrRedisDown = errors.New("redis cannot be reached")

// Work is the job's half of a change. Through an outage it asks to be called again, so none loses a change.
func (p *Publisher) Work(ctx context.Context, change Change) (again time.Duration, err error) {
	err = p.Apply(ctx, change)
	if errors.Is(err, ErrRedisDown) || errors.Is(err, context.Canceled) || store.Unreachable(err) {
		return time.Second, nil
	}
	return 0, err
}

// Apply writes a change. It waits for Redis until ctx ends, which spares Postgres a storm of retries in an outage.
func (p *Publisher) Apply(ctx context.Context, change Change) error {
	// If Redis has lost the record since, the sync loop restores it. A stop is cheap to repeat, and always is.
	if version, _ := p.delivered.Peek(change.deliveryKey()); change.Version != 0 &&
		version >= change.Version && !change.Stop {
		return nil
	}
	for {
		err := p.tryNow(ctx, change)
		if errors.Is(err, projection.ErrRefused) {
			return nil // The partition has lost its marker, so a rebuild will bring the record.
		}
		if !errors.Is(err, ErrRedisDown) || !pause(ctx, retryInterval) {
			return err
		}
	}
}

// Withdraw removes the record of a link whose row is gone.
func (p *Publisher) Withdraw(ctx context.Context, hostname, code string, anyCase bool) error {
	return p.writer.Remove(ctx, projection.LinkKey(hostname, code, anyCase))
}

// publish writes the rows as they are now, so a late or repeated call does no harm.
func (p *Publisher) publish(
	ctx context.Context, stream projection.Stream, subject projection.Subject, ids ...uuid.UUID,
) error {
	rows, err := p.source.Rows(ctx, subject, ids...)
	if err != nil || len(rows) == 0 {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, redisTimeout+time.Duration(len(rows))*time.Millisecond)
	defer cancel()
	return p.observe(p.writer.Publish(ctx, stream, projection.Entries(rows)...))
}

// observe notes whether Redis answered.
func (p *Publisher) observe(err error) error {
	if err == nil || errors.Is(err, projection.ErrRefused) {
		p.failedAt.Store(nil)
		return err
	}
	p.failedAt.Store(new(time.Now()))
	return fmt.Errorf("%w: %w", ErrRedisDown, err)
}

func (p *Publisher) redisIsDown() bool {
	failedAt := p.failedAt.Load()
	return failedAt != nil && time.Since(*failedAt) < outageMemory
}

// pause waits, and reports whether ctx is still alive.
func pause(ctx context.Context, wait time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(wait):
		return true
	}
}
