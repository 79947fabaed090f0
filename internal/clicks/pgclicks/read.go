package pgclicks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/platform/store"
)

const longestPeriod = 32 * day

// snapshot is one instant of the database: each click is in a rollup or in an uncounted batch, and never both.
type snapshot struct {
	*store.Tx
	rawFrom   time.Time
	uncounted []int64
	earliest  time.Time // of the uncounted clicks
}

func (s *Store) inSnapshot(ctx context.Context, read func(*snapshot) error) error {
	err := s.db.InSnapshot(ctx, func(tx *store.Tx) error {
		now := &snapshot{Tx: tx}
		err := tx.QueryRow(ctx, `
			SELECT (SELECT raw_clicks_from FROM installation), array_agg(id), greatest(min(earliest), 'epoch'),
				`+clicks.PlannerSettings+` FROM uncounted_batches`).
			Scan(&now.rawFrom, &now.uncounted, &now.earliest, nil, nil, nil, nil)
		if err != nil {
			return err
		}
		return read(now)
	})
	if err != nil {
		return fmt.Errorf("read clicks: %w", err)
	}
	return nil
}

// Read implements clicks.Reader.
func (s *Store) Read(ctx context.Context, q clicks.Query, shares bool) (*clicks.Reading, error) {
	if q.Filtered() {
		return s.readFiltered(ctx, q, shares)
	}
	r := &reader{query: q, from: rollup.Dimensions, rankAllUpTo: s.RankAllUpTo}
	if shares {
		r.from = rollup.Link
	}
	return &r.Reading, s.inSnapshot(ctx, func(now *snapshot) error {
		r.snapshot = now
		periods, err := r.readRaw(ctx)
		if err == nil && len(periods) > 0 {
			err = r.addRollups(ctx, periods)
		}
		if err != nil {
			return err
		}
		r.Merge(&r.raw)
		return r.rankLinks(ctx, periods)
	})
}

type reader struct {
	clicks.Reading
	*snapshot
	query clicks.Query
	// from is the first dimension that is wanted.
	from        rollup.Dimension
	raw         rollup.Summary
	rankAllUpTo int64
}

func (r *reader) addRaw(ctx context.Context, where *condition, exceptDays []time.Time) error {
	return eachClick(ctx, r.Tx, where.String(), where.args, func(click *rollup.Click) {
		if !slices.ContainsFunc(exceptDays, click.At.Truncate(day).Equal) {
			r.raw.Add(click, r.from)
		}
	})
}

// readRaw returns the whole periods, which the rollups have. From the raw clicks it takes only the uncounted, and
// the UTC days in which a bound cuts a period.
func (r *reader) readRaw(ctx context.Context) (periods []time.Time, err error) {
	periods, rawDays, err := r.plan(ctx)
	for i := 0; i < len(rawDays) && err == nil; i++ {
		err = r.addRaw(ctx, conditionOf(r.query.Within(rawDays[i], rawDays[i].Add(day))), nil)
	}
	if err == nil && len(r.uncounted) > 0 {
		err = r.addRaw(ctx,
			conditionOf(r.query.Within(r.earliest, r.query.To)).and(`batch_id = ANY(%s)`, r.uncounted), rawDays)
	}
	return periods, err
}

func (r *reader) plan(ctx context.Context) (periods, rawDays []time.Time, err error) {
	q := r.query
	rows, err := r.Query(ctx, `
		SELECT starts_at, min(first_at), max(last_at) FROM click_rollups
		WHERE scope = ANY($1) AND starts_at > $4 AND starts_at < $3
		GROUP BY starts_at HAVING max(last_at) >= $2 AND min(first_at) < $3`, q.Scopes(), q.From, q.To,
		q.From.Add(-longestPeriod))
	if err != nil {
		return nil, nil, err
	}
	var start, first, last time.Time
	_, err = pgx.ForEachRow(rows, []any{&start, &first, &last}, func() error {
		whole := !first.Before(q.From) && last.Before(q.To)
		if utcDay := start.Truncate(day); !whole && !utcDay.Before(r.rawFrom) {
			if !slices.ContainsFunc(rawDays, utcDay.Equal) {
				rawDays = append(rawDays, utcDay)
			}
		} else if !first.Before(q.From) { // With no raw clicks left, a period goes where its first click does.
			periods = append(periods, start)
		}
		return nil
	})
	return slices.DeleteFunc(periods, func(start time.Time) bool {
		return slices.ContainsFunc(rawDays, start.Truncate(day).Equal)
	}), rawDays, err
}

func (r *reader) addRollups(ctx context.Context, periods []time.Time) error {
	rows, err := r.Query(ctx, `
		SELECT first_at, last_at, clicks, bot_clicks, slots, visitors, CASE WHEN $3 THEN shares END, scope
		FROM click_rollups WHERE scope = ANY($1) AND starts_at = ANY($2)`, r.query.Scopes(), periods,
		r.from == rollup.Link)
	if err != nil {
		return err
	}
	var stored rollup.Stored
	var scope [16]byte
	_, err = pgx.ForEachRow(rows, append(storedTargets(&stored), &scope), func() error {
		if r.query.Among != nil && stored.Clicks > 0 { // A link's rollup does not name it.
			r.Shares[rollup.Link].Add(scope[:], stored.Clicks)
		}
		return r.AddStored(&stored)
	})
	return err
}
