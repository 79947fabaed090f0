package pgclicks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/edge/agents"
	"waypost/internal/platform/store"
)

// recountBatches bounds the memory that a day's recount takes.
const recountBatches = 5000

// Recount implements clicks.Writer. It takes the flush's lock one day at a time.
func (s *Store) Recount(ctx context.Context) error {
	days, err := s.partitionDays(ctx)
	for i := 0; i < len(days) && err == nil; i++ {
		err = s.counter.Locked(ctx, func(tx *store.Tx) error { return rollUpAgain(ctx, tx, days[i]) })
	}
	if err != nil {
		return err
	}
	return s.counter.Locked(ctx, func(tx *store.Tx) error {
		if place, err := clicks.PlaceOf(ctx, tx); err != nil || place == clicks.InClickHouse {
			return cmp.Or(err, errors.New("the clicks have been moved meanwhile: run it again"))
		}
		return clicks.Recounted(ctx, tx, `
			SELECT scope, sum(clicks), sum(bot_clicks) FROM click_rollups WHERE kind = 0 GROUP BY scope`)
	})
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
		err = rollUp(ctx, tx,
			`at >= $1 AND at < $2 AND batch_id >= $3 AND batch_id < $4
				AND batch_id NOT IN (SELECT id FROM uncounted_batches)`,
			from, to, first, first+recountBatches)
	}
	return err
}

// Reclassify implements clicks.Writer.
func (s *Store) Reclassify(ctx context.Context) (changed int64, err error) {
	days, err := s.partitionDays(ctx)
	for i := 0; i < len(days) && err == nil; i++ {
		var n int64
		n, err = s.reclassifyDay(ctx, partitionOf(days[i]))
		changed += n
	}
	return changed, err
}

// reclassifyDay writes to the partition itself, since `clicks` refuses every change.
func (s *Store) reclassifyDay(ctx context.Context, partition string) (int64, error) {
	byAgent := fmt.Sprintf(`class NOT IN (%d, %d)`, agents.Head, agents.Prefetch)
	rows, err := s.db.Query(ctx, `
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
	done, err := s.db.Exec(ctx, `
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

// DayCounts implements clicks.Reader.
func (s *Store) DayCounts(ctx context.Context, utcDay time.Time) (stored, shown int64, err error) {
	return stored, shown, s.db.QueryRow(ctx, `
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
