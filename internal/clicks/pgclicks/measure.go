package pgclicks

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/store"
)

var metricSQL = map[clicks.Metric]string{
	clicks.Visitors: `count(DISTINCT visitor) FILTER (WHERE class = 0)`,
	clicks.Scans:    `count(*) FILTER (WHERE class = 0 AND scanned)`,
	clicks.Bots:     `count(*) FILTER (WHERE class <> 0)`,
	clicks.People:   `count(*) FILTER (WHERE class = 0)`,
	clicks.Everyone: `count(*)`,
}

// Measure implements clicks.Reader.
func (s *Store) Measure(
	ctx context.Context, q clicks.Query, metric clicks.Metric, starts []time.Time,
) (values []int64, rawFrom time.Time, err error) {
	values = make([]int64, len(starts))
	err = s.inSnapshot(ctx, func(now *snapshot) error {
		where := conditionOf(q.Within(now.rawFrom, q.To))
		steps, err := store.Rows[struct{ Step, Value int64 }](ctx, now.Tx, fmt.Sprintf(`
			SELECT greatest(width_bucket(at, $%d::timestamptz[]), 1), %s FROM clicks WHERE %s GROUP BY 1`,
			len(where.args)+1, metricSQL[metric], where), append(where.args, starts)...)
		for _, step := range steps {
			values[step.Step-1] = step.Value
		}
		rawFrom = now.rawFrom
		return err
	})
	return values, rawFrom, err
}

// Requests implements clicks.Reader.
func (s *Store) Requests(ctx context.Context, links []uuid.UUID, after time.Time) (map[uuid.UUID]int64, error) {
	rows, _ := s.db.Query(ctx, `SELECT link_id, count(*) FROM clicks WHERE link_id = ANY($1) AND at > $2 GROUP BY 1`,
		links, after)
	counts, link, n := map[uuid.UUID]int64{}, uuid.Nil, int64(0)
	_, err := pgx.ForEachRow(rows, []any{&link, &n}, func() error {
		counts[link] = n
		return nil
	})
	return counts, err
}

// Slots implements clicks.Reader.
func (s *Store) Slots(
	ctx context.Context, links []uuid.UUID, since time.Time,
) (map[uuid.UUID]map[int64]int64, error) {
	byLink := map[uuid.UUID]*rollup.Summary{}
	err := s.inSnapshot(ctx, func(now *snapshot) error {
		rows, err := now.Query(ctx, `
			SELECT scope, first_at, slots FROM click_rollups
			WHERE scope = ANY($1) AND starts_at > $2`, links, since.Add(-day))
		if err != nil {
			return err
		}
		var link uuid.UUID
		var stored rollup.Stored
		_, err = pgx.ForEachRow(rows, []any{&link, &stored.First, &stored.Slots}, func() error {
			return summaryIn(byLink, link).AddStored(&stored)
		})
		if err != nil || len(now.uncounted) == 0 {
			return err
		}
		return eachClick(ctx, now.Tx, `link_id = ANY($1) AND batch_id = ANY($2) AND at >= $3`,
			[]any{links, now.uncounted, now.earliest}, func(click *rollup.Click) {
				summaryIn(byLink, uuid.UUID(click.Values[rollup.Link])).Add(click, rollup.Dimensions)
			})
	})
	slots := map[uuid.UUID]map[int64]int64{}
	for link, summary := range byLink {
		slots[link] = summary.Slots
	}
	return slots, err
}
