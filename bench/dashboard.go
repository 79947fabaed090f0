package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"waypost/cmd/waypost/demo"
	"waypost/internal/clicks"
	"waypost/internal/core/ids"
	"waypost/internal/edge/clicklog"
)

const (
	dashboardDays = 90
	// dashboardZone is off the hour, so that no day is a UTC day.
	dashboardZone = "Asia/Kolkata"
)

// dashboardFields are what the web app's dashboard asks for.
var dashboardFields = func() string {
	const results = `leads sales conversionRate revenue { amount currency }`
	text := `clicks botClicks scans estimatedVisitors filteredFrom converted ` + results + `
		previous { clicks estimatedVisitors } series(by: DAY) { at clicks }
		topLinks(first: 20) { id shortUrl title clicks ` + results + ` }
		recent(first: 20) { at shortUrl country city referrer device browser os }`
	for _, by := range []string{
		"COUNTRY", "REGION", "CITY", "REFERRER", "DEVICE", "BROWSER", "OS", "LANGUAGE", "VARIANT", "ENTRY",
		"UTM_SOURCE", "UTM_MEDIUM", "UTM_CAMPAIGN", "UTM_TERM", "UTM_CONTENT",
	} {
		text += fmt.Sprintf(` %[1]s: breakdown(by: %[1]s, first: 50) { value clicks %[2]s }
			%[1]s_REST: breakdownRest(by: %[1]s, first: 50)`, by, results)
	}
	return text
}()

// history is the clicks of a tenant with 100,000 links and of one with 100, and the targets in milliseconds.
type history struct {
	large, small    int
	whole, filtered float64
}

func dashboard(ctx context.Context, b *bench) error {
	return b.inBothStores(ctx, func() error {
		if b.clickHouse == "" {
			return b.timeDashboards(ctx, history{9_000_000, 1_000_000, 200, 1000})
		}
		return b.timeDashboards(ctx, history{100_000_000, 10_000_000, 300, 2000})
	})
}

func (b *bench) timeDashboards(ctx context.Context, h history) error {
	small, err := b.provision(ctx, "Small")
	for n := 0; n < 100 && err == nil; n++ {
		_, err = b.createLink(ctx, small, fields{"url": destination(n)})
	}
	for _, t := range []tenant{b.tenant, small} {
		_, zoneErr := b.mutate(ctx, t.key, "$zone: String!", "timeZoneSet(timeZone: $zone)",
			"", fields{"zone": dashboardZone})
		err = errors.Join(err, zoneErr)
	}
	if err := errors.Join(err, b.copyLinks(ctx, usualLinks)); err != nil {
		return err
	}
	largeID, largeLinks, err := b.linkIDs(ctx, seededTenant)
	smallID, smallLinks, smallErr := b.linkIDs(ctx, "Small")
	if err := errors.Join(err, smallErr); err != nil {
		return err
	}
	const stretch = (dashboardDays - 1) * 24 * time.Hour
	began := time.Now().Add(-stretch)
	stored := h.large + h.small
	err = b.ship(ctx, stored/batchClicks, func(n int) clicklog.Batch {
		return batchOf(n, stored/batchClicks, batchClicks, func(traffic *demo.Traffic, along float64) clicklog.Event {
			at := began.Add(time.Duration(along * float64(stretch)))
			if traffic.IntN(stored) < h.small {
				return traffic.Click(smallID, smallLinks[traffic.Skewed(len(smallLinks))], at)
			}
			return traffic.Click(largeID, largeLinks[traffic.Skewed(len(largeLinks))], at)
		})
	})
	if err := errors.Join(err, b.counting(ctx, (*clicks.Service).Flush), b.merge(ctx),
		b.settle(ctx, "clicks, click_rollups")); err != nil {
		return err
	}
	raw, rolled, err := b.clickBytes(ctx)
	if err != nil {
		return err
	}
	b.show("bytes a click, with indexes", "%.1f raw, and %.1f of rollups", raw/float64(stored), rolled/float64(stored))
	ofLink := h.whole
	if b.clickHouse != "" {
		b.atMost("bytes a click in all", "%.1f", (raw+rolled)/float64(stored), 50)
		ofLink = 0
	}
	busiest := fmt.Sprintf("link(id: %q)", ids.Link.Format(largeLinks[0]))
	return errors.Join(
		b.timeDashboard(ctx, fmt.Sprintf("the workspace with %d", h.large), b.tenant, "tenant", `[]`, h.whole,
			dashboardDays),
		b.timeDashboard(ctx, "its last 85 days, which cut a month", b.tenant, "tenant", `[]`, h.whole, 85),
		b.timeDashboard(ctx, "its busiest link", b.tenant, busiest, `[]`, ofLink, dashboardDays),
		b.timeDashboard(ctx, fmt.Sprintf("%d, filtered to a country", h.small), small, "tenant",
			`[{by: COUNTRY, value: "GH"}]`, h.filtered, dashboardDays),
		b.timeDashboard(ctx, "and to a device and a referrer", small, "tenant",
			`[{by: COUNTRY, value: "GH"}, {by: DEVICE, value: "Mobile"}, {by: REFERRER}]`, h.filtered, dashboardDays),
		b.timeDashboard(ctx, "a filter that keeps nearly all", small, "tenant",
			`[{by: DEVICE, value: "Mobile"}, {by: DEVICE, value: "Desktop"}]`, h.filtered, dashboardDays))
}

func (b *bench) timeDashboard(
	ctx context.Context, name string, caller tenant, subject, filter string, target float64, days int,
) error {
	zone, err := time.LoadLocation(dashboardZone)
	if err != nil {
		return err
	}
	today := time.Now().In(zone)
	body, err := json.Marshal(
		fields{"query": fmt.Sprintf(`{ %s { stats(days: {first: %q, last: %q}, filter: %s) { %s } } }`,
			subject, today.AddDate(0, 0, 1-days).Format(time.DateOnly), today.Format(time.DateOnly), filter,
			dashboardFields)})
	var latencies []time.Duration
	for n := 0; n <= 20 && err == nil; n++ {
		asked := time.Now()
		var reply []byte
		if reply, err = b.post(ctx, caller.key, body); err == nil && !bytes.HasPrefix(reply, []byte(`{"data":{`)) {
			err = fmt.Errorf("the dashboard answered %.300s", reply)
		}
		if n > 0 { // The first reads from the disk.
			latencies = append(latencies, time.Since(asked))
		}
	}
	if err == nil && target == 0 {
		b.show("p95: "+name, "%.0f ms", milliseconds(quantile(latencies, 0.95)))
	} else if err == nil {
		b.atMost("p95: "+name, "%.0f ms", milliseconds(quantile(latencies, 0.95)), target)
	}
	return err
}
