package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"
)

const manyLinks = 1_000_000

func million(ctx context.Context, b *bench) error {
	empty, err := b.redisMemory(ctx)
	if err != nil {
		return err
	}
	large, err := b.warmNode(ctx, manyLinks)
	if err != nil {
		return err
	}
	full, err := b.redisMemory(ctx)
	if err != nil {
		return err
	}
	small, err := b.startNode(ctx, onServerCore)
	if err != nil {
		return err
	}
	if err := warm(ctx, small, usualLinks); err != nil {
		return err
	}
	before, err := large.metrics(ctx)
	if err != nil {
		return err
	}
	ratios, err := b.compare([2]string{"Zipf over 100,000", "Zipf over 1,000,000"}, [2]contender{
		b.under(ctx, small, load{pattern: "zipf", links: usualLinks}),
		b.under(ctx, large, load{pattern: "zipf", links: manyLinks}),
	})
	if err != nil {
		return err
	}
	after, metricsErr := large.metrics(ctx)
	memory, memoryErr := large.peakMemory()
	binary, binaryErr := os.Stat(filepath.Join(b.bin, "waypost-redirect"))
	if err := errors.Join(metricsErr, memoryErr, binaryErr); err != nil {
		return err
	}
	served := func(labels string) float64 {
		return after.sum("waypost_redirect_requests_total",
			labels) - before.sum("waypost_redirect_requests_total", labels)
	}
	b.show("read from Redis", "%.1f%%", 100*served(`tier="redis"`)/served(""))
	b.atLeast("rate against 100,000 links", "%.2f", ratios.rate, 0.8)
	b.atMost("Redis a link", "%.0f bytes", (full-empty)/manyLinks, 300)
	b.atMost("node's peak memory", "%.0f MB", memory/megabyte, 256)
	b.atMost("node ready after", "%.0f ms", milliseconds(large.readyAfter), 1000)
	b.atMost("binary", "%.1f MB", float64(binary.Size())/megabyte, 25)
	return checkClicksLogged(ctx, large)
}

func (b *bench) redisMemory(ctx context.Context) (float64, error) {
	info, err := b.redis.Info(ctx, "memory").Result()
	if err != nil {
		return 0, err
	}
	return numberAfter(info, "used_memory:")
}

func rebuild(ctx context.Context, b *bench) error {
	const editsPerSecond = 20
	if err := b.copyLinks(ctx, manyLinks); err != nil {
		return err
	}
	edited, err := b.createLink(ctx, b.tenant, fields{"url": destination(0)})
	if err != nil {
		return err
	}
	stopEditing := inBackground(ctx, editsPerSecond, func(n int) error {
		_, err := b.mutate(ctx, b.tenant.key, "$id: ID!, $input: LinkUpdateInput!",
			"linkUpdate(id: $id, input: $input)", "",
			fields{"id": edited.ID, "input": fields{"url": destination(n)}})
		return err
	})
	took, err := b.refill(ctx)
	edits, editErr := stopEditing()
	if err := errors.Join(err, editErr); err != nil {
		return err
	}
	keys, err := b.redis.DBSize(ctx).Result()
	if err != nil {
		return err
	}
	b.show("from empty to complete", "%.1f s", took.Seconds())
	b.show("edits meanwhile", "%s", spread(edits))
	b.atLeast("keys in Redis", "%.0f", float64(keys), manyLinks)
	b.atLeast("links/s", "%.0f", manyLinks/took.Seconds(), 50_000)
	return nil
}
