package lookup

import (
	"hash/maphash"
	"time"

	"waypost/internal/projection"
)

const (
	missesPerStripe = 64
	missLifetime    = 10 * time.Second
)

// miss is a code that Redis did not have. Misses have a table of their own, of a fixed size,
// so a scan can push out only other misses.
type miss struct {
	spelling uint64
	era      uint32
	second   uint32
}

// The seed is secret, so nobody can craft a miss that hides another spelling.
var missSeed = maphash.MakeSeed()

// missSlot is shared by all spellings of a code, so that a new link clears whichever is there.
func (s *stripe) missSlot(family uint64) *miss { return &s.misses[family/stripeCount%missesPerStripe] }

func (s *stripe) rememberMiss(q *projection.Query, era uint32, now time.Time) {
	*s.missSlot(q.Family) = miss{maphash.Bytes(missSeed, q.Exact), era, uint32(now.Unix())}
}

func (c *cache) knownAbsent(q *projection.Query, now time.Time) bool {
	s := c.stripe(q.Family)
	s.mu.Lock()
	m := *s.missSlot(q.Family)
	s.mu.Unlock()
	return m.era == c.era.Load() && m.spelling == maphash.Bytes(missSeed, q.Exact) &&
		uint32(now.Unix())-m.second < uint32(missLifetime/time.Second)
}
