package clicks

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgtype"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// These bound one transaction, so that a long backlog is worked off in steps that each last.
const (
	flushBatches = 2000
	flushClicks  = 1_000_000
)

// Flush adds the uncounted batches to the totals and the rollups, and forgets segments that are long finished.
// It changes no live figure.
func (s *Service) Flush(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	for more := true; more; {
		var batches uncounted
		err := s.withTotalsLocked(ctx, func(tx *store.Tx) (err error) {
			more, err = batches.count(ctx, tx, s.now())
			return err
		})
		if err != nil {
			return fmt.Errorf("flush click totals: %w", err)
		}
		s.hashes.delete(ctx, batches.tokens)
	}
	if _, err := s.store.Exec(ctx, `DELETE FROM click_segments WHERE updated_at < $1`,
		s.now().Add(-segmentMemory)); err != nil {
		return fmt.Errorf("forget old click segments: %w", err)
	}
	return nil
}

// count takes the oldest batches and counts their rows, with one write of the totals per link. It reports whether it
// left any.
func (b *uncounted) count(ctx context.Context, tx *store.Tx, now time.Time) (more bool, err error) {
	var earliest pgtype.Timestamptz
	err = tx.QueryRow(ctx, `
		WITH oldest AS (SELECT id, sum(size) OVER (ORDER BY id) - size AS before FROM uncounted_batches
			ORDER BY id LIMIT $1),
			taken AS (DELETE FROM uncounted_batches WHERE id IN (SELECT id FROM oldest WHERE before < $2) RETURNING *)
		SELECT array_agg(id), array_agg(token), min(earliest), count(*) < (SELECT count(*) FROM uncounted_batches)
		FROM taken`,
		flushBatches, flushClicks).Scan(&b.ids, &b.tokens, &earliest, &more)
	if err != nil || len(b.ids) == 0 {
		return false, err
	}
	added, err := rollUp(ctx, tx, `batch_id = ANY($1) AND at >= $2`, b.ids, earliest)
	if err != nil {
		return false, err
	}
	_, err = tx.Exec(ctx,
		`INSERT INTO click_totals AS t (link_id, clicks, bot_clicks) SELECT *
			FROM unnest($1::uuid[], $2::bigint[], $3::bigint[])
		ON CONFLICT (link_id)
		DO UPDATE SET clicks = t.clicks + excluded.clicks, bot_clicks = t.bot_clicks + excluded.bot_clicks`,
		added.links, added.clicks, added.botClicks)
	if err != nil {
		return false, err
	}
	return more, announce(ctx, tx, added, b.ids, earliest.Time, now)
}

// withTotalsLocked makes all writers of totals and rollups take turns.
func (s *Service) withTotalsLocked(ctx context.Context, work func(*store.Tx) error) error {
	return s.store.InTx(ctx, func(tx *store.Tx) error {
		if _, err := tx.Exec(ctx, `
			SELECT pg_advisory_xact_lock(hashtext('waypost.click_totals')), `+plannerSettings); err != nil {
			return err
		}
		return work(tx)
	})
}
