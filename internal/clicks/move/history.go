package move

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/platform/store"
)

const insertBytes = 32 << 20

// copyHistory copies each month of the rollups before the raw clicks that ClickHouse does not have as Postgres does.
// So it also takes up a month that was half copied, or that a late click has changed.
func (m *Mover) copyHistory(ctx context.Context) error {
	months, err := store.Rows[struct {
		Start time.Time
		chclicks.Size
	}](ctx, m.DB, `
		SELECT date_trunc('month', starts_at, 'UTC'), count(*), sum(clicks)::bigint, sum(bot_clicks)::bigint
		FROM click_rollups WHERE starts_at < $1 GROUP BY 1 ORDER BY 1`, m.rawFrom)
	if err != nil {
		return err
	}
	copied, err := m.To.HistorySizes(ctx)
	if err != nil {
		return err
	}
	for _, month := range months {
		if copied[month.Start.Unix()] != month.Size {
			if err := m.copyMonth(ctx, month.Start.UTC()); err != nil {
				return err
			}
			m.Report("Copied the older figures of %s.", month.Start.UTC().Format("January 2006"))
		}
		delete(copied, month.Start.Unix())
	}
	for erased := range copied {
		if err := m.To.DropHistory(ctx, time.Unix(erased, 0)); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mover) copyMonth(ctx context.Context, month time.Time) error {
	if err := m.To.DropHistory(ctx, month); err != nil {
		return err
	}
	rows, _ := m.DB.Query(ctx, `
		SELECT r.tenant_id, scope, kind, coalesce(l.hostname, ''), r.starts_at, first_at, last_at, clicks, bot_clicks,
			slots,
			visitors, shares
		FROM click_rollups r LEFT JOIN links l ON l.id = scope
		WHERE r.starts_at >= $1 AND r.starts_at < least($2::timestamptz, $3)`, month, month.AddDate(0, 1, 0), m.rawFrom)
	var (
		r        chclicks.OldRollup
		hostname string
		some     []chclicks.OldRollup
		size     int
	)
	_, err := pgx.ForEachRow(rows, []any{
		&r.Tenant, &r.Scope, &r.Kind, &hostname, &r.StartsAt, &r.First, &r.Last, &r.Clicks, &r.BotClicks, &r.Slots,
		&r.Visitors, &r.Shares,
	}, func() (err error) {
		r.Domain = clicks.DomainID(r.Tenant, hostname)
		if some, size = append(some, r), size+len(r.Slots)+len(r.Visitors)+len(r.Shares); size > insertBytes {
			some, size, err = nil, 0, m.To.AddHistory(ctx, some)
		}
		return err
	})
	if err != nil || len(some) == 0 {
		return err
	}
	return m.To.AddHistory(ctx, some)
}
