package clicks

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/edge/agents"
	"waypost/internal/platform/store"
)

// recountBatches bounds the memory that a day's recount takes.
const recountBatches = 5000

// Recount rebuilds the rollups of each day that still has its raw clicks, and then the totals from
// all rollups, while ingestion and reading go on. It returns how many links have clicks.
func (s *Service) Recount(ctx context.Context) (links int64, err error) {
	ctx = access.AcrossTenants(ctx)
	if err := s.Flush(ctx); err != nil {
		return 0, err
	}
	days, err := s.partitionDays(ctx)
	for i := 0; i < len(days) && err == nil; i++ {
		err = s.withTotalsLocked(ctx, func(tx *store.Tx) error { return rollUpAgain(ctx, tx, days[i]) })
	}
	if err == nil {
		err = s.withTotalsLocked(ctx, func(tx *store.Tx) error {
			if _, err := tx.Exec(ctx, `
				UPDATE click_totals
				SET clicks = archived_clicks + imported_clicks, bot_clicks = archived_bot_clicks`); err != nil {
				return err
			}
			_, err := tx.Exec(ctx, `
				INSERT INTO click_totals AS t (link_id, clicks, bot_clicks) SELECT scope, sum(clicks), sum(bot_clicks)
				FROM click_rollups WHERE kind = 0 GROUP BY scope
				ON CONFLICT (link_id) DO UPDATE SET clicks = t.clicks + excluded.clicks,
					bot_clicks = t.bot_clicks + excluded.bot_clicks`)
			if err != nil {
				return err
			}
			return tx.QueryRow(ctx, `SELECT count(*) FROM click_totals WHERE clicks + bot_clicks > 0`).Scan(&links)
		})
	}
	if err != nil {
		return 0, fmt.Errorf("recount clicks: %w", err)
	}
	return links, s.Merge(ctx)
}

// rollUpAgain leaves alone a day that has aged out, of which only late arrivals may be left.
func rollUpAgain(ctx context.Context, tx *store.Tx, from time.Time) error {
	to := from.Add(day)
	var whole bool
	var first, last int64
	err := tx.QueryRow(ctx, `
		SELECT (SELECT raw_clicks_from <= $3 FROM installation), coalesce(min(batch_id), 0), coalesce(max(batch_id), -1)
		FROM clicks WHERE at >= $1 AND at < $2`,
		from, to, from).Scan(&whole, &first, &last)
	if err != nil || !whole {
		return err
	}
	_, err = tx.Exec(ctx, `
		DELETE FROM click_rollups WHERE (level = 2) = false AND starts_at >= $1 AND starts_at < $2`, from, to)
	for ; first <= last && err == nil; first += recountBatches {
		_, err = rollUp(ctx, tx,
			`at >= $1 AND at < $2 AND batch_id >= $3 AND batch_id < $4
				AND batch_id NOT IN (SELECT id FROM uncounted_batches)`,
			from, to, first, first+recountBatches)
	}
	return err
}

// Reclassify describes each raw click's user agent as this release would, and recounts. It returns
// how many clicks changed. It is safe to interrupt and run again.
func (s *Service) Reclassify(ctx context.Context) (changed int64, err error) {
	ctx = access.AcrossTenants(ctx)
	days, err := s.partitionDays(ctx)
	for i := 0; i < len(days) && err == nil; i++ {
		var n int64
		n, err = s.reclassifyDay(ctx, partitionOf(days[i]))
		changed += n
	}
	if err != nil {
		return changed, fmt.Errorf("reclassify clicks: %w", err)
	}
	_, err = s.Recount(ctx)
	return changed, err
}

// reclassifyDay writes to the partition itself, since `clicks` refuses every change.
func (s *Service) reclassifyDay(ctx context.Context, partition string) (int64, error) {
	byAgent := fmt.Sprintf(`class NOT IN (%d, %d)`, agents.Head, agents.Prefetch)
	rows, err := s.store.Query(ctx, `
		SELECT DISTINCT user_agent, class, coalesce(device, ''), coalesce(browser, ''), coalesce(os, '')
		FROM `+partition+` WHERE `+byAgent)
	if err != nil {
		return 0, err
	}
	var (
		userAgent                         string
		stored                            agents.Agent
		names, devices, browsers, systems []string
		classes                           []int16
	)
	_, err = pgx.ForEachRow(rows,
		[]any{&userAgent, &stored.Class, &stored.Device, &stored.Browser, &stored.OS}, func() error {
			if now := agents.Describe(userAgent, false, false); now != stored {
				names, classes = append(names, userAgent), append(classes, int16(now.Class))
				devices, browsers, systems = append(devices, now.Device), append(browsers, now.Browser),
					append(systems, now.OS)
			}
			return nil
		})
	if err != nil || len(names) == 0 {
		return 0, err
	}
	done, err := s.store.Exec(ctx, `
		UPDATE `+partition+` c SET class = a.class_now, device = a.device, browser = a.browser, os = a.os
		FROM (
			SELECT DISTINCT name, class AS class_now, nullif(device, '') AS device, nullif(browser, '') AS browser,
				nullif(os, '') AS os
			FROM unnest($1::text[], $2::smallint[], $3::text[], $4::text[], $5::text[]) a (name, class, device,
				browser, os)
		) a
		WHERE c.user_agent = a.name AND `+byAgent+
		` AND (c.class, c.device, c.browser, c.os) IS DISTINCT FROM (a.class_now, a.device, a.browser, a.os)`,
		names, classes, devices, browsers, systems)
	return done.RowsAffected(), err
}

// DayCounts returns a UTC day's clicks of all classes: those stored raw, and those that the figures
// show. Where the links' and the tenants' figures differ, it gives the one that is further out.
// Both include the clicks that have been erased since.
func (s *Service) DayCounts(ctx context.Context, utcDay time.Time) (stored, shown int64, err error) {
	ctx = access.AcrossTenants(ctx)
	return stored, shown, s.store.QueryRow(ctx, `
		WITH raw AS (
			SELECT count(*) AS stored, count(*) FILTER (WHERE batch_id IN (SELECT id
				FROM uncounted_batches)) AS uncounted FROM clicks WHERE at >= $1 AND at < $2
		), rolled AS (
			SELECT coalesce(sum(clicks + bot_clicks), 0)::bigint AS counted FROM generate_series(0, 2) k
			LEFT JOIN click_rollups ON kind = k AND (level = 2) = false AND starts_at >= $1 AND starts_at < $2
			GROUP BY k
		)
		SELECT stored + erased, counted + uncounted + erased
		FROM raw, rolled, coalesce((SELECT clicks FROM erased_clicks WHERE day = $3), 0) erased
		ORDER BY abs(counted + uncounted - stored) DESC LIMIT 1`, utcDay, utcDay.Add(day), utcDay).Scan(&stored, &shown)
}
