package lookup

import (
	"context"
	"errors"
	"time"

	"waypost/internal/edge/projection"
)

// Both run from a search's first read, however many it needs.
const (
	redisBudget  = 150 * time.Millisecond
	searchBudget = 220 * time.Millisecond
)

// reading is what the servers said. With NoTier they could not say; otherwise no record means no link.
type reading struct {
	projection.Entry
	tier   Tier
	wasted bool
	// evicted means that Redis could not say because it has evicted keys.
	evicted bool
}

// Only a tenant that was once suspended has a record. This one is cached for the others.
var neverSuspended = new(projection.Record).Encode()

// fill reads the search's query from the servers, or waits for a read that is under way.
func (s *Store) fill(search *Search, held cached) reading {
	if search.began.IsZero() {
		search.began = time.Now()
	}
	q := &search.query
	flight, leads := s.cache.join(q)
	if !leads {
		select {
		case <-flight.done:
			return flight.got
		case <-time.After(searchBudget - time.Since(search.began)):
			return reading{}
		}
	}
	got := s.readRedis(q, search.began.Add(redisBudget))
	// A recent copy is served as it is, which saves the replica for the links that have none.
	if got.tier == NoTier && s.replica != nil && (held == nil || held.aged(search.At) || got.evicted) {
		evicted := got.evicted
		got = s.replica.read(q, search.began.Add(searchBudget))
		got.evicted = evicted
	}
	return s.cache.land(flight, q, got, search.At)
}

func (s *Store) readRedis(q *projection.Query, deadline time.Time) reading {
	if s.breaker.isOpen() || time.Until(deadline) <= 0 {
		return reading{}
	}
	ctx, cancel := context.WithDeadline(context.Background(), deadline)
	defer cancel()
	entry, err := s.redis.Get(ctx, q)
	if err != nil && !errors.Is(err, projection.ErrUnvouched) {
		s.breaker.failed(deadline)
		return reading{}
	}
	s.breaker.reset()
	switch {
	case err != nil:
		return reading{evicted: errors.Is(err, projection.ErrEvicted)}
	case entry.Key != "":
		if entry.Check() != nil {
			return reading{}
		}
		return reading{Entry: entry, tier: Redis}
	case q.Kind() == projection.KindTenant:
		return reading{Entry: projection.Entry{Key: projection.Key(q.Exact), Record: neverSuspended}, tier: Redis}
	case !s.missesProve():
		return reading{}
	}
	return reading{tier: Redis, wasted: true}
}
