package graph

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/analytics"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
)

// resultFields need conversions to be read.
var resultFields = []string{"leads", "sales", "revenue", "converted", "conversionRate"}

func presentLine(l analytics.Line) generated.ClickShare {
	return generated.ClickShare{
		Value: orNull(l.Value), Clicks: l.Clicks, Leads: l.Leads, Sales: l.Sales, Revenue: l.Revenue,
		Converted: l.Converted, ConversionRate: l.ConversionRate(),
	}
}

func presentLinkShare(l analytics.LinkShare) generated.LinkShare {
	shown := generated.LinkShare{
		ShortURL: l.ShortURL, Title: l.Title, Clicks: l.Clicks, Leads: l.Leads, Sales: l.Sales, Revenue: l.Revenue,
		Converted: l.Converted, ConversionRate: l.ConversionRate(),
	}
	if l.ID != uuid.Nil {
		shown.ID = new(ids.Link.Format(l.ID))
	}
	return shown
}

func (clickStatsResolver) TopLinks(
	ctx context.Context, stats *generated.ClickStats, first *int,
) ([]generated.LinkShare, error) {
	top, err := stats.Report.TopLinks(ctx, first, asksFor(ctx, resultFields...))
	return each(top, presentLinkShare), err
}

func (clickStatsResolver) RankedLinks(
	ctx context.Context, stats *generated.ClickStats, first *int, after *string, by *generated.LinkRank,
	currency *string,
) (*generated.LinkRanking, error) {
	withResults := slices.ContainsFunc(graphql.CollectFieldsCtx(ctx, nil), func(field graphql.CollectedField) bool {
		return slices.ContainsFunc(graphql.CollectFields(graphql.GetOperationContext(ctx), field.Selections, nil),
			func(inner graphql.CollectedField) bool { return slices.Contains(resultFields, inner.Name) })
	})
	page, err := stats.Report.Ranking(ctx, analytics.Rank{By: fromEnum[string](value(by)), Currency: value(currency)},
		paging.Request{First: first, After: after}, withResults)
	return &generated.LinkRanking{
		Nodes: each(page.Items, presentLinkShare), TotalCount: page.Total,
		PageInfo: &generated.PageInfo{HasNextPage: page.HasMore, EndCursor: page.EndCursor},
	}, err
}

func (clickStatsResolver) Leads(ctx context.Context, stats *generated.ClickStats) (int64, error) {
	results, err := stats.Report.Results(ctx)
	return results.Leads, err
}

func (clickStatsResolver) Sales(ctx context.Context, stats *generated.ClickStats) (int64, error) {
	results, err := stats.Report.Results(ctx)
	return results.Sales, err
}

func (clickStatsResolver) Revenue(ctx context.Context, stats *generated.ClickStats) ([]wallet.Money, error) {
	results, err := stats.Report.Results(ctx)
	return append([]wallet.Money{}, results.Revenue...), err
}

func (clickStatsResolver) Converted(ctx context.Context, stats *generated.ClickStats) (int64, error) {
	results, err := stats.Report.Results(ctx)
	return results.Converted, err
}

func (clickStatsResolver) ConversionRate(ctx context.Context, stats *generated.ClickStats) (*float64, error) {
	results, err := stats.Report.Results(ctx)
	if err != nil {
		return nil, err
	}
	counts, err := countsOf(ctx, stats)
	return analytics.Figures{Clicks: counts.Clicks, Results: results}.ConversionRate(), err
}

func (r analyticsOfLink) SplitTest(ctx context.Context, link *generated.Link) (*analytics.SplitTest, error) {
	return r.analytics.SplitTest(ctx, link.Source)
}

func (r linksAPI) SplitEnd(ctx context.Context, id string, winner int) (*generated.LinkPayload, error) {
	result, err := r.links.EndSplit(ctx, ids.Link.Parse(id), winner)
	return r.linkPayload(ctx, result, err)
}
