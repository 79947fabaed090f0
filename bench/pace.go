package main

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// pace calls do at a fixed rate until the time is up, and returns each call's latency. A latency runs
// from when the call was due, so a stall is charged to every call that it held up.
func pace(ctx context.Context, perSecond int, lasting time.Duration, do func(n int) error) ([]time.Duration, error) {
	began, total := time.Now(), int(lasting.Seconds()*float64(perSecond))
	var next atomic.Int64
	var latencies [connections][]time.Duration
	group, ctx := errgroup.WithContext(ctx)
	for worker := range latencies {
		group.Go(func() error {
			for n := int(next.Add(1)); n <= total; n = int(next.Add(1)) {
				due := began.Add(time.Duration(n) * time.Second / time.Duration(perSecond))
				select {
				case <-ctx.Done():
					return ctx.Err()
				case <-time.After(time.Until(due)):
				}
				if err := do(n); err != nil {
					return err
				}
				latencies[worker] = append(latencies[worker], time.Since(due))
			}
			return nil
		})
	}
	err := group.Wait()
	return slices.Concat(latencies[:]...), err
}

// inBackground paces do until stop is called.
func inBackground(ctx context.Context, perSecond int, do func(n int) error) (stop func() ([]time.Duration, error)) {
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	var latencies []time.Duration
	var err error
	go func() {
		defer close(done)
		latencies, err = pace(ctx, perSecond, time.Hour, do)
	}()
	return func() ([]time.Duration, error) {
		cancel()
		if <-done; errors.Is(err, context.Canceled) {
			return latencies, nil
		}
		return latencies, err
	}
}
