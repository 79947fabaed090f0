package pgclicks

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

// A page is whole batches.
const pageClicks = 10_000

// List implements clicks.Reader.
func (s *Store) List(ctx context.Context, q clicks.Query, part clicks.Listing) (found []clicks.Row, err error) {
	err = s.inSnapshot(ctx, func(now *snapshot) error {
		q = q.Within(now.rawFrom, q.To)
		list := func(q clicks.Query, order string) error {
			where := conditionOf(q)
			if part.PeopleOnly {
				where.and(`class = 0`)
			}
			if part.Order == clicks.InPages {
				where.and(`batch_id > %s`, part.After)
			}
			found, err = appendRows(ctx, now.Tx, found, where.String()+` ORDER BY `+order, where.args...)
			return err
		}
		switch part.Order {
		case clicks.InPages:
			return list(q, fmt.Sprintf(`batch_id FETCH FIRST %d ROWS WITH TIES`, pageClicks))
		case clicks.NewestFirst:
			return list(q, fmt.Sprintf(`at DESC, ctid OFFSET %d LIMIT %d`, part.Offset, part.Limit))
		}
		order := `batch_id DESC, at DESC` // Each is the order of the scope's index.
		if q.Link != uuid.Nil {
			order = `at DESC`
		}
		// Most scopes have enough in their last two days, and planning for all of the partitions takes longer than
		// reading those.
		split := slices.MinFunc([]time.Time{q.To, s.now()}, time.Time.Compare).Add(-day).Truncate(day)
		for _, stretch := range []clicks.Query{q.Within(split, q.To), q.Within(q.From, split)} {
			if err == nil && len(found) < part.Limit && stretch.From.Before(stretch.To) {
				err = list(stretch, fmt.Sprintf(`%s LIMIT %d`, order, part.Limit-len(found)))
			}
		}
		return err
	})
	if part.Order == clicks.InPages {
		slices.SortStableFunc(found, func(a, b clicks.Row) int {
			order := cmp.Or(cmp.Compare(a.Cursor, b.Cursor), a.At.Compare(b.At))
			if order != 0 || a.Scanned == b.Scanned {
				return order
			} else if a.Scanned { // Of one instant, scans come last.
				return 1
			}
			return -1
		})
	}
	return found, err
}

// Batches returns the raw clicks of all tenants in the next few batches after one, up to another.
func Batches(ctx context.Context, tx *store.Tx, after, until int64, rawFrom time.Time) ([]clicks.Row, error) {
	tx.Queue(ctx, `SELECT `+clicks.PlannerSettings)
	return appendRows(ctx, tx, nil, fmt.Sprintf(`
		batch_id > $1 AND batch_id <= $2 AND at >= $3 ORDER BY batch_id FETCH FIRST %d ROWS WITH TIES`, 10*pageClicks),
		after, until, rawFrom)
}

func appendRows(
	ctx context.Context, tx *store.Tx, to []clicks.Row, condition string, args ...any,
) ([]clicks.Row, error) {
	rows, _ := tx.Query(ctx, `
		SELECT batch_id, at, visitor, tenant_id, link_id, class, variant, scanned, user_agent, coalesce(country, ''),
			coalesce(region, ''), coalesce(city, ''), coalesce(referrer, ''), coalesce(language, ''),
			coalesce(device, ''), coalesce(browser, ''), coalesce(os, ''), coalesce(utm, ''), coalesce(tiebreak, 0)
		FROM clicks WHERE `+condition, args...)
	var r clicks.Row
	var visitor int64
	var tiebreak int32
	_, err := pgx.ForEachRow(rows, []any{
		&r.Cursor, &r.At, &visitor, (*[16]byte)(&r.Tenant), (*[16]byte)(&r.Link), &r.Class, &r.Variant, &r.Scanned,
		&r.UserAgent, &r.Country, &r.Region, &r.City, &r.Referrer, &r.Language, &r.Device, &r.Browser, &r.OS,
		&r.UTM, &tiebreak,
	}, func() error {
		r.Visitor, r.Tiebreak = uint64(visitor), uint32(tiebreak)
		to = append(to, r)
		return nil
	})
	return to, err
}
