package graph

import (
	"context"
	"time"

	"waypost/graph/generated"
	"waypost/internal/clicks"
)

type clickStatsResolver struct{}

var dimensions = map[generated.ClickDimension]clicks.Dimension{
	generated.ClickDimensionCountry:  clicks.Country,
	generated.ClickDimensionReferrer: clicks.Referrer,
}

func (linkResolver) Clicks(_ context.Context, link *generated.Link) (int64, error) {
	counts, err := allTime(link)
	return counts.Clicks, err
}

func allTime(link *generated.Link) (clicks.Counts, error) {
	totals, err := link.Relations.ClickTotals()
	return totals[link.Source.ID], err
}

func (r linkResolver) Stats(ctx context.Context, link *generated.Link, from, to *time.Time) (*generated.ClickStats, error) {
	report, err := r.Analytics.ForLink(ctx, link.Source, from, to)
	if err != nil {
		return nil, err
	}
	var counts clicks.Counts
	if from == nil && to == nil {
		counts, err = allTime(link)
	} else {
		counts, err = report.Counts(ctx)
	}
	return &generated.ClickStats{Report: report, Clicks: counts.Clicks, BotClicks: counts.BotClicks}, err
}

func (clickStatsResolver) Breakdown(ctx context.Context, stats *generated.ClickStats, by generated.ClickDimension, first *int) ([]clicks.Share, error) {
	return stats.Report.Breakdown(ctx, dimensions[by], first)
}
