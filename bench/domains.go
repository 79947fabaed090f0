package main

import (
	"context"
	"fmt"
	"net/http"

	"golang.org/x/sync/errgroup"
)

const (
	manyDomains = 12_000
	// cacheFillingLinks is more than a node with TLS has room for.
	cacheFillingLinks = 550_000
)

// brandedHost names the nth branded domain, counting from 0. load.lua and seedDomains spell it too.
func brandedHost(n int) string { return fmt.Sprintf("go%d.example", n) }

func domains(ctx context.Context, b *bench) error {
	if err := b.copyLinks(ctx, usualLinks); err != nil {
		return err
	}
	if err := b.seedDomains(ctx); err != nil {
		return fmt.Errorf("seed domains: %w", err)
	}
	if err := b.seed(ctx, cacheFillingLinks); err != nil {
		return err
	}
	shared, err := b.startTLSNode(ctx)
	if err != nil {
		return err
	}
	node, err := b.startTLSNode(ctx)
	if err != nil {
		return err
	}
	if err := warm(ctx, shared, usualLinks); err != nil {
		return err
	}
	if err := visitEveryDomain(ctx, node); err != nil {
		return err
	}
	l := load{pattern: "zipf", links: usualLinks}
	branded := l
	branded.domains = manyDomains
	ratios, err := b.compare([2]string{"one domain", "12,000 domains"},
		[2]contender{b.under(ctx, shared, l), b.under(ctx, node, branded)})
	if err != nil {
		return err
	}
	b.atLeast("rate against one domain", "%.2f", ratios.rate, 0.9)
	b.show("CPU a request against one domain", "%.2f", ratios.cpu)
	if err := b.judgeMemory(node, "node's peak memory"); err != nil {
		return err
	}
	if err := warm(ctx, node, cacheFillingLinks); err != nil {
		return err
	}
	if err := visitEveryDomain(ctx, node); err != nil {
		return err
	}
	m, err := node.metrics(ctx)
	if err != nil {
		return err
	}
	b.show("link cache filled", "%.0f MiB", m.sum("waypost_redirect_cache_bytes", "")/(1<<20))
	b.atLeast("certificates in memory", "%.0f", m.sum("waypost_redirect_cached_certificates", ""), manyDomains)
	return b.judgeMemory(node, "with the link cache full too")
}

func (b *bench) judgeMemory(node *server, name string) error {
	memory, err := node.peakMemory()
	if err == nil {
		b.atMost(name, "%.0f MB", memory/megabyte, 256)
	}
	return err
}

// visitEveryDomain has the node load each domain's certificate and site, and then each of their links.
func visitEveryDomain(ctx context.Context, node *server) error {
	v := visitorOf(node)
	defer v.client.CloseIdleConnections()
	group, ctx := errgroup.WithContext(ctx)
	for first := range handshakers {
		group.Go(func() error {
			for n := first; n < manyDomains && ctx.Err() == nil; n += handshakers {
				if err := visitOverTLS(node, brandedHost(n), "/"); err != nil {
					return err
				}
			}
			for n := first + 1; n <= usualLinks && ctx.Err() == nil; n += handshakers {
				on := visitor{v.client, brandedHost(scramble(n) % manyDomains)}
				if err := on.await(code(n), http.StatusFound); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}
