package rest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/google/uuid"

	"waypost/internal/analytics"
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
	ShortURL          string                    `json:"shortUrl" doc:"The link."`
	Clicks            int64                     `json:"clicks" doc:"Clicks by people."`
	ImportedClicks    int64                     `json:"importedClicks" doc:"Its total at another shortener, before an import. No other figure here includes it, and no range narrows it."`
	BotClicks         int64                     `json:"botClicks" doc:"Requests by crawlers, previews and scanners, which no other figure includes."`
	Scans             int64                     `json:"scans" doc:"Those of the clicks that were scans of its QR code."`
	EstimatedVisitors int64                     `json:"estimatedVisitors" doc:"An estimate of how many different people clicked; 95% of estimates are within 2%."`
	Series            []ClickPoint              `json:"series" doc:"Oldest first, with no gaps, at most 2,500."`
	Breakdowns        map[string]ClickBreakdown `json:"breakdowns" doc:"By country, referrer, device, browser, os, region, city, language, variant and entry."`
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
	stats := LinkStats{
		ImportedClicks: whole[found.ID].Imported,
		ShortURL:       found.ShortURL, Clicks: totals.Clicks, BotClicks: totals.BotClicks, Scans: totals.Scans,
		EstimatedVisitors: totals.EstimatedVisitors,
		Series:            each(series, func(p analytics.Point) ClickPoint { return ClickPoint(p) }),
		Breakdowns:        map[string]ClickBreakdown{},
	}
	for by := rollup.Link + 1; by < rollup.Dimensions; by++ {
		top, rest, err := report.Breakdown(ctx, by, &in.Limit)
		if err != nil {
			return nil, err
		}
		stats.Breakdowns[rollup.Names[by]] = ClickBreakdown{
			Top: each(top, func(s rollup.Share) ClickShare {
				return ClickShare{Value: orNull(s.Value), Clicks: s.Clicks}
			}), Rest: rest,
		}
	}
	return &reply[LinkStats]{stats}, nil
}
