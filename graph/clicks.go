package graph

import (
	"context"
	"slices"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"waypost/graph/generated"
	"waypost/internal/analytics"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/calendar"
	"waypost/internal/core/ids"
)

type clickStatsResolver struct{}

func dimension(by generated.ClickDimension) rollup.Dimension {
	d, _ := analytics.DimensionNamed(string(by)) // The schema has no other names.
	return d
}

func conditions(filter []generated.ClickCondition) []analytics.Condition {
	return each(filter, func(c generated.ClickCondition) analytics.Condition {
		return analytics.Condition{By: dimension(c.By), Value: value(c.Value)}
	})
}

func statsRequest(from, to *time.Time, days *analytics.Days, filter []generated.ClickCondition) analytics.Request {
	return analytics.Request{From: from, To: to, Days: days, Filter: conditions(filter)}
}

// asksFor reports whether the object that is being resolved is asked for any of these fields.
func asksFor(ctx context.Context, fields ...string) bool {
	return slices.ContainsFunc(graphql.CollectAllFields(ctx), func(name string) bool {
		return slices.Contains(fields, name)
	})
}

func asksForShares(ctx context.Context) bool {
	return asksFor(ctx, "breakdown", "breakdownRest", "topLinks", "rankedLinks", "csv", "scans")
}

func openStats(
	ctx context.Context, service *analytics.Service, subject analytics.Subject, refusal error,
	request analytics.Request,
) (*generated.ClickStats, error) {
	if refusal != nil {
		return nil, refusal
	}
	report, err := service.Report(ctx, subject, request)
	if err != nil {
		return nil, err
	}
	report.WithShares = asksForShares(ctx)
	return &generated.ClickStats{Report: report}, nil
}

func (analyticsOfLink) Clicks(_ context.Context, link *generated.Link) (int64, error) {
	totals, err := link.Relations.ClickTotals()
	return totals[link.Source.ID].Clicks, err
}

func (analyticsOfLink) RecentDays(_ context.Context, link *generated.Link) ([]int64, error) {
	days, err := link.Relations.RecentDays()
	return append([]int64{}, days[link.Source.ID]...), err
}

func (r analyticsOfLink) Stats(
	ctx context.Context, link *generated.Link, from, to *time.Time, days *analytics.Days,
	filter []generated.ClickCondition,
) (*generated.ClickStats, error) {
	subject, err := analytics.OfLink(ctx, link.Source)
	stats, err := openStats(ctx, r.analytics, subject, err, statsRequest(from, to, days, filter))
	if err != nil || !stats.Report.IsWhole() || asksForShares(ctx) || asksFor(ctx, "series", "estimatedVisitors") {
		return stats, err
	}
	// A page of links that asks only for counts shares one query.
	totals, err := link.Relations.ClickTotals()
	stats.Known = new(totals[link.Source.ID].Here())
	return stats, err
}

func (r analyticsOfTenant) Stats(
	ctx context.Context, _ *generated.Tenant, from, to *time.Time, days *analytics.Days,
	filter []generated.ClickCondition, domain, tag, campaign *string,
) (*generated.ClickStats, error) {
	subject, err := analytics.OfTenant(ctx, value(domain))
	request := statsRequest(from, to, days, filter)
	request.Tag, request.Campaign = value(tag), optionalID(ids.Campaign, campaign)
	return openStats(ctx, r.analytics, subject, err, request)
}

func (r analyticsOfDomain) Stats(
	ctx context.Context, domain *generated.Domain, from, to *time.Time, days *analytics.Days,
	filter []generated.ClickCondition,
) (*generated.ClickStats, error) {
	subject, err := analytics.OfTenant(ctx, domain.Hostname)
	return openStats(ctx, r.analytics, subject, err, statsRequest(from, to, days, filter))
}

