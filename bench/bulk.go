package main

import (
	"context"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/client"
	"waypost/internal/api/apiclient"
	"waypost/internal/links"
)

const (
	bulkCallers = 2
	bulkLinks   = 60_000
)

// bulk sends what a sender of text messages would: each link has its own destination, external ID and metadata.
func bulk(ctx context.Context, b *bench) error {
	b.searchable = true
	if err := b.seed(ctx, usualLinks); err != nil {
		return err
	}
	api, err := client.New(b.local.APIURL, b.tenant.key)
	if err != nil {
		return err
	}
	var charged atomic.Int64
	var callers errgroup.Group
	callers.SetLimit(bulkCallers)
	began := time.Now()
	for first := 0; first < bulkLinks; first += links.MaxBulk {
		callers.Go(func() error {
			wanted := make([]client.NewLink, links.MaxBulk)
			for i := range wanted {
				wanted[i] = client.NewLink{
					URL: new(destination(first + i)), ExternalID: new("message-" + strconv.Itoa(first+i)),
					Metadata: &map[string]any{"order": first + i},
				}
			}
			made, err := apiclient.Read[struct {
				Failed  int
				Charged struct{ Amount int64 }
			}](api.CreateLinks(ctx, nil, client.NewLinks{Links: wanted}))
			if charged.Add(made.Charged.Amount); err == nil && made.Failed > 0 {
				err = fmt.Errorf("%d links failed", made.Failed)
			}
			return err
		})
	}
	if err := callers.Wait(); err != nil {
		return err
	}
	b.show("charged", "%d for %d links", charged.Load(), bulkLinks)
	b.atLeast("links a second", "%.0f", bulkLinks/time.Since(began).Seconds(), 3000)
	return nil
}
