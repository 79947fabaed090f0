package main

import (
	"context"
	"errors"
	"fmt"
	"syscall"
	"time"

	"waypost/e2e/harness"
)

const stopsAcrossRegions = 10

func asTheyAre(*harness.Cluster) error { return nil }

// regions times stops through Redis, and then with the home region's Redis hung.
func regions(ctx context.Context, b *bench) error {
	if err := b.restartAsCluster(ctx, harness.Env{}, asTheyAre); err != nil {
		return err
	}
	var nodes []visitor
	for _, name := range []string{"west", "east"} {
		region, err := b.cluster.StartRegion(ctx, name, 150*time.Millisecond)
		if err != nil {
			return err
		}
		nodes = append(nodes, visitorOf(&server{addr: harness.AddrOf(region.Node.URL)}))
	}
	usual, err := b.timeStops(ctx, nodes, stopsAcrossRegions)
	if err != nil {
		return err
	}
	b.atMost(fmt.Sprintf("slowest of %d stops", len(usual)), "%.0f ms", milliseconds(quantile(usual, 1)), 1000)

	block, withoutRedis := b.stopKinds(ctx, b.tenant)[0], make([]time.Duration, stopsAcrossRegions)
	hung := stopKind{block.name, block.status, func(l link) error {
		return errors.Join(b.cluster.Redis.Signal(syscall.SIGSTOP), block.stop(l))
	}, func(link) error { return b.cluster.Redis.Signal(syscall.SIGCONT) }}
	for i := range withoutRedis {
		if withoutRedis[i], err = b.timeStop(ctx, b.tenant, hung, nodes); err != nil {
			return err
		}
	}
	b.atMost("slowest with Redis hung", "%.0f ms", milliseconds(quantile(withoutRedis, 1)), 5000)
	return nil
}
