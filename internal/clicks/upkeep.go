package clicks

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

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

// Limits are where each form of a click begins.
type Limits struct{ RawFrom, DailyFrom, MonthlyFrom time.Time }

// At returns the limits at a time. Each is a day early, so that the oldest local day is whole in every zone.
func (r Retention) At(now time.Time) Limits {
	today := now.UTC().Truncate(day)
	month := today.AddDate(0, 0, 1-today.Day())
	return Limits{
		RawFrom: today.AddDate(0, 0, -r.RawDays-1), DailyFrom: month.AddDate(0, -r.DailyMonths, -1),
		MonthlyFrom: month.AddDate(-r.MonthlyYears, 0, -1),
	}
}

func everyTenant(ctx context.Context) context.Context { return access.AcrossTenants(ctx) }

func (s *Service) tend(ctx context.Context, work func(Writer, context.Context) error) error {
	ctx = everyTenant(ctx)
	current, err := s.storeFor(ctx, s.db)
	if err != nil {
		return err
	}
	return work(current, ctx)
}

// Flush is Writer's. It also forgets segments that are long finished.
func (s *Service) Flush(ctx context.Context) error {
	if err := s.tend(ctx, Writer.Flush); err != nil {
		return fmt.Errorf("flush click totals: %w", err)
	}
	_, err := s.db.Exec(everyTenant(ctx), `DELETE FROM click_segments WHERE updated_at < $1`,
		s.now().Add(-segmentMemory))
	return err
}

// Merge is Writer's.
func (s *Service) Merge(ctx context.Context) error { return s.tend(ctx, Writer.Merge) }

// Age is Writer's. Postgres always has its turn, since it may still hold what a move has left.
func (s *Service) Age(ctx context.Context) error {
	return s.tend(ctx, func(current Writer, ctx context.Context) error {
		if current == s.postgres {
			return current.Age(ctx)
		}
		return errors.Join(s.postgres.Age(ctx), current.Age(ctx))
	})
}

// Erase deletes a tenant's raw clicks, rollups and totals. It is safe to interrupt and run again.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	return s.tend(ctx, func(current Writer, ctx context.Context) error {
		if err := current.Erase(ctx, tenant); err != nil {
			return fmt.Errorf("erase clicks: %w", err)
		}
		return nil
	})
}

var errMoving = errors.New("clicks are being moved to ClickHouse: let `waypost clicks move` finish first")

// Recount is Writer's, while ingestion and reading go on. It returns how many links have clicks.
func (s *Service) Recount(ctx context.Context) (links int64, err error) {
	if err := errors.Join(s.tend(ctx, Writer.Flush), s.tend(ctx, Writer.Recount), s.Merge(ctx)); err != nil {
		return 0, fmt.Errorf("recount clicks: %w", err)
	}
	return links, s.db.QueryRow(everyTenant(ctx), `
		SELECT count(*) FROM click_totals WHERE clicks + bot_clicks > 0`).Scan(&links)
}

// Reclassify is Writer's, and then recounts.
func (s *Service) Reclassify(ctx context.Context) (changed int64, err error) {
	if place, err := PlaceOf(everyTenant(ctx), s.db); err != nil {
		return 0, err
	} else if place == Moving { // What has been copied would stay as it was.
		return 0, errMoving
	}
	err = s.tend(ctx, func(current Writer, ctx context.Context) (err error) {
		changed, err = current.Reclassify(ctx)
		return err
	})
	if err != nil {
		return changed, fmt.Errorf("reclassify clicks: %w", err)
	}
	_, err = s.Recount(ctx)
	return changed, err
}

// EraseTotals is for Writer.Erase, once nothing of the tenant's is left to count.
func EraseTotals(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	return tx.Write(ctx, `DELETE FROM click_totals WHERE link_id IN (SELECT id FROM links WHERE tenant_id = $1)`,
		tenant)
}
