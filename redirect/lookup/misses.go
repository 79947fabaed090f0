package lookup

import (
	"hash/maphash"
	"time"

	"waypost/internal/edge/projection"
)

const (
	missesPerStripe     = 64
	hostMissesPerStripe = 8
	missLifetime        = 10 * time.Second
)

// miss is a code or a hostname that Redis did not have. Each has a table of its own, of a fixed
// size, so a scan can push out only other misses of its kind.
type miss struct {
	spelling uint64
	era      uint32
	second   uint32
}

// The seed is secret, so nobody can craft a miss that hides another spelling.
var missSeed = maphash.MakeSeed()

// missSlot is shared by all spellings of a code, so that a new link clears whichever is there.
func (s *stripe) missSlot(kind projection.Kind, family uint64) *miss {
	if kind == projection.KindLink {
		return &s.misses[family/stripeCount%missesPerStripe]
	}
	return &s.hostMisses[family/stripeCount%hostMissesPerStripe]
}

func (s *stripe) rememberMiss(q *projection.Query, era uint32, now time.Time) {
	*s.missSlot(q.Kind(), q.Family) = miss{maphash.Bytes(missSeed, q.Exact), era, uint32(now.Unix())}
}

func (c *cache) knownAbsent(q *projection.Query, now time.Time) bool {
	s := c.stripe(q.Family)
	s.mu.Lock()
	m := *s.missSlot(q.Kind(), q.Family)
	s.mu.Unlock()
	return m.era == c.era.Load() && m.spelling == maphash.Bytes(missSeed, q.Exact) &&
		uint32(now.Unix())-m.second < uint32(missLifetime/time.Second)
}
