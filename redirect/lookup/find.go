package lookup

import (
	"time"

	"waypost/internal/edge/codes"
	"waypost/internal/edge/projection"
)

// Outcome says how a search ended.
type Outcome uint8

const (
	// Found means that the search holds the records that it was for.
	Found Outcome = iota
	// Absent means that there is certainly no such thing.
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
	Hostname, Code []byte // Find cuts from Code any punctuation that it had to ignore.
	At             time.Time
	// MayRead is asked before a code or hostname that is not cached is read from a server.
	MayRead func() bool

	// The records are valid until the next search. Host is zero unless it was found.
	Link, Tenant projection.Record
	Host         projection.Host
	Site         projection.Site
	// Tier is the last in the order above that the search needed.
	Tier Tier
	// Wasted means that a server was asked, and had no such link or host.
	Wasted bool

	query   projection.Query
	buffer  []byte
	trusted bool
	began   time.Time // zero until a server is asked
}

// Find looks a code up. It does not allocate when the link is cached, and never takes over 250 ms.
func (s *Store) Find(search *Search) Outcome {
	// The host comes first, so that a name which is not served never touches what is known of links.
	host := s.FindHost(search)
	if host == Absent || host == Refused {
		return host
	}
	return s.findOnHost(search, host, true)
}

// FindInstead goes on with a search that found its host and no link, for another Code, spelled exactly.
// It keeps to the same time limit.
func (s *Store) FindInstead(search *Search) Outcome {
	if search.Host == (projection.Host{}) {
		return Absent
	}
	return s.findOnHost(search, Found, false)
}

func (s *Store) findOnHost(search *Search, host Outcome, mayTrim bool) Outcome {
	search.Tier = NoTier // A stale host would hide where the link came from.
	outcome := s.findLink(search, search.Code)
	if outcome == Absent && mayTrim {
		if trimmed := codes.TrimTrailing(search.Code); len(trimmed) > 0 && len(trimmed) < len(search.Code) {
			search.Code = trimmed
			outcome = s.findLink(search, trimmed)
		}
	}
	if outcome == Found {
		search.Wasted = false
		if search.Link.State == projection.Blocked { // nothing about the tenant or the host could change that
			search.Tenant = projection.Record{}
			return Found
		}
	}
	if host == Unavailable {
		search.Tier = NoTier
		return Unavailable
	}
	if outcome != Found {
		return outcome
	}
	search.query.SetTenant(&search.Link.TenantID)
	return s.findRecord(search, &search.Tenant)
}

func (s *Store) findLink(search *Search, code []byte) Outcome {
	search.query.SetLink(search.Hostname, code)
	return s.findRecord(search, &search.Link)
}

func (s *Store) findRecord(search *Search, into *projection.Record) Outcome {
	record, outcome := s.find(search)
	if outcome == Found && into.Decode(record) != nil {
		return Unavailable
	}
	return outcome
}

// find returns the record that answers the search's query.
func (s *Store) find(search *Search) ([]byte, Outcome) {
	q := &search.query
	held := s.cache.load(&search.buffer, q)
	switch {
	case held != nil && search.trusted && s.cache.fresh(held, search.At):
		search.Tier = max(search.Tier, Cache)
		return held.record(), Found
	case held != nil || !namedByVisitor(q):
	case search.trusted && s.missesProve() && s.cache.knownAbsent(q, search.At):
		search.Tier = max(search.Tier, Cache)
		return nil, Absent
	case !search.MayRead():
		return nil, Refused
	}

	got := s.fill(search, held)
	search.Wasted = search.Wasted || got.wasted
	if got.tier == NoTier {
		got.Record = s.cache.lastKnown(q)
		// A Redis that evicts takes stops and loses them, with their stream. So a copy that may have missed one is no
		// use.
		if got.Record == nil || got.evicted && !s.heardAllSince(search, held) && !isStop(q, got.Record) {
			search.Tier = NoTier
			return nil, Unavailable
		}
		got.tier = Stale
	}
	search.Tier = max(search.Tier, got.tier)
	if got.Record == nil {
		return nil, Absent
	}
	return got.Record, Found
}

// heardAllSince reports whether the feeds have brought every change since a copy was read, and none was to it.
func (s *Store) heardAllSince(search *Search, held cached) bool {
	return held != nil && search.trusted && held.era() == s.cache.era.Load()
}

func isStop(q *projection.Query, raw []byte) bool {
	var record projection.Record
	kind := q.Kind()
	return (kind == projection.KindLink || kind == projection.KindTenant) &&
		record.Decode(raw) == nil && record.State != projection.Live
}

// namedByVisitor tells the records that anyone can ask for from those that another record leads to.
func namedByVisitor(q *projection.Query) bool {
	return q.Kind() == projection.KindLink || q.Kind() == projection.KindHost
}
