package pgclicks

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/store"
)

// HandOver implements clicks.Writer. It takes the flush's lock one day at a time.
func (s *Store) HandOver(ctx context.Context, h clicks.Handover) error {
	days, err := s.partitionDays(ctx)
	for i := 0; i < len(days) && err == nil; i++ {
		_, err = s.db.Exec(ctx, `UPDATE `+partitionOf(days[i])+` SET tenant_id = $2 WHERE tenant_id = $1
			AND link_id = ANY($3)`,
			h.From, h.To, h.Links)
	}
	if err != nil {
		return err
	}
	// Days that may have been joined into months go in one stretch, since their rows need not begin on the same day.
	stretches, err := store.Rows[struct{ From, To time.Time }](ctx, s.db, `
		SELECT DISTINCT CASE WHEN day < $3 THEN 'epoch' ELSE day END, greatest(day + interval '24 hours', $3)
		FROM click_rollups, date_trunc('day', starts_at, 'UTC') day WHERE tenant_id = $1 AND scope = ANY($2)`,
		h.From, h.Links, s.retention.At(s.now()).DailyFrom)
	for i := 0; i < len(stretches) && err == nil; i++ {
		err = s.counter.Locked(ctx, func(tx *store.Tx) error {
			return handOverRollups(ctx, tx, h, stretches[i].From, stretches[i].To)
		})
	}
	return err
}

// handOverRollups makes the wider ones again, since nothing can be taken out of a sketch of visitors.
func handOverRollups(ctx context.Context, tx *store.Tx, h clicks.Handover, from, to time.Time) error {
	const ofBoth = `r.tenant_id IN ($1, $2) AND (level = 2) IN (false, true) AND starts_at >= $3 AND starts_at < $4`
	tx.Queue(ctx, `UPDATE click_rollups r SET tenant_id = $2 WHERE scope = ANY($5) AND `+ofBoth, h.From, h.To, from,
		to, h.Links)
	tx.Queue(ctx, `DELETE FROM click_rollups r WHERE kind <> 0 AND `+ofBoth, h.From, h.To, from, to)
	rows, _ := tx.Query(ctx, `
		SELECT scope, r.tenant_id, coalesce(hostname, ''), starts_at, level = 2, first_at, last_at, clicks, bot_clicks,
			slots, visitors, shares
		FROM (SELECT * FROM click_rollups r WHERE `+ofBoth+`) r LEFT JOIN (SELECT id, hostname
			FROM links) l ON l.id = scope`,
		h.From, h.To, from, to)
	var (
		link     uuid.UUID
		p        clicks.WiderPeriod
		hostname string
		startsAt time.Time
		stored   rollup.Stored
		wider    = clicks.Wider{}
	)
	_, err := pgx.ForEachRow(rows, append([]any{&link, &p.Tenant, &hostname, &startsAt, &p.OfMonth},
		storedTargets(&stored)...), func() error {
		p.Scope, p.StartsAt = clicks.DomainID(p.Tenant, hostname), startsAt.Unix()
		return wider.Add(link, p, &stored)
	})
	if err != nil {
		return err
	}
	var made [][]any
	for p, summary := range wider {
		level := map[bool]int16{true: ofOneMonth, false: ofMergedDay}[p.OfMonth]
		made = append(made, period{p.Scope, p.Tenant, p.Kind, p.StartsAt}.row(level, summary))
	}
	return insertRollups(ctx, tx, made)
}
