package pgclicks

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/store"
)

// mergeChunk bounds one transaction, so that a flush is never kept waiting for long.
const mergeChunk = 2000

// Merge implements clicks.Writer. It joins the rows that flushes have added to each period.
func (s *Store) Merge(ctx context.Context) error {
	for after := uuid.Nil; ; {
		last, err := s.mergeSome(ctx, ofMergedDay, `
			WITH periods AS (
				SELECT DISTINCT scope, starts_at FROM click_rollups WHERE level = 0 AND scope >= $1
				ORDER BY scope, starts_at LIMIT $2
			), gone AS (
				DELETE FROM click_rollups r USING periods
				WHERE (r.scope, r.starts_at) = (periods.scope, periods.starts_at) AND r.level < 2 RETURNING r.*
			)
			SELECT scope, tenant_id, kind, starts_at, first_at, last_at, clicks, bot_clicks, slots, visitors, shares
			FROM gone ORDER BY scope, starts_at`,
			after, mergeChunk)
		if err != nil || last == uuid.Nil {
			return err
		}
		after = last
	}
}

// mergeIntoMonths joins the days before a time into the months of their tenants' zones.
func (s *Store) mergeIntoMonths(ctx context.Context, before time.Time) error {
	for {
		last, err := s.mergeSome(ctx, ofOneMonth, `
			WITH scopes AS (
				SELECT scope FROM click_rollups WHERE (level = 2) = false AND starts_at < $1 LIMIT $2
			), gone AS (
				DELETE FROM click_rollups WHERE scope IN (SELECT scope FROM scopes) AND level < 2 AND starts_at < $1
				RETURNING *
			)
			SELECT scope, tenant_id, kind,
				date_trunc('month', first_at, coalesce((SELECT time_zone FROM tenants WHERE id = tenant_id), 'UTC')),
				first_at, last_at, clicks, bot_clicks, slots, visitors, shares
			FROM gone ORDER BY 1, 4`, before, mergeChunk/10)
		if err != nil || last == uuid.Nil {
			return err
		}
	}
}

// mergeSome runs a statement that deletes rollups and returns them period by period, and inserts one for each period.
// It returns the last scope, or uuid.Nil if there was none.
func (s *Store) mergeSome(ctx context.Context, level int16, take string, args ...any) (last uuid.UUID, err error) {
	err = s.counter.Locked(ctx, func(tx *store.Tx) error {
		rows, err := tx.Query(ctx, take, args...)
		if err != nil {
			return err
		}
		var (
			merged        [][]any
			summary       rollup.Summary
			stored        rollup.Stored
			current, next period
			startsAt      time.Time
		)
		end := func() {
			if !summary.First.IsZero() {
				merged, last = append(merged, current.row(level, &summary)), current.scope
				summary.Reset()
			}
		}
		targets := append([]any{(*[16]byte)(&next.scope), (*[16]byte)(&next.tenant), &next.kind, &startsAt},
			storedTargets(&stored)...)
		_, err = pgx.ForEachRow(rows, targets, func() error {
			if next.startsAt = startsAt.Unix(); next != current {
				end()
				current = next
			}
			if level == ofOneMonth {
				stored.Coarsen()
			}
			return summary.AddStored(&stored)
		})
		if end(); err != nil {
			return err
		}
		return insertRollups(ctx, tx, merged)
	})
	if err != nil {
		return last, fmt.Errorf("merge rollups: %w", err)
	}
	return last, nil
}
