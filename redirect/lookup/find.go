package lookup

import (
	"time"

	"waypost/internal/codes"
	"waypost/internal/projection"
)

// Outcome says how a search ended.
type Outcome uint8

const (
	// Found means that the search holds the link's record and its tenant's.
	Found Outcome = iota
	// Absent means that there is certainly no such link.
	Absent
	// Unavailable means that no tier could say.
	Unavailable
	// Refused means that nothing was cached, and MayRead forbade a read.
	Refused
)

// Tier is where an answer came from.
type Tier uint8

// Stale is the cache, while the tiers behind it fail.
const (
	NoTier Tier = iota
	Cache
	Redis
	Replica
	Stale
)

// TierNames is indexed by Tier.
var TierNames = [...]string{"none", "cache", "redis", "replica", "stale"}

// Search is one request's question and its result. Reusing one reuses its buffers.
type Search struct {
	Hostname, Code []byte
	At             time.Time
	// MayRead is asked before a code that is not cached is read from a server.
	MayRead func() bool

	// Link and Tenant are valid until the next Find.
	Link, Tenant projection.Record
	// Tier is the last in the order above that the search needed.
	Tier Tier
	// Wasted means that a server was asked, and had no such link.
	Wasted bool

	query   projection.Query
	buffer  []byte
	trusted bool
	began   time.Time // zero until a server is asked
}

// Find looks a code up. It does not allocate when the link is cached, and never takes over 250 ms.
func (s *Store) Find(search *Search) Outcome {
	search.Tier, search.Wasted, search.began = NoTier, false, time.Time{}
	// Asked before the cache is read, or a feed could catch up in between and vouch for an old copy.
	search.trusted = s.caughtUp()

	outcome := s.findLink(search, search.Code)
	if outcome == Absent {
		if trimmed := codes.TrimTrailing(search.Code); len(trimmed) > 0 && len(trimmed) < len(search.Code) {
			outcome = s.findLink(search, trimmed)
		}
	}
	if outcome != Found {
		return outcome
	}
	search.Wasted = false
	if search.Link.State == projection.Blocked { // nothing about the tenant could change that
		search.Tenant = projection.Record{}
		return Found
	}
	search.query.SetTenant(&search.Link.TenantID)
	return s.find(search, &search.Tenant)
}

func (s *Store) findLink(search *Search, code []byte) Outcome {
	search.query.SetLink(search.Hostname, code)
	return s.find(search, &search.Link)
}

func (s *Store) find(search *Search, into *projection.Record) Outcome {
	q := &search.query
	held := s.cache.load(&search.buffer, q)
	switch {
	case held != nil && search.trusted && s.cache.fresh(held, search.At):
		search.Tier = max(search.Tier, Cache)
		return decode(held.record(), into)
	case held != nil || q.ForTenant():
	case search.trusted && s.missesProve() && s.cache.knownAbsent(q, search.At):
		search.Tier = max(search.Tier, Cache)
		return Absent
	case !search.MayRead():
		return Refused
	}

	got := s.fill(search, held)
	search.Wasted = search.Wasted || got.wasted
	if got.tier == NoTier {
		if got.Record = s.cache.lastKnown(q); got.Record == nil {
			search.Tier = NoTier
			return Unavailable
		}
		got.tier = Stale
	}
	search.Tier = max(search.Tier, got.tier)
	if got.Record == nil {
		return Absent
	}
	return decode(got.Record, into)
}

func decode(record []byte, into *projection.Record) Outcome {
	if into.Decode(record) != nil {
		return Unavailable
	}
	return Found
}
