package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/cmd/waypost/demo"
	"waypost/internal/clicks"
	"waypost/internal/core/ids"
	"waypost/internal/edge/clickid"
	"waypost/internal/edge/clicklog"
)

// tracked compares two sets of links on one node.
func tracked(ctx context.Context, b *bench) error {
	if err := b.copyLinks(ctx, 2*usualLinks); err != nil {
		return err
	}
	_, err := b.db.Exec(ctx, `
		UPDATE links SET plan = '{"trackConversions": true}'
		WHERE id IN (SELECT id FROM links WHERE code LIKE 'K%' ORDER BY id DESC LIMIT $1)`, usualLinks)
	if err != nil {
		return err
	}
	node, err := b.warmNode(ctx, 2*usualLinks)
	if err != nil {
		return err
	}
	ratios, err := b.compare([2]string{"plain", "tracked"}, [2]contender{
		b.under(ctx, node, load{pattern: "zipf", links: usualLinks}),
		b.under(ctx, node, load{pattern: "zipf", links: usualLinks, skip: usualLinks}),
	})
	if err != nil {
		return err
	}
	b.atLeast("requests/s against plain links", "%.2f", ratios.rate, 0.9)
	b.show("CPU a request against plain links", "%.2f", ratios.cpu)
	return checkClicksLogged(ctx, node)
}

const (
	convertedClicks = 3_000_000
	conversionCount = 1_000_000
	// Fewer of these fit in a batch.
	batchClicksWithUTM = 3000
)

// seedConversionsSQL credits a conversion to each of some clicks: 60% leads, 38% sales in two currencies, and refunds.
const seedConversionsSQL = `
	INSERT INTO seeded (id, tenant_id, at, amount, kind, currency, source, event_id, link_id, clicked_at, traits,
		converts)
	SELECT gen_random_uuid(), tenant_id, at, CASE WHEN lot < 0.6 THEN 0 ELSE 100 + (visitor & 8191) END,
		CASE WHEN lot < 0.6 THEN 'lead' WHEN lot < 0.98 THEN 'sale' ELSE 'refund' END,
		CASE WHEN lot < 0.6 THEN '' WHEN visitor & 3 = 0 THEN 'USD' ELSE 'GHS' END, 'api', '', link_id, at,
		array_to_string(ARRAY[country, referrer, device, browser, os, region || ', ' || country,
			city || ', ' || country, language, NULL, CASE WHEN scanned THEN 'qr' END, utm], E'\t', ''), lot < 0.7
	FROM (SELECT *, random() AS lot FROM clicks WHERE class = 0 ORDER BY random() LIMIT $1) chosen ORDER BY at`

func withConversions(ctx context.Context, b *bench) error {
	_, err := b.mutate(ctx, b.tenant.key, "$zone: String!", "timeZoneSet(timeZone: $zone)", "",
		fields{"zone": dashboardZone})
	if err := errors.Join(err, b.copyLinks(ctx, usualLinks)); err != nil {
		return err
	}
	tenant, links, err := b.linkIDs(ctx, seededTenant)
	if err != nil {
		return err
	}
	const stretch, batches = (dashboardDays - 1) * 24 * time.Hour, convertedClicks / batchClicksWithUTM
	began := time.Now().Add(-stretch)
	err = b.ship(ctx, batches, func(n int) clicklog.Batch {
		return batchOf(n, batches, batchClicksWithUTM, func(traffic *demo.Traffic, along float64) clicklog.Event {
			link := traffic.Skewed(len(links))
			click := traffic.Click(tenant, links[link], began.Add(time.Duration(along*float64(stretch))))
			click.UTM = fmt.Appendf(nil, "utm_source=source%d&utm_medium=medium%d&utm_campaign=campaign%d",
				link%12, link%5, link%300)
			return click
		})
	})
	if err := errors.Join(err, b.counting(ctx, (*clicks.Service).Flush), b.merge(ctx)); err != nil {
		return err
	}
	measure := func(name, subject, filter string, target float64) error {
		return b.timeDashboard(ctx, name, b.tenant, subject, filter, target, dashboardDays)
	}
	if err := errors.Join(b.settle(ctx, "clicks, click_rollups"), measure("with no conversions", "tenant", `[]`,
		0)); err != nil {
		return err
	}
	// A day at a time, so that the tallies lie on the disk as they would after arriving one by one.
	_, err = b.db.Exec(ctx, `CREATE TABLE seeded (LIKE conversions INCLUDING DEFAULTS)`)
	if err == nil {
		_, err = b.db.Exec(ctx, seedConversionsSQL, conversionCount)
	}
	for ago := dashboardDays; ago >= 0 && err == nil; ago-- {
		_, err = b.db.Exec(ctx, `INSERT INTO conversions SELECT * FROM seeded
			WHERE at::date = current_date - $1::integer`, ago)
	}
	if err := errors.Join(err, b.settle(ctx, "conversions, conversion_tallies")); err != nil {
		return err
	}
	return errors.Join(measure("with 1,000,000", "tenant", `[]`, 300),
		measure("its busiest link", fmt.Sprintf("link(id: %q)", ids.Link.Format(links[0])), `[]`, 0),
		measure("filtered to one source", "tenant", `[{by: UTM_SOURCE, value: "source3"}]`, 0),
		b.timeRecording(ctx, tenant, links))
}

// timeRecording reports sales, each with a new customer and click.
func (b *bench) timeRecording(ctx context.Context, tenant uuid.UUID, links []uuid.UUID) error {
	var key []byte
	if err := b.db.QueryRow(ctx, `SELECT sha256(click_secret || uuid_send($1)) FROM installation`,
		tenant).Scan(&key); err != nil {
		return err
	}
	latencies, err := pace(ctx, 100, 10*time.Second, func(n int) error {
		click := new(clickid.Sealer).Seal(key, &clickid.Click{At: time.Now(), Link: links[n]})
		sale := fields{
			"kind": "SALE", "eventId": click, "customerId": click, "clickId": click, "amount": 100, "currency": "GHS",
		}
		_, err := b.mutate(ctx, b.tenant.key, "$in: ConversionInput!", "conversionRecord(input: $in)", "",
			fields{"in": sale})
		return err
	})
	if err == nil {
		b.show("100 new sales a second", "%s", spread(latencies))
	}
	return err
}
