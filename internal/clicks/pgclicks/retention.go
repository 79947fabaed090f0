package pgclicks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

// Age implements clicks.Writer. It drops old raw clicks, joins old days into months, and deletes old months.
func (s *Store) Age(ctx context.Context) error {
	switch place, err := clicks.PlaceOf(ctx, s.db); {
	case err != nil:
		return err
	case place == clicks.InClickHouse:
		return s.Clear(ctx)
	case place == clicks.Moving: // What is being copied must keep its form.
		return s.EraseDeleted(ctx)
	}
	return errors.Join(s.EraseDeleted(ctx), s.coarsen(ctx))
}

// Clear frees the space of clicks that ClickHouse has taken over.
func (s *Store) Clear(ctx context.Context) error {
	err := s.dropPartitions(ctx, s.now().AddDate(1, 0, 0))
	if err != nil {
		return err
	}
	return s.counter.Locked(ctx, func(tx *store.Tx) error {
		var left bool
		if err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM click_rollups)`).Scan(&left); err != nil || !left {
			return err
		}
		return tx.Write(ctx, `TRUNCATE click_rollups`)
	})
}

func (s *Store) coarsen(ctx context.Context) error {
	var rawFrom time.Time
	err := s.db.QueryRow(ctx, `SELECT raw_clicks_from FROM installation`).Scan(&rawFrom)
	if err != nil {
		return err
	}
	// Queries stop relying on a day one run before it goes, so none is cut short.
	dropped := s.dropPartitions(ctx, rawFrom)
	limits := s.retention.At(s.now())
	err = s.counter.Locked(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, `
			UPDATE installation SET raw_clicks_from = $1
			WHERE raw_clicks_from < $1 AND (SELECT place FROM click_store) = 'postgres'`, limits.RawFrom)
		return err
	})
	if err != nil {
		return errors.Join(dropped, err)
	}
	return errors.Join(dropped, s.mergeIntoMonths(ctx, limits.DailyFrom), s.archive(ctx, limits.MonthlyFrom))
}

// partitionDays lists the UTC days that have raw clicks, oldest first.
func (s *Store) partitionDays(ctx context.Context) (days []time.Time, err error) {
	return days, s.db.QueryRow(ctx, `
		SELECT array_agg(to_date(right(c.relname, 8), 'YYYYMMDD') ORDER BY c.relname)
		FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid WHERE i.inhparent = 'clicks'::regclass`).Scan(&days)
}

func partitionOf(utcDay time.Time) string { return "clicks_" + utcDay.Format("20060102") }

func (s *Store) dropPartitions(ctx context.Context, before time.Time) error {
	days, err := s.partitionDays(ctx)
	for _, old := range days {
		if err != nil || !old.Before(before) {
			break
		}
		err = s.counter.Locked(ctx, func(tx *store.Tx) error {
			// Ingestion queues behind this lock, so it is not waited for long.
			tx.Queue(ctx, `SET LOCAL lock_timeout = '1s'`)
			if err := tx.Write(ctx, `LOCK TABLE ONLY clicks`); err != nil {
				return err
			}
			var uncounted bool
			err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM `+partitionOf(old)+
				` WHERE batch_id IN (SELECT id FROM uncounted_batches))`).Scan(&uncounted)
			if err == nil && !uncounted {
				_, err = tx.Exec(ctx, `DROP TABLE `+partitionOf(old))
			}
			return err
		})
	}
	if err != nil {
		return fmt.Errorf("drop old clicks: %w", err)
	}
	return nil
}

func (s *Store) archive(ctx context.Context, before time.Time) error {
	return s.counter.Locked(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, `
			WITH gone AS (DELETE FROM click_rollups WHERE (level = 2) AND starts_at < $1
				RETURNING scope, kind, clicks, bot_clicks)
			UPDATE click_totals t SET archived_clicks = archived_clicks + g.clicks,
				archived_bot_clicks = archived_bot_clicks + g.bot_clicks
			FROM (SELECT scope, sum(clicks) AS clicks, sum(bot_clicks) AS bot_clicks FROM gone WHERE kind = 0
				GROUP BY scope) g WHERE t.link_id = g.scope`, before)
		return err
	})
}
