package chclicks

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

const (
	dayParam = `{day:Date}`
	daySQL   = `toDate(period)`
	monthSQL = `toStartOfMonth(period)`
)

func onDay(utcDay time.Time) params { return params{"day": utcDay.UTC().Format(time.DateOnly)} }

// partitions lists those of a table that have rows which meet a condition, each by its first day.
func (d *Database) partitions(ctx context.Context, table, partition, condition string, p params) ([]time.Time, error) {
	return column(ctx, d, `SELECT DISTINCT toDateTime(`+partition+`, 'UTC') AS start FROM @`+table+` WHERE `+condition+
		` ORDER BY start`, p, (*row).Seconds)
}

var daysOfClicks = asDays(anyTallies(allKeys, talliedBy, daySQL+` = `+dayParam))

func (d *Database) rebuildDay(ctx context.Context, utcDay time.Time) error {
	return d.replace(ctx, "days", utcDay, daysOfClicks)
}

func (d *Database) rebuildMonth(ctx context.Context, month time.Time) error {
	return d.replace(ctx, "months", month, asMonths(`@days WHERE `+monthSQL+` = `+dayParam))
}

// rebuild makes again the days and the months that have tallies which meet a condition.
func (d *Database) rebuild(ctx context.Context, condition string, p params) error {
	days, err := d.partitions(ctx, "days", daySQL, condition, p)
	for i := 0; i < len(days) && err == nil; i++ {
		err = d.rebuildDay(ctx, days[i])
	}
	if err != nil {
		return err
	}
	months, err := d.partitions(ctx, "months", monthSQL, condition, p)
	for i := 0; i < len(months) && err == nil; i++ {
		err = d.rebuildMonth(ctx, months[i])
	}
	return err
}

// Recount implements clicks.Writer. Loads wait for one day or month at a time.
func (s *Store) Recount(ctx context.Context) error {
	st, err := s.state(ctx, s.db)
	if err != nil {
		return err
	}
	for _, step := range []struct {
		partition string
		rebuild   func(context.Context, time.Time) error
	}{{daySQL, s.rebuildDay}, {monthSQL, s.rebuildMonth}} {
		starts, err := s.partitions(ctx, "clicks", step.partition, daySQL+` >= `+dayParam, onDay(st.rawFrom))
		for i := 0; i < len(starts) && err == nil; i++ {
			err = s.settled(ctx, func(*store.Tx, *state) error { return step.rebuild(ctx, starts[i]) })
		}
		if err != nil {
			return err
		}
	}
	return s.settled(ctx, func(_ *store.Tx, st *state) error {
		counts, err := s.LinkCounts(ctx, st.archivedBefore, farFuture)
		if err != nil {
			return err
		}
		if err := s.counter.FlushTotals(ctx, nil); err != nil {
			return err
		}
		return s.counter.Locked(ctx, func(tx *store.Tx) error {
			return clicks.Recounted(ctx, tx, `SELECT * FROM `+countsTable, countsArgs(counts)...)
		})
	})
}

// LinkCounts returns each link's clicks in the months that begin in a range.
func (d *Database) LinkCounts(ctx context.Context, from, to time.Time) (map[uuid.UUID]clicks.Counts, error) {
	counts := map[uuid.UUID]clicks.Counts{}
	return counts, d.query(ctx, statement{SQL: `
		SELECT link, sum(` + peopleSQL + `), sum(` + robotsSQL + `) FROM @clicks
		WHERE month >= {from:UInt32} AND month < {to:UInt32} GROUP BY link
		UNION ALL
		SELECT scope, sum(clicks), sum(bots) FROM @history
		WHERE kind = 0 AND starts_at >= {from:UInt32} AND starts_at < {to:UInt32} GROUP BY scope`,
		Params: params{"from": from.Unix(), "to": to.Unix()},
	}, func(r *row) {
		link := r.UUID()
		counts[link] = counts[link].Plus(clicks.Counts{Clicks: r.Int(), BotClicks: r.Int()})
	})
}

// countsTable is what countsArgs holds, in Postgres.
const countsTable = `unnest($1::uuid[], $2::bigint[], $3::bigint[]) c (link_id, people, bots)`

func countsArgs(counts map[uuid.UUID]clicks.Counts) []any {
	links := slices.Collect(maps.Keys(counts))
	people, bots := make([]int64, len(links)), make([]int64, len(links))
	for i, link := range links {
		people[i], bots[i] = counts[link].Clicks, counts[link].BotClicks
	}
	return []any{links, people, bots}
}

// DayCounts implements clicks.Reader.
func (s *Store) DayCounts(ctx context.Context, utcDay time.Time) (stored, shown int64, err error) {
	tallied := func(table string) string {
		return fmt.Sprintf(`(SELECT sum(clicks + bots) FROM @%s WHERE ascii(key) = %d AND %s = %s)`, table, slotKey,
			daySQL, dayParam)
	}
	var erased, inDays, inMonths int64
	err = s.query(ctx, statement{
		SQL: `SELECT sum(` + peopleSQL + ` + ` + robotsSQL + `), assumeNotNull(` + tallied("days") +
			`), assumeNotNull(` +
			tallied("months") + `) FROM @clicks WHERE ` + daySQL + ` = ` + dayParam,
		Params: onDay(utcDay),
	}, func(r *row) { stored, inDays, inMonths = r.Int(), r.Int(), r.Int() })
	if err != nil {
		return 0, 0, err
	}
	if shown = inDays; max(inMonths-stored, stored-inMonths) > max(inDays-stored, stored-inDays) {
		shown = inMonths
	}
	err = s.db.QueryRow(ctx, `SELECT coalesce((SELECT clicks FROM erased_clicks WHERE day = $1), 0)`,
		utcDay).Scan(&erased)
	return stored + erased, shown + erased, err
}
