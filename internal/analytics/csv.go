package analytics

import (
	"cmp"
	"context"
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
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
	rows := [][]string{{spreadsheet.BOM + "section", "value", "count"}}
	add := func(section, value string, count int64) {
		rows = append(rows, []string{section, spreadsheet.Text(value), strconv.FormatInt(count, 10)})
	}
	add("total", "clicks", totals.Clicks)
	add("total", "QR scans among them", totals.Scans)
	add("total", "bot clicks", totals.BotClicks)
	add("total", "visitors (estimate)", totals.EstimatedVisitors)
	for _, point := range series {
		add(string(by), point.At.In(r.zone).Format(time.RFC3339), point.Clicks)
	}
	for _, share := range top {
		add("link", share.ShortURL, share.Clicks)
	}
	for d := rollup.Link + 1; d < rollup.Dimensions; d++ {
		shares, rest := r.reading.Shares[d].Top(10 * rollup.MaxValues)
		for _, share := range shares {
			add(rollup.Names[d], cmp.Or(share.Value, "(none)"), share.Clicks)
		}
		if rest > 0 {
			add(rollup.Names[d], "(others)", rest)
		}
	}
	var file strings.Builder
	err = csv.NewWriter(&file).WriteAll(rows)
	return file.String(), err
}
