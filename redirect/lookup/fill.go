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
	// cold is set if Redis leaves the link to the replica.
	cold *projection.ColdError
	// current means that no announced change is missing from it.
	current bool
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
	wanted := held == nil || held.aged(search.At) || got.evicted || got.cold != nil
	if evicted := got.evicted; got.tier == NoTier && s.replica != nil && wanted {
		got = s.replica.read(q, got.cold, search.began.Add(searchBudget))
		if got.evicted = evicted; got.current && got.Record == nil && !s.missesProve() {
			got = reading{}
		}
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
	switch cold, isCold := errors.AsType[projection.ColdError](err); {
	case isCold:
		return reading{cold: &cold}
	case err != nil:
		return reading{evicted: errors.Is(err, projection.ErrEvicted)}
	case entry.Key != "":
		if entry.Check() != nil {
			return reading{}
		}
		return reading{Entry: entry, tier: Redis, current: true}
	case q.Kind() == projection.KindTenant:
		entry = projection.Entry{Key: projection.Key(q.Exact), Record: neverSuspended}
		return reading{Entry: entry, tier: Redis, current: true}
	case !s.missesProve():
		return reading{}
	}
	return reading{tier: Redis, wasted: true, current: true}
}
