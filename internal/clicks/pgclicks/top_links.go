package pgclicks

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
)

// maxContenders is the most links whose rollups are looked up one by one. For more, reading them all is quicker.
const maxContenders = 2000

// linkCounts are parallel.
type linkCounts struct {
	links  [][16]byte
	clicks []int64
}

// PerLink implements clicks.Reader.
func (s *Store) PerLink(ctx context.Context, q clicks.Query) (map[uuid.UUID]int64, error) {
	counts := map[uuid.UUID]int64{}
	return counts, s.inSnapshot(ctx, func(now *snapshot) error {
		where, from := conditionOf(q.Within(now.rawFrom, q.To)).and(`class = 0`), `link_id, count(*) FROM clicks`
		if !q.Filtered() {
			r := &reader{query: q, from: rollup.Link, snapshot: now}
			periods, err := r.readRaw(ctx)
			if err != nil {
				return err
			}
			for share := range r.raw.Shares[rollup.Link].All() {
				counts[uuid.UUID([]byte(share.Value))] = share.Clicks
			}
			where, from = rollupsOfLinks(q, periods), `scope, sum(clicks)::bigint FROM click_rollups`
		}
		rows, _ := now.Query(ctx, `SELECT `+from+` WHERE `+where.String()+` GROUP BY 1`, where.args...)
		var link [16]byte
		var n int64
		_, err := pgx.ForEachRow(rows, []any{&link, &n}, func() error {
			counts[link] += n
			return nil
		})
		return err
	})
}

func rollupsOfLinks(q clicks.Query, periods []time.Time) *condition {
	c := new(condition).and(`tenant_id = %s AND kind = 0 AND starts_at = ANY(%s) AND clicks > 0`, q.Tenant, periods)
	if q.OfLinks() {
		c.and(`scope = ANY(%s)`, q.Scopes())
	} else if q.Hostname != "" {
		c.and(`scope IN (SELECT id FROM links WHERE tenant_id = %s AND hostname = %s)`, q.Tenant, q.Hostname)
	}
	return c
}

// rankLinks ranks by the links' own rollups wherever the wider ones had to drop a link, which may belong in the list.
func (r *reader) rankLinks(ctx context.Context, periods []time.Time) error {
	tally := &r.Shares[rollup.Link]
	leaders, _ := tally.Top(clicks.MaxTopLinks)
	if tally.Folded == 0 {
		r.TopLinks = leaders
		return nil
	}
	var raw linkCounts
	for share := range r.raw.Shares[rollup.Link].All() {
		raw.links, raw.clicks = append(raw.links, [16]byte([]byte(share.Value))), append(raw.clicks, share.Clicks)
	}
	rolled, among := `tenant_id = $1 AND kind = 0 AND starts_at = ANY($2)`, any(r.query.Tenant)
	if r.Clicks > r.rankAllUpTo {
		contenders, err := r.contenders(ctx, leaders, raw)
		if err != nil {
			return err
		}
		if len(contenders) <= maxContenders {
			// The sum keeps Postgres from going down the index again for each period.
			rolled, among = `scope = ANY($1) AND starts_at + interval '0' = ANY($2)`, contenders
		}
	}
	rows, err := r.Query(ctx, `
		SELECT link, sum(clicks)::bigint FROM (
			SELECT scope, clicks FROM click_rollups WHERE `+rolled+`
			UNION ALL SELECT * FROM unnest($3::uuid[], $4::bigint[])
		) counted (link, clicks)
		WHERE clicks > 0 GROUP BY link HAVING $5 = '' OR (SELECT hostname FROM links WHERE id = link) = $5
		ORDER BY 2 DESC, link LIMIT $6`, among, periods, raw.links, raw.clicks, r.query.Hostname, clicks.MaxTopLinks)
	if err != nil {
		return err
	}
	var link [16]byte
	var clicks int64
	_, err = pgx.ForEachRow(rows, []any{&link, &clicks}, func() error {
		r.TopLinks = append(r.TopLinks, rollup.Share{Value: string(link[:]), Clicks: clicks})
		return nil
	})
	return err
}

// contenders returns the links with rollups that could be in the list, or else more than maxContenders of them.
// Each leader has at least the clicks that it shows, and no link has more in a range than it has had in all.
func (r *reader) contenders(ctx context.Context, leaders []rollup.Share, raw linkCounts) (links [][16]byte, err error) {
	// The policy on click_totals would look up every row's link before the cheap test of its size.
	err = r.QueryRow(access.AcrossTenants(ctx), `
		SELECT array_agg(link_id) FROM (
			SELECT link_id FROM (
				SELECT link_id FROM click_totals t
				LEFT JOIN unnest($1::uuid[], $2::bigint[]) raw (link_id, clicks) USING (link_id)
				WHERE t.clicks - t.imported_clicks + coalesce(raw.clicks, 0) >= $3 OFFSET 0
			) large WHERE (SELECT tenant_id FROM click_rollups WHERE scope = link_id LIMIT 1) = $4 LIMIT $5
		) found`, raw.links, raw.clicks, leaders[len(leaders)-1].Clicks, r.query.Tenant, maxContenders+1).Scan(&links)
	return links, err
}
