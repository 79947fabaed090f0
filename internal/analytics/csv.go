package analytics

import (
	"cmp"
	"context"
	"encoding/csv"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/spreadsheet"
)

// CSV returns the whole report as one table, with a section for each part. Times are in the tenant's zone.
func (r *Report) CSV(ctx context.Context, by calendar.Interval) (string, error) {
	totals, err := r.Totals(ctx)
	if err != nil {
		return "", err
	}
	series, err := r.Series(ctx, by)
	if err != nil {
		return "", err
	}
	top, err := r.TopLinks(ctx, new(clicks.MaxTopLinks))
	if err != nil {
		return "", err
	}
	routes, err := r.routeNames(ctx)
	if err != nil {
		return "", err
	}
	rows := [][]string{{spreadsheet.BOM + "section", "value", "count"}}
	add := func(section, value string, count int64) {
		rows = append(rows, []string{section, spreadsheet.Text(value), strconv.FormatInt(count, 10)})
	}
	for _, condition := range r.conditions(routes) {
		add("filter", condition, totals.Clicks)
	}
	add("total", "clicks", totals.Clicks)
	add("total", "QR scans among them", totals.Scans)
	add("total", "bot clicks", totals.BotClicks)
	add("total", "visitors (estimate)", totals.EstimatedVisitors)
	for _, point := range series {
		add(string(by), point.At.In(r.zone).Format(time.RFC3339), point.Clicks)
	}
	unlisted := totals.Clicks
	for _, share := range top {
		add("link", share.ShortURL, share.Clicks)
		unlisted -= share.Clicks
	}
	if len(top) > 0 && unlisted > 0 {
		add("link", "(others)", unlisted)
	}
	for d := rollup.Link + 1; d < rollup.Dimensions; d++ {
		if d == rollup.Variant && r.query.Link == uuid.Nil {
			continue // One link's first rule is not another's.
		}
		shares, rest := r.reading.Shares[d].Top(10 * rollup.MaxValues)
		for _, share := range shares {
			add(rollup.Names[d], nameOf(d, share.Value, routes), share.Clicks)
		}
		if rest > 0 {
			add(rollup.Names[d], "(others)", rest)
		}
	}
	var file strings.Builder
	err = csv.NewWriter(&file).WriteAll(rows)
	return file.String(), err
}

func nameOf(d rollup.Dimension, value string, routes map[string]string) string {
	if d == rollup.Variant {
		value = cmp.Or(routes[value], value)
	}
	return cmp.Or(value, "(none)")
}

// routeNames are a link's rules and variants as the screen names them, by number. A shared page shows no destination.
func (r *Report) routeNames(ctx context.Context) (map[string]string, error) {
	routes, err := r.service.Links.Routes(access.InTenant(ctx, r.query.Tenant), r.query.Link)
	names := map[string]string{}
	for _, route := range routes {
		if route.Ended {
			route.Name += " (ended)"
		}
		if !r.public {
			route.Name += " · " + route.URL
		}
		names[strconv.Itoa(route.Number)] = route.Name
	}
	return names, err
}

// conditions are what narrows the report, in words.
func (r *Report) conditions(routes map[string]string) (words []string) {
	if r.query.Hostname != "" {
		words = append(words, "domain: "+r.query.Hostname)
	}
	if r.query.Tag != "" {
		words = append(words, "tag: "+r.query.Tag)
	}
	for _, d := range slices.Sorted(maps.Keys(r.query.Where)) {
		var names []string
		for _, value := range r.query.Where[d] {
			names = append(names, nameOf(d, value, routes))
		}
		words = append(words, rollup.Names[d]+": "+strings.Join(names, " or "))
	}
	return words
}
