// Package purge owns taking stopped links out of a CDN's cache, ahead of the 30 s after which they leave by themselves.
package purge

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/settings"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	// Queue is River's.
	Queue = "purges"
	// MaxLinks is the most that one call names. Past that, it purges every link.
	MaxLinks = 100
	// secondWay is how long a stop may take to reach the nodes without Redis.
	secondWay = 5 * time.Second
	// worthPurging is how long after a stop the CDN may still have the link.
	worthPurging = settings.CDNLifetime + 2*secondWay
	attempts     = 3
	// cachesAtOnce each hold a connection to Postgres.
	cachesAtOnce = 3
)

// calls keeps within Cloudflare's free plan, at 25 and then 5 a minute, and CloudFront's 15 wildcards in progress.
var calls = ratelimit.Rule{Name: "purges", Burst: 10, Count: 5, Period: time.Minute}

// Job purges all the stops that are waiting, so most of a burst's jobs find nothing to do.
type Job struct{}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "purge_cdn" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Job) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: Queue, MaxAttempts: attempts}
}

// cache is one zone or distribution. Without links, it purges them all.
type cache interface {
	purge(ctx context.Context, links []uuid.UUID) error
	// names returns its own, and that of the caches with which it shares a limit.
	names() (own, limited string)
}

// Options are what a Service needs.
type Options struct {
	Settings  Settings
	Store     *store.Store
	Publisher *publisher.Publisher
	Limits    *ratelimit.Limiter
	Metrics   prometheus.Registerer
}

// Service purges.
type Service struct {
	Options
	caches       []cache
	done, failed prometheus.Counter
}

// New returns a service, which does nothing unless a CDN is set up.
func New(o Options) *Service {
	outcomes := promauto.With(o.Metrics).NewCounterVec(prometheus.CounterOpts{
		Name: "waypost_cdn_purges_total", Help: "Attempts to purge stopped links from the CDN, by outcome.",
	}, []string{"outcome"})
	return &Service{o, o.Settings.caches(), outcomes.WithLabelValues("done"), outcomes.WithLabelValues("failed")}
}

// Follow queues the purge of a change, if it needs one.
func (s *Service) Follow(ctx context.Context, change publisher.Change) error {
	if !change.Stop || len(s.caches) == 0 {
		return nil
	}
	return s.Store.InTx(access.AcrossTenants(ctx), func(tx *store.Tx) error { return tx.Enqueue(ctx, Job{}) })
}

// Work purges each cache in one call, or says how long a limit has it wait. One that fails holds up no other.
func (s *Service) Work(ctx context.Context, _ Job) (again time.Duration, err error) {
	waits, failures := make([]time.Duration, len(s.caches)+1), make([]error, len(s.caches))
	var all errgroup.Group
	all.SetLimit(cachesAtOnce)
	for i, c := range s.caches {
		all.Go(func() error {
			waits[i], failures[i] = s.work(access.AcrossTenants(ctx), c)
			return nil
		})
	}
	if err := errors.Join(all.Wait(), errors.Join(failures...)); err != nil {
		return 0, err
	}
	return slices.Max(waits), nil
}

func (s *Service) work(ctx context.Context, c cache) (again time.Duration, err error) {
	name, limited := c.names()
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "waypost.purge "+name); err != nil {
			return err
		}
		transactions, stopped, err := waiting(ctx, tx, name)
		if err != nil || len(stopped) == 0 {
			return err
		}
		if refusal, ok := errors.AsType[*fault.Error](s.Limits.Take(ctx, calls, limited)); ok {
			again = refusal.RetryAfter
			return nil
		}
		if err := s.purge(ctx, c, stopped); err != nil {
			s.failed.Inc()
			return fmt.Errorf("purge %s: %w", name, err)
		}
		s.done.Inc()
		tx.Queue(ctx, store.LockSQL, "waypost.purged") // Two caches must not lock the same rows in different orders.
		return tx.Write(ctx, `
			UPDATE projection_changes SET purged = purged || $2::text WHERE xid = ANY($1::text[]::xid8[]) AND stop`,
			transactions, name)
	})
	return again, err
}

// waiting leaves out the probes' stops, which measure the bound without a purge, and would be billed each minute.
func waiting(
	ctx context.Context, tx *store.Tx, cache string,
) (transactions []string, stopped map[projection.Subject][]uuid.UUID, err error) {
	rows, _ := tx.Query(ctx, `
		SELECT xid::text, subject, ids FROM projection_changes
		WHERE stop AND $3::text <> ALL(purged) AND changed_at > now() - $1::interval
			AND NOT EXISTS (SELECT FROM links WHERE id = ids[1] AND starts_with(code, $2) OFFSET 0)`,
		worthPurging, codes.ProbePrefix, cache)
	var transaction string
	var subject projection.Subject
	var ids []uuid.UUID
	stopped = map[projection.Subject][]uuid.UUID{}
	_, err = pgx.ForEachRow(rows, []any{&transaction, &subject, &ids}, func() error {
		transactions, stopped[subject] = append(transactions, transaction), append(stopped[subject], ids...)
		return nil
	})
	return transactions, stopped, err
}

// purge first waits until the nodes have the stops, or the CDN would only fetch the old redirects again.
func (s *Service) purge(ctx context.Context, c cache, stopped map[projection.Subject][]uuid.UUID) error {
	wait := publisher.Bound
	if s.Publisher.PublishStops(ctx, stopped) != nil {
		wait = secondWay
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(wait):
	}
	links := stopped[projection.OfLink]
	if len(stopped) > 1 || len(links) > MaxLinks {
		links = nil
	}
	return c.purge(ctx, links)
}
