package mcp

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"waypost/internal/analytics"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
)

type question struct {
	Link     string `json:"link,omitempty" jsonschema:"A short URL or its code. Without it, the whole workspace."`
	Tag      string `json:"tag,omitempty" jsonschema:"Only the links with this tag."`
	First    string `json:"first,omitempty" jsonschema:"The first day, as 2030-01-31, in the workspace's time zone. Without it and last, all time."`
	Last     string `json:"last,omitempty" jsonschema:"The last day, which is included."`
	By       string `json:"by,omitempty" jsonschema:"A breakdown: link, country, region, city, referrer, device, browser, os, language, tag, domain, utm_source, utm_medium or utm_campaign."`
	Interval string `json:"interval,omitempty" jsonschema:"A series: hour, day or month."`
}

type figures struct {
	Clicks            int64    `json:"clicks" jsonschema:"By people. Exact."`
	BotClicks         int64    `json:"botClicks" jsonschema:"Requests by programs, which no other figure includes."`
	Scans             int64    `json:"scans" jsonschema:"Those of the clicks that came from a QR code."`
	EstimatedVisitors int64    `json:"estimatedVisitors"`
	Leads             int64    `json:"leads"`
	Sales             int64    `json:"sales"`
	Revenue           []string `json:"revenue,omitempty" jsonschema:"Net of refunds, for each currency."`
	Breakdown         []share  `json:"breakdown,omitempty" jsonschema:"The 25 largest. An empty value is unknown, or direct."`
	Series            []share  `json:"series,omitempty" jsonschema:"Each value is when a step begins."`
}

type share struct {
	Value  string `json:"value"`
	Clicks int64  `json:"clicks"`
}

type workspace struct {
	Name         string   `json:"name"`
	TimeZone     string   `json:"timeZone"`
	Now          string   `json:"now"`
	Domains      []string `json:"domains,omitempty" jsonschema:"Those on which links can be made."`
	Balance      string   `json:"balance,omitempty"`
	PricePerLink string   `json:"pricePerLink,omitempty"`
}

func (t tools) figureTools() {
	offer(t, "get_clicks", access.AnalyticsRead, reads,
		"Count the clicks, leads and sales of a link, a tag or the workspace, with a breakdown or a series.",
		t.getClicks)
	offer(t, "get_workspace", access.LinksRead, reads,
		"Read the workspace's name, time and domains, and what a link costs.", t.getWorkspace)
}

func (t tools) report(ctx context.Context, in question) (*analytics.Report, error) {
	days, err := analytics.DaysNamed(in.First, in.Last)
	if err != nil {
		return nil, err
	}
	request := analytics.Request{Tag: in.Tag, Days: days}
	if in.Link == "" {
		subject, err := analytics.OfTenant(ctx, "")
		if err != nil {
			return nil, err
		}
		return t.Analytics.Report(ctx, subject, request)
	}
	found, err := t.find(ctx, access.AnalyticsRead, in.Link)
	if err != nil {
		return nil, err
	}
	return t.Analytics.LinkReport(ctx, found, request)
}

func (t tools) getClicks(ctx context.Context, in question) (f figures, err error) {
	report, err := t.report(ctx, in)
	if err != nil {
		return f, err
	}
	report.WithShares = true
	totals, totalsErr := report.Totals(ctx)
	results, resultsErr := report.Results(ctx)
	f = figures{
		Clicks: totals.Clicks, BotClicks: totals.BotClicks, Scans: totals.Scans,
		EstimatedVisitors: totals.EstimatedVisitors, Leads: results.Leads, Sales: results.Sales,
	}
	for _, money := range results.Revenue {
		f.Revenue = append(f.Revenue, money.String())
	}
	if err = cmp.Or(totalsErr, resultsErr); err == nil && in.By != "" {
		f.Breakdown, err = breakdown(ctx, report, in.By)
	}
	if err == nil && in.Interval != "" {
		f.Series, err = series(ctx, report, calendar.Interval(strings.ToLower(in.Interval)))
	}
	return f, err
}

func breakdown(ctx context.Context, report *analytics.Report, name string) (shares []share, err error) {
	if name == "link" {
		top, err := report.TopLinks(ctx, new(pageSize), false)
		for _, l := range top {
			shares = append(shares, share{l.ShortURL, l.Clicks})
		}
		return shares, err
	}
	by, known := analytics.DimensionNamed(name)
	if !known {
		return nil, fault.New(fault.InvalidInput, "There is no such breakdown. Try country, referrer or link.")
	}
	top, _, err := report.Breakdown(ctx, by, new(pageSize), false)
	for _, line := range top {
		shares = append(shares, share{line.Value, line.Clicks})
	}
	return shares, err
}

func series(ctx context.Context, report *analytics.Report, by calendar.Interval) (shares []share, err error) {
	if !slices.Contains([]calendar.Interval{calendar.Hour, calendar.Day, calendar.Month}, by) {
		return nil, fault.New(fault.InvalidInput, "The interval is hour, day or month.")
	}
	points, err := report.Series(ctx, by)
	for _, point := range points {
		shares = append(shares, share{point.At.Format(time.RFC3339), point.Clicks})
	}
	return shares, err
}

func (t tools) getWorkspace(ctx context.Context, _ struct{}) (workspace, error) {
	row, err := t.Tenants.Current(ctx)
	if err != nil {
		return workspace{}, err
	}
	zone, _ := calendar.Zone(row.TimeZone)
	shown := workspace{Name: row.Name, TimeZone: row.TimeZone, Now: t.Now().In(zone).Format(time.RFC3339)}
	if money, err := t.Wallets.Get(ctx); err == nil {
		shown.Balance, shown.PricePerLink = money.Balance.String(), money.PricePerLink.String()
	} else if fault.CodeOf(err) != fault.Forbidden {
		return shown, err
	}
	all, err := t.Domains.List(ctx)
	for _, d := range all {
		if d.VerifiedAt != nil {
			shown.Domains = append(shown.Domains, d.Hostname)
		}
	}
	return shown, err
}
