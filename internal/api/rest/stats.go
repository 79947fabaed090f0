package rest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"waypost/internal/analytics"
	"waypost/internal/billing/wallet"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
)

func (a api) statsOperations() {
	register(a, huma.Operation{
		OperationID: "getLinkStats", Method: http.MethodGet, Path: "/links/{key}/stats", Tags: linksTag,
		Summary: "Read a link's clicks",
		Description: "Of all time, unless bounded. The figures are exact, but for `estimatedVisitors`. " +
			"Needs `ANALYTICS_READ`.",
	}, a.linkStats)
}

type statsRequest struct {
	LinkAddress
	From     optional[time.Time] `query:"from" doc:"The first instant that counts."`
	To       optional[time.Time] `query:"to" doc:"The first instant that does not count."`
	Interval string              `query:"interval" default:"DAY" enum:"HOUR,DAY,MONTH" doc:"The step of the series, in your workspace's time zone."`
	Limit    int                 `query:"limit" default:"250" minimum:"1" maximum:"250" doc:"How many values each breakdown holds, up to 250."`
}

// LinkStats are a link's figures for a range of time.
type LinkStats struct {
	ShortURL          string `json:"shortUrl" doc:"The link."`
	Clicks            int64  `json:"clicks" doc:"Clicks by people."`
	ImportedClicks    int64  `json:"importedClicks" doc:"Its total at another shortener, before an import. No other figure here includes it, and no range narrows it."`
	BotClicks         int64  `json:"botClicks" doc:"Requests by crawlers, previews and scanners, which no other figure includes."`
	Scans             int64  `json:"scans" doc:"Those of the clicks that were scans of its QR code."`
	EstimatedVisitors int64  `json:"estimatedVisitors" doc:"An estimate of how many different people clicked; 95% of estimates are within 2%."`
	Results
	Series     []ClickPoint              `json:"series" doc:"Oldest first, with no gaps, at most 2,500."`
	Breakdowns map[string]ClickBreakdown `json:"breakdowns" doc:"By country, referrer, device, browser, os, region, city, language, variant, entry, utm_source, utm_medium, utm_campaign, utm_term and utm_content."`
}

// ClickPoint is one step of a series.
type ClickPoint struct {
	At     time.Time `json:"at" doc:"When the step begins."`
	Clicks int64     `json:"clicks" doc:"Clicks by people."`
}

// ClickBreakdown is the clicks by one dimension.
type ClickBreakdown struct {
	Top  []ClickShare `json:"top" doc:"Largest first."`
	Rest int64        `json:"rest" doc:"The clicks of the values beyond the limit."`
}

// ClickShare is the clicks that have one value.
type ClickShare struct {
	Value  *string `json:"value" doc:"Null is unknown, or direct."`
	Clicks int64   `json:"clicks" doc:"Clicks by people."`
	Results
}

// Results are what some clicks brought.
type Results struct {
	Leads          int64     `json:"leads" doc:"Leads in the range that are credited to such clicks."`
	Sales          int64     `json:"sales" doc:"Likewise."`
	Revenue        []Revenue `json:"revenue" doc:"Net of refunds, for each currency."`
	ConversionRate *float64  `json:"conversionRate" doc:"Clicks that brought their first lead or sale, over all clicks. Null without a click."`
}

// Revenue is an amount of one currency.
type Revenue struct {
	Amount   int64  `json:"amount" doc:"In minor units."`
	Currency string `json:"currency" doc:"Its ISO 4217 code."`
}

func presentResults(f analytics.Figures) Results {
	return Results{
		Leads: f.Leads, Sales: f.Sales, ConversionRate: f.ConversionRate(),
		Revenue: each(f.Revenue, func(m wallet.Money) Revenue { return Revenue{m.Amount, m.CurrencyCode()} }),
	}
}

func (a api) linkStats(ctx context.Context, in *statsRequest) (*reply[LinkStats], error) {
	found, err := a.Links.Find(ctx, access.AnalyticsRead, in.Domain, in.Key)
	if err != nil {
		return nil, err
	}
	report, err := a.Analytics.LinkReport(ctx, found, analytics.Request{From: in.From.orNil(), To: in.To.orNil()})
	if err != nil {
		return nil, err
	}
	report.WithShares = true
	totals, err := report.Totals(ctx)
	if err != nil {
		return nil, err
	}
	series, err := report.Series(ctx, calendar.Interval(strings.ToLower(in.Interval)))
	if err != nil {
		return nil, renamed(err, "by", "interval")
	}
	whole, err := a.Clicks.Totals(ctx, []uuid.UUID{found.ID})
	if err != nil {
		return nil, err
	}
	results, err := report.Results(ctx)
	if err != nil {
		return nil, err
	}
	stats := LinkStats{
		Results:        presentResults(analytics.Figures{Clicks: totals.Clicks, Results: results}),
		ImportedClicks: whole[found.ID].Imported,
		ShortURL:       found.ShortURL, Clicks: totals.Clicks, BotClicks: totals.BotClicks, Scans: totals.Scans,
		EstimatedVisitors: totals.EstimatedVisitors,
		Series:            each(series, func(p analytics.Point) ClickPoint { return ClickPoint(p) }),
		Breakdowns:        map[string]ClickBreakdown{},
	}
	for by := rollup.Link + 1; by < rollup.Dimensions; by++ {
		top, rest, err := report.Breakdown(ctx, by, &in.Limit, true)
		if err != nil {
			return nil, err
		}
		stats.Breakdowns[rollup.Names[by]] = ClickBreakdown{
			Top: each(top, func(l analytics.Line) ClickShare {
				return ClickShare{Value: orNull(l.Value), Clicks: l.Clicks, Results: presentResults(l.Figures)}
			}), Rest: rest,
		}
	}
	return &reply[LinkStats]{stats}, nil
}
