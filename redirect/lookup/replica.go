package lookup

import (
	"context"
	"log/slog"
	"math"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/time/rate"

	"waypost/internal/edge/projection"
)

const (
	// replicaReadsPerSecond bounds the reads of codes that Redis cannot say anything about.
	replicaReadsPerSecond = 500
	replicaConnections    = 8
	// replicaReaders each have one statement out, for up to replicaBatch lookups.
	replicaReaders = 3
	replicaBatch   = 128
	lagCheckEvery  = 2 * time.Second
	replicaRetry   = 250 * time.Millisecond
)

// replica is the last tier: a Postgres that the node can only read.
type replica struct {
	pool      *pgxpool.Pool
	log       *slog.Logger
	reads     *rate.Limiter
	breaker   breaker
	questions chan *question
	progress  atomic.Pointer[progress]
}

// progress is how far the replica had got when it was last asked.
type progress struct {
	askedAt int64 // uptime
	standby bool
	// lag is since its last replayed commit, and infinite if there was none. replayed is in the write-ahead log.
	lag      float64 // seconds
	replayed int64
}

// recent is false of a standby that could be missing a stop which the deny-set has already forgotten.
func (p *progress) recent() bool { return p.lag < (projection.StopMemory - lagCheckEvery).Seconds() }

// question is one lookup on its way.
type question struct {
	key      projection.Key
	deadline time.Time
	done     chan struct{}

	// These answer the whole batch.
	records  map[projection.Key][]byte
	progress *progress
	err      error
}

func openReplica(ctx context.Context, url string, log *slog.Logger) (*replica, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	// Connections are kept open, as a search that has waited for Redis has little time to make one.
	config.MinConns, config.MaxConns = 2, replicaConnections
	config.ConnConfig.ConnectTimeout = 2 * time.Second
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	return &replica{
		pool: pool, log: log, reads: rate.NewLimiter(replicaReadsPerSecond, replicaReadsPerSecond),
		questions: make(chan *question, 16*replicaBatch),
	}, nil
}

// read stands in for Redis. cold is nil unless Redis has said that it leaves this link to the replica.
func (r *replica) read(q *projection.Query, cold *projection.ColdError, deadline time.Time) reading {
	if r.breaker.isOpen() || time.Until(deadline) <= 0 || cold == nil && !r.reads.Allow() {
		return reading{}
	}
	asked := &question{key: projection.Key(q.Exact), deadline: deadline, done: make(chan struct{})}
	select {
	case r.questions <- asked:
	default:
		return reading{}
	}
	select {
	case <-asked.done:
	case <-time.After(time.Until(deadline)):
		return reading{}
	}
	if asked.err != nil {
		return reading{}
	}
	got := reading{tier: Replica, current: cold != nil && asked.progress.replayed >= cold.Horizon}
	if !got.current && !asked.progress.recent() {
		return reading{}
	}
	for _, key := range []projection.Key{asked.key, projection.Key(q.Alias)} {
		if record, found := asked.records[key]; found {
			got.Entry = projection.Entry{Key: key, Record: record}
			return got
		}
	}
	if got.wasted = true; !got.current && asked.progress.standby || !namedByVisitor(q) { // the row may be on its way
		got.tier = NoTier
	}
	return got
}

// keepAnswering reads together the lookups that have queued up, so that the replica's load has a ceiling.
func (r *replica) keepAnswering(ctx context.Context) {
	for {
		var batch []*question
		select {
		case <-ctx.Done():
			return
		case first := <-r.questions:
			batch = append(batch, first)
		}
		for more := true; more && len(batch) < replicaBatch; {
			select {
			case next := <-r.questions:
				batch = append(batch, next)
			default:
				more = false
			}
		}
		r.answer(ctx, batch)
	}
}

func (r *replica) answer(ctx context.Context, batch []*question) {
	var keys []projection.Key
	for _, asked := range batch {
		if time.Until(asked.deadline) > 0 {
			keys = append(keys, asked.key)
		}
	}
	if len(keys) == 0 {
		return
	}
	// It outlasts those who wait, since a statement that is cut short costs its connection.
	deadline := time.Now().Add(2 * searchBudget)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	var rows []projection.Row
	var err error
	known := r.progress.Load()
	if known == nil || !within(lagCheckEvery, known.askedAt, uptime()) {
		known, err = r.askProgress(ctx)
	}
	if err == nil {
		rows, err = projection.Source{DB: r.pool}.Find(ctx, keys...)
	}
	if err != nil {
		r.breaker.failed(deadline)
	} else {
		r.breaker.reset()
	}
	records := make(map[projection.Key][]byte, len(rows))
	for _, row := range rows {
		records[row.Key] = row.Record
	}
	for _, asked := range batch {
		if asked.records, asked.progress, asked.err = records, known, err; time.Until(asked.deadline) > 0 {
			close(asked.done) // One that is late may not have been read.
		}
	}
}

func (r *replica) askProgress(ctx context.Context) (*progress, error) {
	now := &progress{askedAt: uptime()}
	err := r.pool.QueryRow(ctx, `
		SELECT pg_is_in_recovery(), coalesce(date_part('epoch', now() - pg_last_xact_replay_timestamp()), 'infinity'),
			coalesce(pg_last_wal_replay_lsn() - '0/0', 0)::bigint`).Scan(&now.standby, &now.lag, &now.replayed)
	if err != nil {
		return nil, err
	}
	if !now.standby {
		now.lag, now.replayed = 0, math.MaxInt64
	}
	r.progress.Store(now)
	return now, nil
}

// watch closes the breaker once the replica can be used again.
func (r *replica) watch(ctx context.Context) {
	for reported := false; pause(ctx, replicaRetry); {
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

// probe reads the views, so that a missing grant or a held lock keeps the breaker open.
func (r *replica) probe(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_, err := r.pool.Exec(ctx, `
		SELECT FROM projected_links, projected_codes, projected_tenants, projected_hosts LIMIT 0`)
	return err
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
