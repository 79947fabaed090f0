package lookup

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"waypost/internal/edge/projection"
)

const (
	replicaReadsPerSecond = 500
	replicaConnections    = 8
	lagCheckEvery         = time.Second
	replicaRetry          = 250 * time.Millisecond
)

var errLagging = errors.New("it lags by more than ten minutes, or has replayed nothing yet")

// replica is the last tier: a Postgres that the node can only read. While Redis answers, it gets no statement.
type replica struct {
	pool    *pgxpool.Pool
	log     *slog.Logger
	reads   *rate.Limiter
	breaker breaker

	checkedAt atomic.Int64 // uptime
	standby   atomic.Bool
}

func openReplica(ctx context.Context, url string, log *slog.Logger) (*replica, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	// One connection is kept open, as a search that has waited for Redis has little time to make one.
	config.MinConns, config.MaxConns = 1, replicaConnections
	config.ConnConfig.ConnectTimeout = 2 * time.Second
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &replica{pool: pool, log: log, reads: rate.NewLimiter(replicaReadsPerSecond, replicaReadsPerSecond)}, nil
}

func (r *replica) read(q *projection.Query, deadline time.Time) reading {
	if r.breaker.isOpen() || time.Until(deadline) <= 0 || !r.reads.Allow() {
		return reading{}
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	var rows []projection.Row
	var err error
	if !within(lagCheckEvery, r.checkedAt.Load(), uptime()) {
		err = r.checkLag(ctx)
	}
	if err == nil {
		rows, err = projection.Source{DB: r.pool}.Find(ctx, projection.Key(q.Exact))
	}
	if err != nil {
		r.breaker.failed(deadline)
		return reading{}
	}
	r.breaker.reset()
	for _, row := range rows {
		if string(row.Key) == string(q.Exact) || string(row.Key) == string(q.Alias) {
			return reading{Entry: row.Entry, tier: Replica}
		}
	}
	if r.standby.Load() || !namedByVisitor(q) { // the row may be on its way
		return reading{wasted: true}
	}
	return reading{tier: Replica, wasted: true}
}

// checkLag refuses a standby that could be missing a stop which the deny-set has already forgotten.
func (r *replica) checkLag(ctx context.Context) error {
	var standby, recent bool
	err := r.pool.QueryRow(ctx,
		`SELECT pg_is_in_recovery(), coalesce(now() - pg_last_xact_replay_timestamp() < $1::interval, false)`,
		projection.StopMemory-lagCheckEvery).Scan(&standby, &recent)
	if err != nil {
		return err
	}
	if standby && !recent {
		return errLagging
	}
	r.standby.Store(standby)
	r.checkedAt.Store(uptime())
	return nil
}

// watch closes the breaker once the replica can be used again.
func (r *replica) watch(ctx context.Context) {
	ticker := time.NewTicker(replicaRetry)
	defer ticker.Stop()
	for reported := false; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if !r.breaker.isOpen() {
			continue
		}
		err := r.probe(ctx)
		if err == nil {
			r.breaker.reset()
		} else if !reported && ctx.Err() == nil {
			r.log.Warn("the replica is not being used", "error", err)
		}
		reported = err != nil
	}
}

// probe reads the views as well, so that a missing grant or a held lock keeps the breaker open.
func (r *replica) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, searchBudget)
	defer cancel()
	if err := r.checkLag(ctx); err != nil {
		return err
	}
	_, err := r.pool.Exec(ctx, `
		SELECT FROM projected_links, projected_codes, projected_tenants, projected_hosts LIMIT 0`)
	return err
}
