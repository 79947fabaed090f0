package pgclicks

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/calendar"
	"waypost/internal/platform/store"
)

// The kinds and levels of a rollup. The values are stored.
const (
	ofLink, ofDomain, ofTenant          int16 = 0, 1, 2
	ofOneFlush, ofMergedDay, ofOneMonth int16 = 0, 1, 2
)

// period names the rollups that can be merged into one. See clicks.PeriodOf.
type period struct {
	scope, tenant uuid.UUID
	kind          int16
	startsAt      int64 // Unix seconds
}

var rollupColumns = []string{
	"scope", "tenant_id", "kind", "starts_at", "level", "first_at", "last_at", "clicks", "bot_clicks", "slots",
	"visitors", "shares",
}

func (p period) row(level int16, summary *rollup.Summary) []any {
	r := summary.Store()
	return []any{
		[16]byte(p.scope), [16]byte(p.tenant), p.kind, time.Unix(p.startsAt, 0), level,
		r.First, r.Last, r.Clicks, r.BotClicks, r.Slots, r.Visitors, r.Shares,
	}
}

func storedTargets(r *rollup.Stored) []any {
	return []any{&r.First, &r.Last, &r.Clicks, &r.BotClicks, &r.Slots, &r.Visitors, &r.Shares}
}

func insertRollups(ctx context.Context, tx *store.Tx, rows [][]any) error {
	err := tx.CopyFrom(ctx, "click_rollups", rollupColumns, pgx.CopyFromRows(rows))
	return err
}

// home is where a link's clicks are also counted.
type home struct {
	tenant, domain uuid.UUID
	zone           *time.Location
}

func homesOf(ctx context.Context, tx *store.Tx, condition string, args []any) (map[uuid.UUID]home, error) {
	rows, err := tx.Query(ctx, `
		SELECT c.link_id, c.tenant_id, coalesce(l.hostname, ''), coalesce(t.time_zone, '')
		FROM (SELECT DISTINCT link_id, tenant_id FROM clicks WHERE `+condition+`) c
			LEFT JOIN links l ON l.id = c.link_id LEFT JOIN tenants t ON t.id = c.tenant_id`, args...)
	if err != nil {
		return nil, err
	}
	homes := map[uuid.UUID]home{}
	var link, tenant [16]byte
	var hostname, zoneName string
	_, err = pgx.ForEachRow(rows, []any{&link, &tenant, &hostname, &zoneName}, func() error {
		zone, _ := calendar.Zone(zoneName)
		homes[link] = home{tenant: tenant, domain: clicks.DomainID(tenant, hostname), zone: zone}
		return nil
	})
	return homes, err
}

// roller turns clicks, given link by link, into rows. It holds one link's summaries at a time.
type roller struct {
	homes   map[uuid.UUID]home
	link    uuid.UUID
	home    home
	own     map[int64]*rollup.Summary
	spare   []*rollup.Summary
	domains map[period]*rollup.Summary
	starts  map[zoneSlot]int64

	rows [][]any
}

type zoneSlot struct {
	zone *time.Location
	slot int64
}

// rollUp only adds rows, so that its cost does not depend on what the day has seen so far. Merge joins them up.
func rollUp(ctx context.Context, tx *store.Tx, condition string, args ...any) error {
	homes, err := homesOf(ctx, tx, condition, args)
	if err != nil {
		return err
	}
	r := &roller{
		homes: homes, own: map[int64]*rollup.Summary{}, domains: map[period]*rollup.Summary{},
		starts: map[zoneSlot]int64{},
	}
	if len(homes) > 1 {
		condition += ` ORDER BY link_id`
	}
	if err := eachClick(ctx, tx, condition, args, r.add); err != nil {
		return err
	}
	r.endLink()
	tenants := map[period]*rollup.Summary{}
	for s, summary := range r.domains {
		r.rows = append(r.rows, s.row(ofOneFlush, summary))
		summaryIn(tenants, period{s.tenant, s.tenant, ofTenant, s.startsAt}).Merge(summary)
	}
	for s, summary := range tenants {
		r.rows = append(r.rows, s.row(ofOneFlush, summary))
	}
	return insertRollups(ctx, tx, r.rows)
}

func (r *roller) add(click *rollup.Click) {
	if link := uuid.UUID(click.Values[rollup.Link]); link != r.link || len(r.own) == 0 {
		r.endLink()
		r.link, r.home = link, r.homes[link]
	}
	start := r.periodStart(click.At)
	if last := len(r.spare) - 1; r.own[start] == nil && last >= 0 {
		r.own[start], r.spare = r.spare[last], r.spare[:last]
	}
	summaryIn(r.own, start).Add(click, rollup.Link+1)
	summaryIn(r.domains, period{r.home.domain, r.home.tenant, ofDomain, start}).Add(click, rollup.Link)
}

func (r *roller) periodStart(at time.Time) int64 {
	key := zoneSlot{r.home.zone, rollup.SlotOf(at)}
	start, known := r.starts[key]
	if !known {
		start = clicks.PeriodOf(at, key.zone).Unix()
		r.starts[key] = start
	}
	return start
}

func (r *roller) endLink() {
	if len(r.own) == 0 {
		return
	}
	for start, summary := range r.own {
		r.rows = append(r.rows, period{r.link, r.home.tenant, ofLink, start}.row(ofOneFlush, summary))
		summary.Reset()
		r.spare = append(r.spare, summary)
	}
	clear(r.own)
}

func summaryIn[K comparable](summaries map[K]*rollup.Summary, key K) *rollup.Summary {
	summary := summaries[key]
	if summary == nil {
		summary = &rollup.Summary{}
		summaries[key] = summary
	}
	return summary
}
