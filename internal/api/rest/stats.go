package rest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"waypost/internal/analytics"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/ids"
)

func (a api) statsOperations() {
	register(a, huma.Operation{
		OperationID: "getLinkStats", Method: http.MethodGet, Path: "/links/{key}/stats", Tags: linksTag,
		Summary: "Read a link's clicks",
		Description: "Of all time, unless bounded. The figures are exact, but for `estimatedVisitors`. " +
			"Needs `ANALYTICS_READ`.",
	}, a.linkStats)
	register(a, huma.Operation{
		OperationID: "getStats", Method: http.MethodGet, Path: "/stats", Tags: workspaceTag,
		Summary:     "Read the workspace's clicks",
		Description: "Of all links, or of a domain, a tag or a campaign. Needs `ANALYTICS_READ`.",
	}, a.workspaceStats)
}

type statsRequest struct {
	LinkAddress
	Range
}

// Range is the parameters of any figures.
type Range struct {
	From     optional[time.Time] `query:"from" doc:"The first instant that counts."`
	To       optional[time.Time] `query:"to" doc:"The first instant that does not count."`
	Interval string              `query:"interval" default:"DAY" enum:"HOUR,DAY,MONTH" doc:"The step of the series, in your workspace's time zone."`
	Limit    int                 `query:"limit" default:"250" minimum:"1" maximum:"250" doc:"How many values each breakdown holds. Top links stop at 50."`
}

// LinkStats are a link's figures for a range of time.
type LinkStats struct {
	ShortURL       string `json:"shortUrl" doc:"The link."`
	ImportedClicks int64  `json:"importedClicks" doc:"Its total at another shortener, before an import. No other figure here includes it, and no range narrows it."`
	Figures
}

// Stats are those of many links.
type Stats struct {
	Figures
	TopLinks     []LinkShare `json:"topLinks" doc:"Most clicked first."`
	FilteredFrom *time.Time  `json:"filteredFrom" doc:"Set if a filter could see no further back than this."`
}

// LinkShare is one link's part of some figures.
type LinkShare struct {
	ID       string  `json:"id" doc:"The link's."`
	ShortURL string  `json:"shortUrl" doc:"The link."`
	Title    *string `json:"title" doc:"The link's."`
	Clicks   int64   `json:"clicks" doc:"Clicks by people."`
	Results
}

// Figures are some clicks in a range of time.
type Figures struct {
	Clicks            int64 `json:"clicks" doc:"Clicks by people."`
	BotClicks         int64 `json:"botClicks" doc:"Requests by crawlers, previews and scanners, which no other figure includes."`
	Scans             int64 `json:"scans" doc:"Those of the clicks that were scans of its QR code."`
	EstimatedVisitors int64 `json:"estimatedVisitors" doc:"An estimate of how many different people clicked; 95% of estimates are within 2%."`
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
	Leads          int64    `json:"leads" doc:"Leads in the range that are credited to such clicks."`
	Sales          int64    `json:"sales" doc:"Likewise."`
	Revenue        []Money  `json:"revenue" doc:"Net of refunds, for each currency."`
	ConversionRate *float64 `json:"conversionRate" doc:"Clicks that brought their first lead or sale, over all clicks. Null without a click."`
}

func presentResults(f analytics.Figures) Results {
	return Results{
		Leads: f.Leads, Sales: f.Sales, ConversionRate: f.ConversionRate(),
		Revenue: each(f.Revenue, presentMoney),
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
	figures, err := in.figures(ctx, report)
	if err != nil {
		return nil, err
	}
	totals, err := a.Clicks.Totals(ctx, []uuid.UUID{found.ID})
	return &reply[LinkStats]{LinkStats{found.ShortURL, totals[found.ID].Imported, figures}}, err
}

type workspaceStatsRequest struct {
	Selection
	Range
}

func (a api) workspaceStats(ctx context.Context, in *workspaceStatsRequest) (*reply[Stats], error) {
	report, err := in.report(ctx, a, in.From.orNil(), in.To.orNil())
	if err != nil {
		return nil, err
	}
	figures, err := in.figures(ctx, report)
	if err != nil {
		return nil, err
	}
	totals, _ := report.Totals(ctx) // It has been read.
	top, err := report.TopLinks(ctx, new(min(in.Limit, clicks.MaxTopLinks)), true)
	return &reply[Stats]{Stats{figures, each(top, func(l analytics.LinkShare) LinkShare {
		return LinkShare{ids.Link.Format(l.ID), l.ShortURL, l.Title, l.Clicks, presentResults(l.Figures)}
	}), inUTC(totals.FilteredFrom)}}, err
}

func (in *Range) figures(ctx context.Context, report *analytics.Report) (Figures, error) {
	report.WithShares = true
	totals, err := report.Totals(ctx)
	if err != nil {
		return Figures{}, err
	}
	series, err := report.Series(ctx, calendar.Interval(strings.ToLower(in.Interval)))
	if err != nil {
		return Figures{}, renamed(err, "by", "interval")
	}
	results, err := report.Results(ctx)
	figures := Figures{
		Clicks: totals.Clicks, BotClicks: totals.BotClicks, Scans: totals.Scans,
		EstimatedVisitors: totals.EstimatedVisitors,
		Results:           presentResults(analytics.Figures{Clicks: totals.Clicks, Results: results}),
		Series:            each(series, func(p analytics.Point) ClickPoint { return ClickPoint(p) }),
		Breakdowns:        map[string]ClickBreakdown{},
	}
	for by := rollup.Link + 1; by < rollup.Dimensions && err == nil; by++ {
		var top []analytics.Line
		var rest int64
		top, rest, err = report.Breakdown(ctx, by, &in.Limit, true)
		figures.Breakdowns[rollup.Names[by]] = ClickBreakdown{Rest: rest, Top: each(top,
			func(l analytics.Line) ClickShare {
				return ClickShare{Value: orNull(l.Value), Clicks: l.Clicks, Results: presentResults(l.Figures)}
			})}
	}
	return figures, err
}
