package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"waypost/internal/local/up"
)

const creationRate = 500

// create bills each link and gives it an idempotency key, as a careful client would.
func create(ctx context.Context, b *bench) error {
	b.searchable = true
	if err := b.seed(ctx, usualLinks); err != nil {
		return err
	}
	creating := func(keyPrefix string) func(int) error {
		return func(n int) error {
			_, err := b.createLink(ctx, b.tenant, fields{
				"url": destination(n), "idempotencyKey": keyPrefix + strconv.Itoa(n),
			})
			return err
		}
	}
	if _, err := pace(ctx, creationRate, 2*time.Second, creating("warm-up ")); err != nil {
		return err
	}
	serve := b.local.PIDs[up.Serve]
	before, err := cpuTime(serve)
	if err != nil {
		return err
	}
	began := time.Now()
	latencies, err := pace(ctx, creationRate, time.Duration(b.rounds)*b.round, creating("measured "))
	if err != nil {
		return err
	}
	took, count := time.Since(began), float64(len(latencies))
	after, err := cpuTime(serve)
	if err != nil {
		return err
	}
	waiting, err := b.waitingRoutineJobs(ctx)
	if err != nil {
		return err
	}
	b.show(fmt.Sprintf("%.0f creations at %.0f/s", count, count/took.Seconds()), "%s", spread(latencies))
	b.show("CPU of waypost serve", "%.2f ms a creation", milliseconds(after-before)/count)
	b.show("jobs waiting at the end", "%d", waiting)
	b.atMost("p99", "%.0f ms", milliseconds(quantile(latencies, 0.99)), 100)
	return nil
}
