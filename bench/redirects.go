package main

import (
	"context"
	"fmt"
	"time"
)

const (
	usualLinks = 100_000
	peakRate   = 12_000
)

// warmNode seeds links, and starts a pinned node that has served each of them.
func (b *bench) warmNode(ctx context.Context, links int) (*server, error) {
	if err := b.seed(ctx, links); err != nil {
		return nil, err
	}
	node, err := b.startNode(ctx, onServerCore)
	if err != nil {
		return nil, err
	}
	return node, warm(ctx, node, links)
}

// besideNginx returns the ratios of a warm node to nginx.
func (b *bench) besideNginx(ctx context.Context, l load) (result, error) {
	node, err := b.warmNode(ctx, l.links)
	if err != nil {
		return result{}, err
	}
	nginx, err := b.startNginx(ctx)
	if err != nil {
		return result{}, err
	}
	ratios, err := b.compare([2]string{"nginx", "waypost"}, [2]contender{b.under(ctx, nginx, l), b.under(ctx, node, l)})
	if err != nil {
		return result{}, err
	}
	b.showRatios(ratios)
	return ratios, checkClicksLogged(ctx, node)
}

func (b *bench) showRatios(r result) {
	b.show("against nginx", "rate %.2f, p99 %.2f, CPU a request %.2f", r.rate, r.p99, r.cpu)
}

// checkClicksLogged refuses a figure that was bought by dropping clicks.
func checkClicksLogged(ctx context.Context, node *server) error {
	for began := time.Now(); ; time.Sleep(100 * time.Millisecond) {
		m, err := node.metrics(ctx)
		served, logged := m.sum("waypost_redirect_requests_total", `state="live"`),
			m.sum("waypost_clicklog_written_total", "")
		if err != nil || logged == served {
			return err
		}
		if time.Since(began) > 5*time.Second {
			return fmt.Errorf("the node served %.0f redirects but logged %.0f clicks", served, logged)
		}
	}
}

func zipf(ctx context.Context, b *bench) error {
	ratios, err := b.besideNginx(ctx, load{pattern: "zipf", links: usualLinks})
	if err != nil {
		return err
	}
	b.atLeast("requests/s against nginx", "%.2f", ratios.rate, 1.05)
	// Where wrk is the limit, the rates would be level whatever the servers cost.
	b.atLeast("requests a CPU second against nginx", "%.2f", 1/ratios.cpu, 0.9)
	b.atMost("p99 against nginx", "%.2f", ratios.p99, 2)
	return nil
}

func hot(ctx context.Context, b *bench) error {
	_, err := b.besideNginx(ctx, load{pattern: "hot", links: usualLinks})
	return err
}

func connect(ctx context.Context, b *bench) error {
	ratios, err := b.besideNginx(ctx, load{pattern: "zipf", links: usualLinks, newConnections: true})
	if err == nil {
		b.atMost("CPU a request against nginx", "%.2f", ratios.cpu, 1.1)
	}
	return err
}

// cold gives each round a new node, and more links than the round can reach.
func cold(ctx context.Context, b *bench) error {
	l := load{pattern: "each", links: usualLinks * int(b.round.Seconds())}
	if err := b.seed(ctx, l.links); err != nil {
		return err
	}
	nginx, err := b.startNginx(ctx)
	if err != nil {
		return err
	}
	var fromRedis, served float64
	newNode := func(round int) (result, error) {
		node, err := b.startNode(ctx, onServerCore)
		if err != nil {
			return result{}, err
		}
		defer node.Stop(stopGrace)
		got, err := b.hammer(ctx, node, l, round)
		if err != nil {
			return result{}, err
		}
		m, err := node.metrics(ctx)
		fromRedis += m.sum("waypost_redirect_requests_total", `tier="redis"`)
		served += m.sum("waypost_redirect_requests_total", "")
		return got, err
	}
	ratios, err := b.compare([2]string{"nginx", "waypost"}, [2]contender{b.under(ctx, nginx, l), newNode})
	if err != nil {
		return err
	}
	b.showRatios(ratios)
	b.show("read from Redis", "%.1f%%", 100*fromRedis/served)
	b.atLeast("requests/s against nginx", "%.2f", ratios.rate, 0.6)
	return nil
}

func unknown(ctx context.Context, b *bench) error {
	if err := b.seed(ctx, usualLinks); err != nil {
		return err
	}
	nginx, err := b.startNginx(ctx)
	if err != nil {
		return err
	}
	l := load{pattern: "unknown", links: usualLinks, oneClient: true}
	for _, c := range []struct{ name, limits string }{
		{"waypost, limits off (404)", "off"}, {"waypost, limits on (429)", "on"},
	} {
		node, err := b.startNode(ctx, onServerCore, "WAYPOST_RATE_LIMITS="+c.limits)
		if err != nil {
			return err
		}
		ratios, err := b.compare([2]string{"nginx", c.name},
			[2]contender{b.under(ctx, nginx, l), b.under(ctx, node, l)})
		if err != nil {
			return err
		}
		b.showRatios(ratios)
		b.atLeast("requests/s against nginx", "%.2f", ratios.rate, 0.95)
		memory, err := node.peakMemory()
		if err != nil {
			return err
		}
		b.show("node's peak memory", "%.0f MB", memory/megabyte)
	}
	return nil
}

func peak(ctx context.Context, b *bench) error {
	node, err := b.warmNode(ctx, usualLinks)
	if err != nil {
		return err
	}
	v := visitorOf(node)
	latencies, err := pace(ctx, peakRate, time.Duration(b.rounds)*b.round, func(int) error {
		return v.follow(zipfRank(usualLinks))
	})
	if err != nil {
		return err
	}
	b.show(fmt.Sprintf("%d requests", len(latencies)), "%s", spread(latencies))
	b.atMost("p99", "%.2f ms", milliseconds(quantile(latencies, 0.99)), 5)
	return checkClicksLogged(ctx, node)
}