func (r analyticsOfSharedStats) Stats(
	ctx context.Context, page *analytics.Shared, from, to *time.Time, days *analytics.Days,
	filter []generated.ClickCondition,
) (*generated.ClickStats, error) {
	subject, err := page.Subject()
	return openStats(ctx, r.analytics, subject, err, statsRequest(from, to, days, filter))
}

func countsOf(ctx context.Context, stats *generated.ClickStats) (clicks.Counts, error) {
	if stats.Known != nil {
		return *stats.Known, nil
	}
	totals, err := stats.Report.Totals(ctx)
	return totals.Counts, err
}

func (clickStatsResolver) Clicks(ctx context.Context, stats *generated.ClickStats) (int64, error) {
	counts, err := countsOf(ctx, stats)
	return counts.Clicks, err
}

func (clickStatsResolver) BotClicks(ctx context.Context, stats *generated.ClickStats) (int64, error) {
	counts, err := countsOf(ctx, stats)
	return counts.BotClicks, err
}

func (clickStatsResolver) EstimatedVisitors(ctx context.Context, stats *generated.ClickStats) (int64, error) {
	totals, err := stats.Report.Totals(ctx)
	return totals.EstimatedVisitors, err
}

func (clickStatsResolver) Scans(ctx context.Context, stats *generated.ClickStats) (int64, error) {
	totals, err := stats.Report.Totals(ctx)
	return totals.Scans, err
}

func (clickStatsResolver) FilteredFrom(ctx context.Context, stats *generated.ClickStats) (*time.Time, error) {
	totals, err := stats.Report.Totals(ctx)
	return totals.FilteredFrom, err
}

func (clickStatsResolver) Breakdown(
	ctx context.Context, stats *generated.ClickStats, by generated.ClickDimension, first *int,
) ([]generated.ClickShare, error) {
	top, _, err := stats.Report.Breakdown(ctx, dimension(by), first, asksFor(ctx, resultFields...))
	return each(top, presentLine), err
}

func (clickStatsResolver) BreakdownRest(
	ctx context.Context, stats *generated.ClickStats, by generated.ClickDimension, first *int,
) (int64, error) {
	_, rest, err := stats.Report.Breakdown(ctx, dimension(by), first, false)
	return rest, err
}

func (clickStatsResolver) Series(
	ctx context.Context, stats *generated.ClickStats, by generated.ClickInterval,
) ([]analytics.Point, error) {
	return stats.Report.Series(ctx, fromEnum[calendar.Interval](by))
}

func (clickStatsResolver) Measure(
	ctx context.Context, stats *generated.ClickStats, metric generated.ClickMetric, by generated.ClickInterval,
) ([]analytics.Measurement, error) {
	return stats.Report.Measure(ctx, fromEnum[calendar.Interval](by), fromEnum[clicks.Metric](metric))
}

func (clickStatsResolver) CSV(
	ctx context.Context, stats *generated.ClickStats, by generated.ClickInterval,
) (string, error) {
	return stats.Report.CSV(ctx, fromEnum[calendar.Interval](by))
}

func (clickStatsResolver) Previous(
	ctx context.Context, stats *generated.ClickStats,
) (previous *generated.ClickStats, err error) {
	report, err := stats.Report.Previous(ctx, asksForShares(ctx))
	if report != nil {
		previous = &generated.ClickStats{Report: report}
	}
	return previous, err
}

func (clickStatsResolver) Recent(
	ctx context.Context, stats *generated.ClickStats, first *int,
) ([]generated.Click, error) {
	recent, err := stats.Report.Recent(ctx, first)
	return each(recent, func(c analytics.Click) generated.Click {
		return generated.Click{
			At: c.At, ShortURL: c.ShortURL, Country: orNull(c.Values[rollup.Country]),
			City: orNull(c.Values[rollup.City]), Referrer: orNull(c.Values[rollup.Referrer]),
			Device: orNull(c.Values[rollup.Device]), Browser: orNull(c.Values[rollup.Browser]),
			Os: orNull(c.Values[rollup.OS]),
		}
	}), err
}
