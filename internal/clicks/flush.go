package clicks

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
)

// flushBatches bounds one transaction, so that a long backlog is worked off in steps that each last.
const flushBatches = 1000

// Flush adds the uncounted batches to the totals, and forgets segments that are long finished.
// It changes no live figure.
func (s *Service) Flush(ctx context.Context) error {
	for more := true; more; {
		var batches uncounted
		if err := s.withTotalsLocked(ctx, func(tx pgx.Tx) error { return batches.count(ctx, tx) }); err != nil {
			return fmt.Errorf("flush click totals: %w", err)
		}
		s.hashes.delete(ctx, batches.tokens)
		more = len(batches.ids) == flushBatches
	}
	if _, err := s.pool.Exec(ctx, `DELETE FROM click_segments WHERE updated_at < $1`, s.now().Add(-segmentMemory)); err != nil {
		return fmt.Errorf("forget old click segments: %w", err)
	}
	return nil
}

// count takes the oldest batches and adds their rows to the totals, with one write per link.
func (b *uncounted) count(ctx context.Context, tx pgx.Tx) error {
	err := tx.QueryRow(ctx, `WITH taken AS (
			DELETE FROM uncounted_batches WHERE id IN (SELECT id FROM uncounted_batches ORDER BY id LIMIT $1) RETURNING id, token
		) SELECT array_agg(id), array_agg(token) FROM taken`, flushBatches).Scan(&b.ids, &b.tokens)
	if err != nil || len(b.ids) == 0 {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO click_totals AS t (link_id, clicks, bot_clicks)
		SELECT link_id, `+countsSQL+` FROM clicks WHERE batch_id = ANY($1) GROUP BY link_id
		ON CONFLICT (link_id) DO UPDATE SET clicks = t.clicks + excluded.clicks, bot_clicks = t.bot_clicks + excluded.bot_clicks`, b.ids)
	return err
}

// Recount rebuilds the totals from the stored clicks, while ingestion and reading go on.
// It returns how many links have clicks.
func (s *Service) Recount(ctx context.Context) (links int64, err error) {
	err = s.withTotalsLocked(ctx, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `DELETE FROM click_totals`); err != nil {
			return err
		}
		// One snapshot: the batches that it sees are exactly those whose rows it counts.
		tag, err := tx.Exec(ctx, `WITH taken AS (DELETE FROM uncounted_batches)
			INSERT INTO click_totals (link_id, clicks, bot_clicks) SELECT link_id, `+countsSQL+` FROM clicks GROUP BY link_id`)
		links = tag.RowsAffected()
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("recount clicks: %w", err)
	}
	return links, nil
}

func (s *Service) withTotalsLocked(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, `SELECT pg_advisory_xact_lock(hashtext('waypost.click_totals'))`); err != nil {
			return err
		}
		return work(tx)
	})
}
