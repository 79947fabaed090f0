package bitly

import (
	"cmp"
	"context"
	"slices"

	"waypost/internal/analytics"
	"waypost/internal/api/compat"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/paging"
	"waypost/internal/links"
)

// maxUnits is as many points as a series can have.
const maxUnits = 2500

// question is a request for one link's figures.
type question struct {
	link   links.Link
	report *analytics.Report
	unit   calendar.Interval
	size   int
}

type metric func(api, context.Context, question) (object, error)

// metrics are by the end of their path.
var metrics = map[string]metric{
	"/clicks": api.series, "/clicks/summary": api.summary,
	"/countries": breakdown(rollup.Country, "countries", "unknown"),
	"/referrers": breakdown(rollup.Referrer, "referrers", "direct"),
}

func (a api) measure(ctx context.Context, c call, figures metric) (_ any, err error) {
	q := question{
		unit: calendar.Interval(c.Choice("unit", "day", "hour", "month")),
		size: c.Number("size", paging.DefaultSize, 1, paging.MaxSize),
	}
	units, reference := c.Number("units", -1, -1, maxUnits), c.Time("unit_reference")
	if q.link, err = a.find(ctx, c, access.AnalyticsRead); err != nil {
		return nil, err
	}
	until, request := cmp.Or(reference, new(a.Now())), analytics.Request{To: reference}
	if units >= 0 {
		if request, err = a.Analytics.LastSteps(ctx, q.unit, units, *until); err != nil {
			return nil, err
		}
	}
	if q.report, err = a.Analytics.LinkReport(ctx, q.link, request); err != nil {
		return nil, err
	}
	answer, err := figures(a, ctx, q)
	if err != nil {
		return nil, err
	}
	answer["unit"], answer["units"], answer["unit_reference"] = q.unit, units, until.UTC().Format(timeLayout)
	return answer, nil
}

func (api) series(ctx context.Context, q question) (object, error) {
	points, err := q.report.Series(ctx, q.unit)
	shown := []object{}
	for _, point := range slices.Backward(points) {
		shown = append(shown, object{"date": point.At.Format(timeLayout), "clicks": point.Clicks})
	}
	return object{"link_clicks": shown}, err
}

func (a api) summary(ctx context.Context, q question) (object, error) {
	if q.report.IsWhole() { // The link's own total also has the clicks from before an import.
		totals, err := compat.Totals(ctx, a.App, q.link)
		return object{"total_clicks": totals[q.link.ID].Clicks}, err
	}
	totals, err := q.report.Totals(ctx)
	return object{"total_clicks": totals.Clicks}, err
}

func breakdown(by rollup.Dimension, facet, unknown string) metric {
	return func(_ api, ctx context.Context, q question) (object, error) {
		q.report.WithShares = true
		top, _, err := q.report.Breakdown(ctx, by, &q.size, false)
		shown := []object{}
		for _, share := range top {
			shown = append(shown, object{"value": cmp.Or(share.Value, unknown), "clicks": share.Clicks})
		}
		return object{"facet": facet, "metrics": shown}, err
	}
}
