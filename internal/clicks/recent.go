package clicks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
)

// Slots returns each link's clicks by people since a time, by rollup.Slot. Some may be from before it.
func (s *Service) Slots(
	ctx context.Context, links []uuid.UUID, since time.Time,
) (map[uuid.UUID]*rollup.Summary, error) {
	byLink := map[uuid.UUID]*rollup.Summary{}
	return byLink, s.inSnapshot(ctx, func(now *snapshot) error {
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
}

// Recent is one stored click.
type Recent struct {
	At     time.Time
	Values [rollup.Dimensions]string
}

// Recent returns the latest clicks by people to have been stored, newest first.
func (s *Service) Recent(ctx context.Context, q Query, first int) (recent []Recent, err error) {
	ctx = access.InTenant(ctx, q.Tenant)
	order := `batch_id DESC, at DESC` // Each is the order of the scope's index.
	if q.Link != uuid.Nil {
		order = `at DESC`
	}
	q = q.closed()
	err = s.inSnapshot(ctx, func(now *snapshot) error {
		// Most scopes have enough in their last two days, and planning for all of the partitions takes longer than
		// reading those.
		split := slices.MinFunc([]time.Time{q.To, s.now()}, time.Time.Compare).Add(-day).Truncate(day)
		for _, part := range []Query{q.within(split, q.To), q.within(q.From, split)} {
			where := part.condition()
			if len(recent) >= first || !part.From.Before(part.To) {
				continue
			}
			err := eachClick(ctx, now.Tx, fmt.Sprintf(`%s AND class = 0 ORDER BY %s LIMIT %d`, where, order,
				first-len(recent)), where.args, func(click *rollup.Click) {
				one := Recent{At: click.At}
				for d, value := range click.Values {
					one.Values[d] = string(value)
				}
				recent = append(recent, one)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	slices.SortStableFunc(recent, func(a, b Recent) int { return b.At.Compare(a.At) })
	return recent, err
}
