package analytics

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
)

// Figures are some clicks, and what such clicks brought in the same time.
type Figures struct {
	Clicks int64
	conversions.Results
}

// ConversionRate is nil where there is no click to divide by.
func (f Figures) ConversionRate() *float64 {
	if f.Clicks == 0 {
		return nil
	}
	return new(float64(f.Converted) / float64(f.Clicks))
}

func (f *Figures) add(more Figures) {
	f.Clicks += more.Clicks
	f.Add(more.Results)
}

// Line is the figures of one value of a dimension.
type Line struct {
	Value string
	Figures
}

var errConversionsNotShared = fault.New(fault.Forbidden, "Leads, sales and revenue are not shared on this page.")

func (r *Report) readConversions(ctx context.Context) (*conversions.Reading, error) {
	if r.withoutConversions {
		return nil, errConversionsNotShared
	}
	return r.converted.get(func() (*conversions.Reading, error) {
		return inTurn(ctx, r, func() (*conversions.Reading, error) {
			// Where a filter cuts the clicks short, a rate needs the conversions cut too.
			q := r.query
			cut, err := r.service.Clicks.CutAt(ctx, q)
			if err != nil {
				return nil, err
			} else if cut != nil {
				q = q.Closed().Within(*cut, q.Closed().To)
			}
			return r.service.Conversions.Read(ctx, q, r.WithShares)
		})
	})
}

// Results returns the leads, sales and revenue that happened in the range, and are credited to selected clicks.
func (r *Report) Results(ctx context.Context) (conversions.Results, error) {
	reading, err := r.readConversions(ctx)
	if err != nil {
		return conversions.Results{}, err
	}
	return reading.Total, nil
}

// resultsBy returns those of some values, or with nil of all.
func (r *Report) resultsBy(ctx context.Context, d rollup.Dimension, values []string) (conversions.ByValue, error) {
	reading, err := r.readConversions(ctx)
	if err != nil {
		return nil, err
	}
	return inTurn(ctx, r, func() (conversions.ByValue, error) { return reading.By(ctx, d, values) })
}

// Breakdown returns the values with the most clicks first, and the clicks of the rest. With no limit given, it holds
// every country. With results, values that had only those follow, as far as there is room.
func (r *Report) Breakdown(
	ctx context.Context, by rollup.Dimension, first *int, withResults bool,
) (top []Line, rest int64, err error) {
	size, err := paging.Size(cmp.Or(first, new(paging.MaxSize)))
	if err != nil {
		return nil, 0, err
	}
	return r.lines(ctx, by, size, withResults)
}

func (r *Report) lines(
	ctx context.Context, by rollup.Dimension, size int, withResults bool,
) (top []Line, rest int64, err error) {
	if by >= rollup.Dimensions {
		return r.linesOfLinks(ctx, by, size, withResults)
	}
	reading, err := r.read(ctx)
	if err != nil {
		return nil, 0, err
	}
	shares, rest := reading.Shares[by].Top(size)
	if by == rollup.Link {
		shares = reading.TopLinks[:min(size, len(reading.TopLinks))]
	}
	listed := []string{}
	for _, share := range shares {
		top, listed = append(top, Line{share.Value, Figures{Clicks: share.Clicks}}), append(listed, share.Value)
	}
	if !withResults {
		return top, rest, nil
	} else if len(top) < size && rest == 0 {
		listed = nil
	}
	results, err := r.resultsBy(ctx, by, listed)
	for i := range top {
		top[i].Results = results.Of(top[i].Value)
		delete(results, top[i].Value)
	}
	for _, value := range slices.Sorted(maps.Keys(results)) {
		top = append(top, Line{value, Figures{Results: results.Of(value)}})
	}
	return top[:min(size, len(top))], rest, err
}

// linesOfLinks adds up links by their domains or their tags. A link with several tags counts under each.
func (r *Report) linesOfLinks(
	ctx context.Context, by rollup.Dimension, size int, withResults bool,
) (top []Line, rest int64, err error) {
	if by == ByTag && r.public {
		return nil, 0, errTagsNotShared
	}
	all, err := r.everyLink(ctx)
	if err != nil {
		return nil, 0, err
	}
	values := `ARRAY[hostname::text]`
	if by == ByTag {
		values = `CASE WHEN tags -> 0 IS NULL THEN '{""}' ELSE ARRAY(SELECT jsonb_array_elements_text(tags)) END`
	}
	ids := make([]uuid.UUID, len(all))
	for i := range all {
		ids[i] = all[i].ID
	}
	sums, err := inTurn(ctx, r, func() (map[string]*Figures, error) {
		rows, _ := r.service.Store.Query(access.InTenant(ctx, r.tenant), `
			SELECT place - 1, unnest(`+values+`)
			FROM unnest($1::uuid[]) WITH ORDINALITY ranked (id, place) JOIN links USING (id)`, ids)
		sums, place, value := map[string]*Figures{}, 0, ""
		_, err := pgx.ForEachRow(rows, []any{&place, &value}, func() error {
			sums[value] = cmp.Or(sums[value], &Figures{})
			sums[value].add(all[place].Figures)
			return nil
		})
		return sums, err
	})
	for value, sum := range sums {
		if withResults || sum.Clicks > 0 {
			top = append(top, Line{value, *sum})
		}
	}
	slices.SortFunc(top, func(a, b Line) int {
		return rollup.Largest(rollup.Share{Value: a.Value, Clicks: a.Clicks}, rollup.Share{Value: b.Value,
			Clicks: b.Clicks})
	})
	for _, line := range top[min(size, len(top)):] {
		rest += line.Clicks
	}
	if withResults && r.withoutConversions {
		err = errConversionsNotShared
	}
	return top[:min(size, len(top))], rest, err
}
