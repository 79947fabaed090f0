package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"waypost/cmd/waypost/demo"
	"waypost/internal/clicks"
	"waypost/internal/edge/clicklog"
)

const (
	// batchClicks about fills a shipper's batch.
	batchClicks = 4000
	longTail    = 20_000
)

// ingest delivers a minute of each store's peak as fast as the API takes it, and then counts it.
func ingest(ctx context.Context, b *bench) error {
	return b.inBothStores(ctx, func() error {
		peak := 12_000
		if b.clickHouse != "" {
			peak = 150_000
		}
		if err := b.copyLinks(ctx, usualLinks); err != nil {
			return err
		}
		for _, spread := range []int{1, usualLinks} {
			if err := b.timeIngestion(ctx, peak, spread); err != nil {
				return err
			}
		}
		counted, err := b.countedClicks(ctx)
		if err == nil && counted != 2*60*peak {
			err = fmt.Errorf("%d clicks were sent, and %d counted", 2*60*peak, counted)
		}
		var logged float64
		if err == nil {
			err = b.db.QueryRow(ctx, `SELECT pg_total_relation_size('event_batches')::float8`).Scan(&logged)
			b.show("the event log, per click", "%.0f bytes", logged/float64(counted))
		}
		return err
	})
}

func (b *bench) timeIngestion(ctx context.Context, peak, spread int) error {
	owner, links, err := b.linkIDs(ctx, seededTenant)
	if err != nil {
		return err
	}
	// Nodes would have written these, on other machines.
	minute, logged := make([]clicklog.Batch, 60*peak/batchClicks), time.Now().Add(-time.Minute)
	for n := range minute {
		minute[n] = batchOf(n, len(minute), batchClicks, func(traffic *demo.Traffic, along float64) clicklog.Event {
			return traffic.Click(owner, links[traffic.IntN(spread)],
				logged.Add(time.Duration(along*float64(time.Minute))))
		})
	}
	began := time.Now()
	err = b.ship(ctx, len(minute), func(n int) clicklog.Batch { return minute[n] })
	stored := time.Since(began)
	if err := errors.Join(err, b.counting(ctx, (*clicks.Service).Flush)); err != nil {
		return err
	}
	flushed := time.Since(began)
	if err := b.merge(ctx); err != nil {
		return err
	}
	all := time.Since(began)
	b.show(fmt.Sprintf("%d clicks on %d links", 60*peak, spread),
		"stored in %.1f s, flushed in %.1f s, merged in %.1f s",
		stored.Seconds(), (flushed - stored).Seconds(), (all - flushed).Seconds())
	b.atLeast("clicks a second, over all three", "%.0f", float64(60*peak)/all.Seconds(), float64(peak))
	return nil
}

// batchOf makes one of so many batches. click is told how far along the whole it is, from 0 to 1.
func batchOf(n, batches, size int, click func(*demo.Traffic, float64) clicklog.Event) clicklog.Batch {
	traffic, events := demo.NewTraffic(uint64(n), 3_000_000), make([]clicklog.Event, size)
	traffic.LongTail = longTail
	for i := range events {
		events[i] = click(traffic, (float64(n)+float64(i)/float64(size))/float64(batches))
	}
	return demo.Segment(events)
}

// ship delivers batches as two nodes' shippers would.
func (in *installation) ship(ctx context.Context, batches int, batch func(n int) clicklog.Batch) error {
	var state struct{ IngestToken string }
	saved, err := os.ReadFile(filepath.Join(in.dir, "data", "state.json"))
	if err := errors.Join(err, json.Unmarshal(saved, &state)); err != nil {
		return err
	}
	shippers, ctx := errgroup.WithContext(ctx)
	shippers.SetLimit(2)
	for n := 0; n < batches && ctx.Err() == nil; n++ {
		shippers.Go(func() error { return in.deliver(ctx, state.IngestToken, batch(n)) })
	}
	return shippers.Wait()
}

// deliver waits while the API says that it is behind.
func (in *installation) deliver(ctx context.Context, token string, batch clicklog.Batch) error {
	for giveUp := time.Now().Add(time.Minute); ; time.Sleep(500 * time.Millisecond) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost,
			in.local.APIURL+clicklog.IngestPath+"?"+batch.Query().Encode(), bytes.NewReader(batch.Data))
		if err != nil {
			return err
		}
		request.Header.Set("Authorization", "Bearer "+token)
		if _, err = fetch(request); err == nil || ctx.Err() != nil || time.Now().After(giveUp) {
			return err
		}
	}
}

func (in *installation) linkIDs(
	ctx context.Context, tenantName string,
) (owner uuid.UUID, links []uuid.UUID, err error) {
	return owner, links, in.db.QueryRow(ctx, `
		SELECT t.id, array_agg(l.id ORDER BY l.id) FROM tenants t JOIN links l ON l.tenant_id = t.id WHERE t.name = $1
		GROUP BY 1`, tenantName).
		Scan(&owner, &links)
}

func (in *installation) countedClicks(ctx context.Context) (count int, err error) {
	return count, in.db.QueryRow(ctx, `SELECT sum(clicks + bot_clicks) FROM click_totals`).Scan(&count)
}
