package clicks

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5/pgtype"
	"golang.org/x/sync/errgroup"

	"waypost/internal/platform/store"
)

const (
	// Shards is how many locks the totals are under. The number is stored.
	Shards = 8
	// flushesAtOnce leaves connections for other work.
	flushesAtOnce = 4

	// These bound one transaction, so that a long backlog is worked off in steps that each last.
	flushBatches = 2000
	flushClicks  = 1_000_000
)

// PlannerSettings suit one transaction's queries of clicks. Only a plan made for its own arguments
// can leave out partitions, and compiling one takes longer than running it.
const PlannerSettings = `set_config('plan_cache_mode', 'force_custom_plan', true), set_config('jit', 'off', true),
	set_config('work_mem', '128MB', true), set_config('random_page_cost', '1.1', true)`

// Counter keeps each link's total in Postgres, wherever the clicks are. A store lists what it has stored in
// uncounted_batches, and a flush takes that off the list in the transaction that adds it to the totals.
type Counter struct {
	db       *store.Store
	hashes   hashes
	now      func() time.Time
	log      *slog.Logger
	metrics  metrics
	onStored func(context.Context, map[uuid.UUID]Counts)
}

// NewCounter needs only a store.
func NewCounter(o Options) *Counter {
	if o.Now == nil {
		o.Now = time.Now
	}
	return &Counter{
		db: o.Store, hashes: hashes{o.Redis}, now: o.Now, log: cmp.Or(o.Log, slog.Default()),
		metrics: newMetrics(o.Metrics), onStored: o.OnStored,
	}
}

// ShardOf returns the shard of a link's total.
func ShardOf(link uuid.UUID) int { return int(link[len(link)-1]) % Shards }

// Stored follows the commit that listed batches. It takes each one's counts, by its token. No link is in two.
func (c *Counter) Stored(ctx context.Context, batches map[uuid.UUID]map[uuid.UUID]Counts) {
	size := 0
	for token, counts := range batches {
		c.hashes.write(ctx, token, counts)
		size += len(counts)
	}
	if c.onStored == nil {
		return
	}
	all := make(map[uuid.UUID]Counts, size)
	for _, counts := range batches {
		for link, n := range counts {
			all[link] = n
		}
	}
	c.onStored(ctx, all)
}

// uncountedSQL selects the clicks of the batches that meet a condition. A batch has either rows in `clicks`, or
// counts of its own. Class 0 is agents.Human.
func uncountedSQL(batches string) string {
	return `(
		SELECT tenant_id, link_id, at, (class = 0)::integer AS people, (class <> 0)::integer AS bots FROM clicks
		WHERE batch_id = ANY(ARRAY(SELECT id FROM uncounted_batches WHERE ` + batches + `))
			AND at >= (SELECT min(earliest) FROM uncounted_batches WHERE ` + batches + `)
		UNION ALL
		SELECT unnest(tenants), unnest(links), unnest(times), unnest(people), unnest(bots)
		FROM uncounted_batches WHERE ` + batches + `
	) uncounted`
}

// Also is a store's own part of a flush. It is given the batches, and the time of their earliest click.
type Also func(ctx context.Context, tx *store.Tx, batches []int64, earliest pgtype.Timestamptz) error

// FlushTotals adds the uncounted batches to the totals, each shard under its own lock. It changes no live figure.
func (c *Counter) FlushTotals(ctx context.Context, also Also) error {
	shards, err := store.Column[int](ctx, c.db, `SELECT DISTINCT shard FROM uncounted_batches`)
	if err != nil {
		return err
	}
	var all errgroup.Group
	all.SetLimit(flushesAtOnce)
	for _, shard := range shards {
		all.Go(func() (err error) {
			for more := true; more && err == nil; {
				err = c.locked(ctx, shard, shard, func(tx *store.Tx) (err error) {
					more, err = c.count(ctx, tx, shard, also)
					return err
				})
			}
			return err
		})
	}
	return all.Wait()
}

// count takes a shard's oldest batches, with one write of the totals per link. It reports whether it left any.
func (c *Counter) count(ctx context.Context, tx *store.Tx, shard int, also Also) (more bool, err error) {
	var batches uncounted
	var earliest pgtype.Timestamptz
	err = tx.QueryRow(ctx, `
		SELECT array_agg(id), array_agg(token), min(earliest),
			count(*) < (SELECT count(*) FROM uncounted_batches WHERE shard = $1)
		FROM (
			SELECT id, token, earliest, sum(size) OVER (ORDER BY id) - size AS before FROM uncounted_batches
			WHERE shard = $1 ORDER BY id LIMIT $2
		) oldest WHERE before < $3`, shard, flushBatches, flushClicks).
		Scan(&batches.ids, &batches.tokens, &earliest, &more)
	if err != nil || len(batches.ids) == 0 {
		return false, err
	}
	if also != nil {
		if err := also(ctx, tx, batches.ids, earliest); err != nil {
			return false, err
		}
	}
	var tenants []uuid.UUID
	err = tx.QueryRow(ctx, `
		WITH sums AS (
			SELECT link_id, tenant_id, sum(people) AS people, sum(bots) AS bots FROM `+uncountedSQL(`id = ANY($1)`)+`
			GROUP BY 1, 2
		), added AS (
			INSERT INTO click_totals AS t (link_id, clicks, bot_clicks, tenant_id)
			SELECT link_id, sum(people), sum(bots), (array_agg(tenant_id))[1] FROM sums GROUP BY 1 ORDER BY 1
			ON CONFLICT (link_id)
			DO UPDATE SET clicks = t.clicks + excluded.clicks, bot_clicks = t.bot_clicks + excluded.bot_clicks
		)
		SELECT array_agg(DISTINCT tenant_id) FROM sums`, batches.ids).Scan(&tenants)
	if err != nil {
		return false, err
	}
	if err := announce(ctx, tx, tenants, batches.ids, c.now()); err != nil {
		return false, err
	}
	tx.AfterCommit(func() { c.hashes.delete(ctx, batches.tokens) })
	return more, tx.Write(ctx, `DELETE FROM uncounted_batches WHERE id = ANY($1)`, batches.ids)
}

// Locked makes work take turns with every other writer of totals.
func (c *Counter) Locked(ctx context.Context, work func(*store.Tx) error) error {
	return c.locked(ctx, 0, Shards-1, work)
}

// LockTotalsSQL waits for the locks of the shards from $1 to $2, in order.
const LockTotalsSQL = `
	SELECT pg_advisory_xact_lock(hashtext('waypost.click_totals')::bigint + shard), ` + PlannerSettings + `
	FROM generate_series($1::integer, $2) shard`

func (c *Counter) locked(ctx context.Context, first, last int, work func(*store.Tx) error) error {
	return c.db.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Write(ctx, LockTotalsSQL, first, last); err != nil {
			return err
		}
		return work(tx)
	})
}

// Recounted sets every total to what is imported or archived, and what a query of link, people and bots selects.
// The transaction comes from Locked.
func Recounted(ctx context.Context, tx *store.Tx, query string, args ...any) error {
	tx.Queue(ctx, `UPDATE click_totals SET clicks = archived_clicks + imported_clicks,
		bot_clicks = archived_bot_clicks`)
	return tx.Write(ctx, `
		INSERT INTO click_totals AS t (link_id, clicks, bot_clicks) `+query+`
		ON CONFLICT (link_id)
		DO UPDATE SET clicks = t.clicks + excluded.clicks, bot_clicks = t.bot_clicks + excluded.bot_clicks`, args...)
}
