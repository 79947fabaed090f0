// Package checker owns the clients' side of a test of failure: a seeded, mixed load that keeps its own
// record of what it was told, and the check of the product's promises against that record.
package checker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"waypost/e2e/harness"
)

const (
	writers         = 4
	visitorsPerNode = 4
	firstLinks      = 3
)

// Options say what to load. The installation must have RATE_LIMITS off, and a shipper for each node.
type Options struct {
	Seed uint64
	// Operator needs only its key.
	Operator harness.Client
	// APIs and Nodes are base URLs.
	APIs, Nodes []string
	// Settings are those of a `waypost serve`, with which Check runs `waypost wallet verify`.
	Settings harness.Env
	// WritesPerSecond is 20 by default, and VisitsPerSecond 200. Each is for all processes together.
	WritesPerSecond, VisitsPerSecond int
	// Patience is how long Check waits for each thing to settle: 90 s by default.
	Patience time.Duration
	// Unexplained503s is the budget for 503s outside the declared outages. The other budgets are in budget.go.
	Unexplained503s int
}

// Checker is a running load, in a tenant of its own. Its methods are safe for concurrent use.
type Checker struct {
	options Options
	tenant  harness.Tenant
	price   int64
	record  record

	stop    context.CancelFunc
	abandon context.CancelFunc
	running sync.WaitGroup
}

// Start makes a tenant and its first links, and then runs the load until Stop, or until ctx ends.
func Start(ctx context.Context, o Options) (*Checker, error) {
	if len(o.APIs) == 0 || len(o.Nodes) == 0 {
		return nil, errors.New("a checker needs an API and a node")
	}
	o.WritesPerSecond, o.VisitsPerSecond = cmp.Or(o.WritesPerSecond, 20), cmp.Or(o.VisitsPerSecond, 200)
	o.Patience, o.Operator.APIURL = cmp.Or(o.Patience, 90*time.Second), o.APIs[0]
	c := &Checker{options: o}
	if err := c.provision(ctx); err != nil {
		return nil, fmt.Errorf("make the checker's tenant: %w", err)
	}
	// A call in hand outlives the load, so that its outcome becomes known.
	calls, abandon := context.WithCancel(ctx)
	load, stop := context.WithCancel(calls)
	c.stop, c.abandon = stop, abandon

	tooSlow := time.AfterFunc(o.Patience, abandon)
	defer tooSlow.Stop()
	for i := range writers {
		writer := &writer{Checker: c, name: i, random: rand.New(rand.NewPCG(o.Seed, uint64(i)))}
		for range firstLinks {
			writer.create(calls)
		}
		c.repeat(load, writers*time.Second/time.Duration(o.WritesPerSecond), func() { writer.step(calls) })
	}
	if problems := c.record.problems(); len(problems) > 0 {
		c.Stop()
		return nil, fmt.Errorf("make the first links: %s", problems[0])
	}
	visitors := visitorsPerNode * len(o.Nodes)
	for i := range visitors {
		random, node := rand.New(rand.NewPCG(o.Seed, uint64(writers+i))), o.Nodes[i%len(o.Nodes)]
		c.repeat(load, time.Duration(visitors)*time.Second/time.Duration(o.VisitsPerSecond), func() {
			c.visit(calls, node, c.record.pick(random))
		})
	}
	c.watchStalls(load)
	return c, nil
}

func (c *Checker) provision(ctx context.Context) (err error) {
	if c.tenant, err = c.options.Operator.NewTenant(ctx, "Checker", 0); err != nil {
		return err
	}
	var tenant struct {
		Wallet struct{ PricePerLink struct{ Amount int64 } }
	}
	err = c.tenant.Do(ctx, `{ tenant { wallet { pricePerLink { amount } } } }`, nil, &tenant)
	c.price = tenant.Wallet.PricePerLink.Amount
	return err
}

func (c *Checker) repeat(ctx context.Context, every time.Duration, step func()) {
	c.running.Go(func() {
		ticks := time.NewTicker(every)
		defer ticks.Stop()
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
			case <-ticks.C:
				step()
			}
		}
	})
}

// watchStalls notes when this process was itself not run. No bound can be asked of a machine in that state.
func (c *Checker) watchStalls(ctx context.Context) {
	const tick, stall = 10 * time.Millisecond, 100 * time.Millisecond
	last := time.Now()
	c.record.update(func(r *record) { r.load = window{last, last} })
	c.repeat(ctx, tick, func() {
		now := time.Now()
		c.record.update(func(r *record) {
			if r.load.to = now; now.Sub(last) >= tick+stall {
				r.stalls = append(r.stalls, window{last, now})
			}
		})
		last = now
	})
}

// Outage declares a time in which nodes could not hear of changes: Redis was unreachable or being
// rebuilt, or a node was cut off. It excuses 503s, and an out-of-date answer until the change's bound has
// passed again.
func (c *Checker) Outage(from, to time.Time) {
	c.record.update(func(r *record) { r.outages = append(r.outages, window{from, to}) })
}

// NodeAway declares a time in which a node was dead, paused or not yet ready. It explains that node's 503s and
// silence, and excuses no out-of-date answer.
func (c *Checker) NodeAway(node *harness.Service, from, to time.Time) {
	c.record.update(func(r *record) { r.absences = append(r.absences, nodeWindow{node.URL, window{from, to}}) })
}

// KillNode kills a node, which may lose the clicks of its last 100 ms.
func (c *Checker) KillNode(node *harness.Service) {
	from := time.Now()
	node.Kill()
	c.record.update(func(r *record) { r.kills = append(r.kills, nodeWindow{node.URL, window{from, time.Now()}}) })
}

// Progress counts the writes acknowledged and the redirects served so far.
func (c *Checker) Progress() (writes, redirects int) {
	c.record.update(func(r *record) { writes, redirects = r.writes, r.redirects })
	return writes, redirects
}

// Stop ends the load, and waits until the outcome of each write is known, for which an API must be up.
// It may be called again.
func (c *Checker) Stop() {
	c.stop()
	defer c.abandon()
	defer time.AfterFunc(c.options.Patience, c.abandon).Stop()
	c.running.Wait()
}
