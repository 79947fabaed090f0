package lookup

import (
	"slices"
	"time"

	"waypost/internal/edge/projection"
)

// flight is one read from the servers, shared by the requests that need it.
type flight struct {
	exact  string
	family uint64
	era    uint32
	began  time.Time
	// overtaken means that the record changed during the read. The stripe's lock guards it.
	overtaken bool

	done chan struct{}
	got  reading
}

// join returns the flight for a query. A caller that leads it must read, and then call land.
func (c *cache) join(q *projection.Query) (f *flight, leads bool) {
	s := c.stripe(q.Family)
	s.mu.Lock()
	defer s.mu.Unlock()
	era := c.era.Load()
	for _, f := range s.flights {
		// A flight past its budget sat through a pause of the node, and may bring back anything.
		if f.exact == string(q.Exact) && !f.overtaken && f.era == era && time.Since(f.began) < searchBudget {
			return f, false
		}
	}
	f = &flight{exact: string(q.Exact), family: q.Family, era: era, began: time.Now(), done: make(chan struct{})}
	s.flights = append(s.flights, f)
	return f, true
}

// land remembers what a flight read, and returns it, unless a stop beats it.
func (c *cache) land(f *flight, q *projection.Query, got reading, now time.Time) reading {
	s := c.stripe(q.Family)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flights = slices.DeleteFunc(s.flights, func(other *flight) bool { return other == f })
	if got.tier != NoTier {
		if stop := c.deny.find(q); projection.VersionOf(stop.Record) > projection.VersionOf(got.Record) {
			got.Entry = stop
		}
		c.remember(s, f, q, &got, now)
	}
	f.got = got
	close(f.done)
	return got
}

func (c *cache) remember(s *stripe, f *flight, q *projection.Query, got *reading, now time.Time) {
	switch {
	case got.Record == nil && (!got.current || f.overtaken):
	case got.Record == nil:
		c.forget(s, q)
		s.rememberMiss(q, f.era, now)
	case got.current && !f.overtaken && f.era == c.era.Load():
		c.put(s, got.Key, toCached(got.Record, f.era, now))
	default: // it may be behind what is here already, and is read again once Redis can say
		if held := c.get(s, got.Key); len(held) > 0 {
			got.Record = newer(got.Record, held.record())
		}
		c.put(s, got.Key, toCached(got.Record, inDoubt, now))
	}
}
