package clicks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Retention is how long each form of a click is kept.
type Retention struct {
	RawDays      int `env:"RAW_CLICK_DAYS" envDefault:"90"`
	DailyMonths  int `env:"DAILY_ROLLUP_MONTHS" envDefault:"25"`
	MonthlyYears int `env:"MONTHLY_ROLLUP_YEARS" envDefault:"5"`
}

// Check refuses a coarser form that would go before a finer one.
func (r Retention) Check() error {
	switch {
	case r.RawDays < 7 || r.RawDays > 3650:
		return errors.New("WAYPOST_RAW_CLICK_DAYS must be between 7 and 3650")
	case r.DailyMonths > 1200 || r.DailyMonths*28 < r.RawDays:
		return errors.New("WAYPOST_DAILY_ROLLUP_MONTHS must cover WAYPOST_RAW_CLICK_DAYS, and be at most 1200")
	case r.MonthlyYears > 100 || r.MonthlyYears*12 < r.DailyMonths:
		return errors.New("WAYPOST_MONTHLY_ROLLUP_YEARS must cover WAYPOST_DAILY_ROLLUP_MONTHS, and be at most 100")
	}
	return nil
}

// Age erases the clicks of deleted tenants, drops old raw clicks, joins old days into months, and deletes old months.
// No other tenant's totals change.
func (s *Service) Age(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	return errors.Join(s.eraseDeleted(ctx), s.coarsen(ctx))
}

func (s *Service) coarsen(ctx context.Context) error {
	var rawFrom time.Time
	err := s.store.QueryRow(ctx, `SELECT raw_clicks_from FROM installation`).Scan(&rawFrom)
	if err != nil {
		return err
	}
	// Queries stop relying on a day one run before it goes, so none is cut short.
	dropped := s.dropPartitions(ctx, rawFrom)
	today := s.now().UTC().Truncate(day)
	err = s.withTotalsLocked(ctx, func(tx *store.Tx) error {
		// A day more, so that the whole of the oldest local day is there in every zone.
		_, err := tx.Exec(ctx, `
			UPDATE installation SET raw_clicks_from = $1
			WHERE raw_clicks_from < $1`, today.AddDate(0, 0, -s.retention.RawDays-1))
		return err
	})
	if err != nil {
		return errors.Join(dropped, err)
	}
	month := today.AddDate(0, 0, 1-today.Day())
	return errors.Join(dropped, s.mergeIntoMonths(ctx, month.AddDate(0, -s.retention.DailyMonths, -1)),
		s.archive(ctx, month.AddDate(-s.retention.MonthlyYears, 0, -1)))
}

// partitionDays lists the UTC days that have raw clicks, oldest first.
func (s *Service) partitionDays(ctx context.Context) (days []time.Time, err error) {
	return days, s.store.QueryRow(ctx, `
		SELECT array_agg(to_date(right(c.relname, 8), 'YYYYMMDD') ORDER BY c.relname)
		FROM pg_inherits i JOIN pg_class c ON c.oid = i.inhrelid WHERE i.inhparent = 'clicks'::regclass`).Scan(&days)
}

func partitionOf(utcDay time.Time) string { return "clicks_" + utcDay.Format("20060102") }

func (s *Service) dropPartitions(ctx context.Context, before time.Time) error {
	days, err := s.partitionDays(ctx)
	for _, old := range days {
		if err != nil || !old.Before(before) {
			break
		}
		err = s.withTotalsLocked(ctx, func(tx *store.Tx) error {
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

func (s *Service) archive(ctx context.Context, before time.Time) error {
	return s.withTotalsLocked(ctx, func(tx *store.Tx) error {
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
