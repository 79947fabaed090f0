package pgclicks

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
)

// readFiltered has Postgres sum up raw clicks, the two halves of the range at once.
func (s *Store) readFiltered(ctx context.Context, q clicks.Query, shares bool) (*clicks.Reading, error) {
	now := s.now()
	likely := q.Within(now.AddDate(0, 0, -s.retention.RawDays), now)
	middle := likely.From.Add(likely.To.Sub(likely.From) / 2)
	var halves [2]rollup.Summary
	var both errgroup.Group
	for i, half := range []clicks.Query{q.Within(q.From, middle), q.Within(middle, q.To)} {
		both.Go(func() error {
			return s.inSnapshot(ctx, func(now *snapshot) error {
				return sumUp(ctx, now, conditionOf(half.Within(now.rawFrom, q.To)), shares, &halves[i])
			})
		})
	}
	if err := both.Wait(); err != nil {
		return nil, err
	}
	reading := &clicks.Reading{Summary: halves[0]}
	reading.Merge(&halves[1])
	reading.TopLinks, _ = reading.Shares[rollup.Link].Top(clicks.MaxTopLinks)
	return reading, nil
}

// groups are the dimensions that are counted together. Each group costs a hash of every click, so the dimensions
// whose values go together share one.
var groups = []struct {
	columns    string
	dimensions []rollup.Dimension
}{
	{"link_id, utm", []rollup.Dimension{
		rollup.Link, rollup.UTMSource, rollup.UTMMedium, rollup.UTMCampaign, rollup.UTMTerm, rollup.UTMContent,
	}},
	{"city, region, country, language",
		[]rollup.Dimension{rollup.Country, rollup.Region, rollup.City, rollup.Language}},
	{"referrer, variant, scanned", []rollup.Dimension{rollup.Referrer, rollup.Variant, rollup.Entry}},
	{"device, browser, os", []rollup.Dimension{rollup.Device, rollup.Browser, rollup.OS}},
}

// sumSQL selects a row for each slot, each register of the sketch and, with shares, each value of each group.
func sumSQL(where *condition, shares bool) string {
	sets, group, values := "(slot), (register)", "-1", strings.Repeat(", NULL", int(rollup.Dimensions))
	if shares {
		group, values = "CASE", ", "+strings.Join(dimensionSQL[:], ", ")
		for i, g := range groups {
			first, _, _ := strings.Cut(g.columns, ",")
			sets, group = sets+", ("+g.columns+")", fmt.Sprintf("%s WHEN GROUPING(%s) = 0 THEN %d", group, first, i)
		}
		group += " ELSE -1 END"
	}
	return fmt.Sprintf(`
		SELECT slot, register, %s, count(person), count(*), min(at), max(at), min(person) %s
		FROM (
			SELECT *, date_bin('%d seconds', at, 'epoch') AS slot, visitor >> %d AS register,
				CASE WHEN class = 0 THEN visitor END AS person
			FROM clicks WHERE %s
		) c GROUP BY GROUPING SETS (%s)`, group, values, int(rollup.Slot.Seconds()), 64-rollup.RegisterBits, where,
		sets)
}

func sumUp(ctx context.Context, now *snapshot, where *condition, shares bool, sum *rollup.Summary) error {
	// It would sort for a group whose values it expects to be many, which takes several times as long.
	now.Queue(ctx, `SET LOCAL enable_sort = off`)
	rows, _ := now.Query(ctx, sumSQL(where, shares), where.args...)
	var (
		slot             *time.Time
		register, lowest *int64
		group            int
		people, all      int64
		first, last      time.Time
		visitors         []int64
	)
	targets := []any{&slot, &register, &group, &people, &all, &first, &last, &lowest}
	_, err := pgx.ForEachRow(rows, append(targets, make([]any, rollup.Dimensions)...), func() error {
		switch {
		case slot != nil:
			sum.AddSlot(rollup.SlotOf(*slot), people, all-people, first, last)
		case people == 0:
		case register != nil:
			visitors = append(visitors, *lowest)
		default:
			for _, d := range groups[group].dimensions {
				sum.Shares[d].Add(rows.RawValues()[len(targets)+int(d)], people)
			}
		}
		return nil
	})
	if err == nil && sum.Clicks > int64(len(visitors)) && sum.Clicks < rollup.DenseFrom {
		err = now.QueryRow(ctx, `SELECT array_agg(visitor) FROM clicks WHERE class = 0 AND `+where.String(),
			where.args...).Scan(&visitors)
	}
	for _, visitor := range visitors {
		sum.AddVisitor(uint64(visitor))
	}
	return err
}

// CutAt implements clicks.Reader.
func (s *Store) CutAt(ctx context.Context, q clicks.Query) (at *time.Time, err error) {
	return at, s.db.QueryRow(ctx, `
		SELECT CASE WHEN EXISTS (SELECT FROM click_rollups
			WHERE scope = $1 AND last_at >= $2 AND first_at < $3 AND starts_at < raw_from) THEN raw_from END
		FROM (SELECT raw_clicks_from::timestamp AT TIME ZONE 'UTC' AS raw_from FROM installation) i`, q.ID(),
		q.From, q.To).Scan(&at)
}
