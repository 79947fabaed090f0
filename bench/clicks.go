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
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

const (
	peakClicks = 12_000
	// batchClicks about fills a shipper's batch.
	batchClicks = 4000
	longTail    = 20_000
)

// ingest delivers a minute of the peak as fast as the API takes it, and then counts it.
func ingest(ctx context.Context, b *bench) error {
	const minute = 60 * peakClicks
	if err := b.copyLinks(ctx, usualLinks); err != nil {
		return err
	}
	owner, links, err := b.linkIDs(ctx, seededTenant)
	if err != nil {
		return err
	}
	for _, spread := range []int{1, usualLinks} {
		began := time.Now()
		err := b.ship(ctx, minute/batchClicks, func(traffic *demo.Traffic, _ float64) clicklog.Event {
			return traffic.Click(owner, links[traffic.IntN(spread)], time.Now())
		})
		stored := time.Since(began)
		if err := errors.Join(err, b.counting(ctx, (*clicks.Service).Flush)); err != nil {
			return err
		}
		flushed := time.Since(began)
		if err := b.counting(ctx, (*clicks.Service).Merge); err != nil {
			return err
		}
		all := time.Since(began)
		b.show(fmt.Sprintf("%d clicks on %d links", minute, spread),
			"stored in %.1f s, flushed in %.1f s, merged in %.1f s", stored.Seconds(), (flushed - stored).Seconds(),
			(all - flushed).Seconds())
		b.atLeast("clicks a second, over all three", "%.0f", minute/all.Seconds(), peakClicks)
	}
	counted, err := b.countedClicks(ctx)
	if err == nil && counted != 2*minute {
		err = fmt.Errorf("%d clicks were sent, and %d counted", 2*minute, counted)
	}
	return err
}

// ship delivers batches as two nodes' shippers would. click is told how far along the whole its batch is, from 0 to 1.
func (in *installation) ship(
	ctx context.Context, batches int, click func(*demo.Traffic, float64) clicklog.Event,
) error {
	var state struct{ IngestToken string }
	saved, err := os.ReadFile(filepath.Join(in.dir, "data", "state.json"))
	if err := errors.Join(err, json.Unmarshal(saved, &state)); err != nil {
		return err
	}
	shippers, ctx := errgroup.WithContext(ctx)
	shippers.SetLimit(2)
	for n := 0; n < batches && ctx.Err() == nil; n++ {
		shippers.Go(func() error {
			traffic, events := demo.NewTraffic(uint64(n), 3_000_000), make([]clicklog.Event, batchClicks)
			traffic.LongTail = longTail
			for i := range events {
				events[i] = click(traffic, (float64(n)+float64(i)/batchClicks)/float64(batches))
			}
			batch := demo.Segment(events)
			request, err := http.NewRequestWithContext(ctx, http.MethodPost,
				in.local.APIURL+clicklog.IngestPath+"?"+batch.Query().Encode(), bytes.NewReader(batch.Data))
			if err == nil {
				request.Header.Set("Authorization", "Bearer "+state.IngestToken)
				_, err = fetch(request)
			}
			return err
		})
	}
	return shippers.Wait()
}

// counting does now what the workers would on their schedule.
func (in *installation) counting(ctx context.Context, step func(*clicks.Service, context.Context) error) error {
	db, err := store.Open(ctx, in.local.DatabaseURL)
	if err != nil {
		return err
	}
	defer db.Close()
	return step(clicks.New(clicks.Options{Store: db, Redis: projection.HandleOf(in.redis)}), ctx)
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
