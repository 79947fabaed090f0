package move

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/platform/store"
)

// comparedTenants are the busiest, whose whole dashboards are compared.
const comparedTenants = 20

const remedy = "run `waypost clicks recount`, and then this again"

// compare asks both stores for every link's clicks, every raw day's, and the busiest tenants' dashboards.
func (m *Mover) compare(ctx context.Context) error {
	links, err := m.compareLinks(ctx)
	if err != nil {
		return err
	}
	days, err := m.compareDays(ctx)
	if err != nil {
		return err
	}
	tenants, err := store.Column[uuid.UUID](ctx, m.DB, `
		SELECT scope FROM click_rollups WHERE kind = 2 GROUP BY 1 ORDER BY sum(clicks) DESC LIMIT $1`, comparedTenants)
	for i := 0; i < len(tenants) && err == nil; i++ {
		err = m.compareDashboards(access.InTenant(ctx, tenants[i]), tenants[i])
	}
	if err == nil {
		m.Report("The figures agree: %d links, %d days of raw clicks, and the dashboards of %d workspaces.", links,
			days,
			len(tenants))
	}
	return err
}

func (m *Mover) compareLinks(ctx context.Context) (int, error) {
	moved, err := m.To.LinkCounts(ctx, time.Unix(0, 0), time.Now().AddDate(10, 0, 0))
	if err != nil {
		return 0, err
	}
	here, err := store.Rows[struct {
		Link         uuid.UUID
		People, Bots int64
	}](ctx, m.DB, `SELECT scope, sum(clicks)::bigint, sum(bot_clicks)::bigint FROM click_rollups WHERE kind = 0
		GROUP BY 1`)
	if err != nil {
		return 0, err
	}
	for _, l := range here {
		if there := moved[l.Link]; there != (clicks.Counts{Clicks: l.People, BotClicks: l.Bots}) {
			return 0, fmt.Errorf("%s has %d clicks and %d by bots in Postgres, and %d and %d in ClickHouse: %s",
				ids.Link.Format(l.Link), l.People, l.Bots, there.Clicks, there.BotClicks, remedy)
		}
	}
	if len(moved) != len(here) {
		return 0, fmt.Errorf("%d links have clicks in Postgres, and %d in ClickHouse: %s", len(here), len(moved),
			remedy)
	}
	return len(here), nil
}

func (m *Mover) compareDays(ctx context.Context) (int, error) {
	days, err := store.Rows[struct {
		Start  time.Time
		Clicks int64
	}](ctx, m.DB, `
		SELECT d, (sum(r.clicks + bot_clicks) + coalesce(min(e.clicks), 0))::bigint
		FROM click_rollups r CROSS JOIN date_trunc('day', starts_at, 'UTC') d
			LEFT JOIN erased_clicks e ON e.day = (d AT TIME ZONE 'UTC')::date
		WHERE kind = 2 AND starts_at >= $1 GROUP BY 1`, m.rawFrom)
	if err != nil {
		return 0, err
	}
	for _, d := range days {
		stored, shown, err := m.To.DayCounts(ctx, d.Start.UTC())
		if err != nil {
			return 0, err
		} else if stored != d.Clicks || shown != d.Clicks {
			return 0, fmt.Errorf("%s has %d clicks in Postgres, and in ClickHouse %d stored and %d shown: %s",
				d.Start.UTC().Format(time.DateOnly), d.Clicks, stored, shown, remedy)
		}
	}
	return len(days), nil
}

func (m *Mover) compareDashboards(ctx context.Context, tenant uuid.UUID) error {
	all := clicks.Query{Scope: clicks.Scope{Tenant: tenant}}.Closed()
	here, err := m.From.Read(ctx, all, true)
	if err != nil {
		return err
	}
	there, err := m.To.Read(ctx, all, true)
	if err != nil {
		return err
	}
	if part := Difference(here, there); part != "" {
		return fmt.Errorf("the dashboard of %s differs in its %s: %s", ids.Tenant.Format(tenant), part, remedy)
	}
	return nil
}

// Difference names a part in which two readings differ, or nothing. It passes over a breakdown that one had to shorten.
func Difference(a, b *clicks.Reading) string {
	switch visitors := a.Visitors() - b.Visitors(); {
	case a.Clicks != b.Clicks || a.BotClicks != b.BotClicks:
		return "clicks"
	case !maps.Equal(a.Slots, b.Slots):
		return "series"
	case max(visitors, -visitors) > a.Visitors()/50:
		return "visitors"
	case !slices.Equal(a.TopLinks, b.TopLinks):
		return "top links"
	}
	for d := rollup.Link + 1; d < rollup.Dimensions; d++ {
		x, _ := a.Shares[d].Top(rollup.MaxValues)
		y, _ := b.Shares[d].Top(rollup.MaxValues)
		if a.Shares[d].Folded+b.Shares[d].Folded == 0 && !slices.Equal(x, y) {
			return rollup.Names[d]
		}
	}
	return ""
}
