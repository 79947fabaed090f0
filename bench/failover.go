package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/redis/go-redis/v9"

	"waypost/e2e/harness"
)

// lostLinks are made after the successor has stopped following.
const lostLinks = 200

func failover(ctx context.Context, b *bench) error {
	var address *harness.Wire
	var primary string
	err := b.restartAsCluster(ctx, harness.Env{}, func(c *harness.Cluster) (err error) {
		primary = harness.AddrOf(c.RedisURL)
		if address, err = c.NewWire(ctx, primary, 0); err == nil {
			c.RedisURL, c.RedirectRedisURL = harness.Via(c.RedisURL, address.Addr),
				harness.Via(c.RedirectRedisURL, address.Addr)
		}
		return err
	})
	if err != nil {
		return err
	}
	doomed := b.cluster.Redis
	for _, links := range []int{manyLinks, 10 * manyLinks} {
		if err := b.seed(ctx, links); err != nil {
			return err
		}
		successor, err := b.cluster.StartRedisReplica(ctx, fmt.Sprint("redis-", links), primary)
		if err != nil {
			return err
		}
		if err := b.timeFailover(ctx, address, doomed, successor); err != nil {
			return err
		}
		doomed, primary = successor, harness.AddrOf(successor.URL)
	}
	return nil
}

// timeFailover runs from when the address leads to the successor until a node serves the last of the lost links, and
// gives 404 again.
func (b *bench) timeFailover(ctx context.Context, address *harness.Wire, doomed, successor *harness.Service) error {
	const read = "waypost_projection_caught_up_records_total"
	options, err := redis.ParseURL(successor.URL)
	if err != nil {
		return err
	}
	promoted := redis.NewClient(options)
	defer func() { _ = promoted.Close() }()
	node, err := b.startNode(ctx, onAnyCore)
	if err == nil {
		err = promoted.ReplicaOf(ctx, "no", "one").Err()
	}
	var last link
	for n := 0; n < lostLinks && err == nil; n++ {
		last, err = b.createLink(ctx, b.tenant, fields{"url": destination(n)})
	}
	before, metricErr := b.cluster.Serve.Admin.Metric(ctx, read)
	if err := errors.Join(err, metricErr); err != nil {
		return err
	}
	defer node.Stop(stopGrace)
	doomed.Kill()
	address.LeadTo(harness.AddrOf(successor.URL))
	began, v := time.Now(), visitorOf(node)
	err = v.await(last.Code, http.StatusFound)
	served := time.Since(began)
	err = errors.Join(err, v.await("unknown", http.StatusNotFound))
	whole := time.Since(began)
	after, metricErr := b.cluster.Serve.Admin.Metric(ctx, read)
	b.show(fmt.Sprintf("%d links", b.seeded), "%.0f records read, links served after %.1f s", after-before,
		served.Seconds())
	b.atMost("whole again after", "%.1f s", whole.Seconds(), 5)
	return errors.Join(err, metricErr)
}
