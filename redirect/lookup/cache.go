package lookup

import (
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"waypost/internal/edge/projection"
)

const (
	maxAge = 5 * time.Minute

	stripeCount      = 1024
	parentsPerStripe = 128
)

// cache is all that a node remembers. A copy is never older than the deny-set's record, since
// both a stop and a fill see to that under the stripe's lock. So a hit need not ask the deny-set.
type cache struct {
	links *table
	deny  *denySet

	sites, certificates *details
	// era rises when a feed has missed entries, which puts every earlier copy in doubt.
	era     atomic.Uint32
	stripes [stripeCount]stripe
}

// stripe orders the writes to some families of keys. A hit does not take its lock.
type stripe struct {
	mu         sync.Mutex
	flights    []*flight
	misses     [missesPerStripe]miss
	hostMisses [hostMissesPerStripe]miss
	// Tenants and hosts are kept apart, so that links cannot push out a record that all of them need.
	// The map is replaced, never changed.
	parents atomic.Pointer[map[string]cached]
}

// cached is a record behind the era and the second in which it was read.
type cached []byte

const (
	headerSize = 8
	// inDoubt is the era of a copy that may be served only while the servers fail.
	inDoubt = 0
)

func toCached(record []byte, era uint32, at time.Time) cached {
	out := order.AppendUint32(make([]byte, 0, headerSize+len(record)), era)
	return append(order.AppendUint32(out, uint32(at.Unix())), record...)
}

// outdated marks a record that the servers are known to have replaced.
func outdated(record []byte) cached { return toCached(record, inDoubt, time.Unix(0, 0)) }

func (s cached) era() uint32    { return order.Uint32(s) }
func (s cached) record() []byte { return s[headerSize:] }

// aged looks both ways, so that a clock set back cannot keep a copy young.
func (s cached) aged(now time.Time) bool {
	seconds := now.Unix() - int64(order.Uint32(s[4:]))
	return max(seconds, -seconds) >= int64(maxAge/time.Second)
}

func newCache(links *table) *cache {
	c := &cache{links: links, deny: newDenySet()}
	c.sites, c.certificates = newDetails(siteBytes, siteOverhead), newDetails(certificateBytes, certificateOverhead)
	c.era.Store(inDoubt + 1)
	for i := range c.stripes {
		c.stripes[i].parents.Store(&map[string]cached{})
	}
	return c
}

func (c *cache) stripe(family uint64) *stripe { return &c.stripes[family%stripeCount] }

func (c *cache) fresh(held cached, now time.Time) bool {
	return held.era() == c.era.Load() && !held.aged(now)
}

// load returns the copy that answers the query, or nil. A link's is written into the buffer.
func (c *cache) load(buffer *[]byte, q *projection.Query) cached {
	if kind := q.Kind(); kind == projection.KindTenant || kind == projection.KindHost {
		return (*c.stripe(q.Family).parents.Load())[string(q.Exact)] // Unlike get, this copies no key.
	} else if kind != projection.KindLink {
		return c.get(c.stripe(q.Family), projection.Key(q.Exact))
	}
	if *buffer = c.links.get((*buffer)[:0], q.Exact); len(*buffer) == 0 {
		*buffer = c.links.get(*buffer, q.Alias)
	}
	if len(*buffer) == 0 {
		return nil
	}
	return *buffer
}

// lastKnown returns the newest record in memory, however old, or nil.
func (c *cache) lastKnown(q *projection.Query) []byte {
	if held := c.load(new([]byte), q); held != nil {
		return held.record()
	}
	return c.deny.find(q).Record
}

func (c *cache) get(s *stripe, key projection.Key) cached {
	switch key.Kind() {
	case projection.KindTenant, projection.KindHost:
		return (*s.parents.Load())[string(key)]
	case projection.KindSite:
		return c.sites.get(key)
	case projection.KindCertificate:
		return c.certificates.get(key)
	default:
		return c.links.get(nil, []byte(key))
	}
}

// put needs the stripe's lock. An empty value forgets the key.
func (c *cache) put(s *stripe, key projection.Key, value cached) {
	switch key.Kind() {
	case projection.KindTenant, projection.KindHost:
		s.putParent(string(key), value)
	case projection.KindSite:
		c.sites.set(key, value)
	case projection.KindCertificate:
		c.certificates.set(key, value)
	default:
		c.links.set([]byte(key), value)
	}
}

// forget needs the stripe's lock.
func (c *cache) forget(s *stripe, q *projection.Query) {
	if q.Kind() == projection.KindLink {
		c.links.set(q.Exact, nil)
		c.links.set(q.Alias, nil)
	} else if key := projection.Key(q.Exact); c.get(s, key) != nil {
		c.put(s, key, nil)
	}
}

func (s *stripe) putParent(key string, value cached) {
	parents := maps.Clone(*s.parents.Load())
	delete(parents, key)
	for other := range parents {
		if len(parents) < parentsPerStripe {
			break
		}
		delete(parents, other)
	}
	if len(value) > 0 {
		parents[key] = value
	}
	s.parents.Store(&parents)
}

// changed takes in an entry from a feed. A stop has a record; a routine change has none.
// The copy stays, in doubt, as it is still better than a 503 if Redis fails next.
func (c *cache) changed(entry projection.Entry, now time.Time) {
	family := entry.Key.Family()
	s := c.stripe(family)
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(entry.Record) > 0 {
		c.deny.add(entry, now)
	}
	if held := c.get(s, entry.Key); len(held) > 0 {
		c.put(s, entry.Key, outdated(newer(held.record(), entry.Record)))
	}
	*s.missSlot(entry.Key.Kind(), family) = miss{}
	for _, f := range s.flights {
		f.overtaken = f.overtaken || f.family == family
	}
}

// newer prefers the first of two records with one version.
func newer(a, b []byte) []byte {
	if projection.VersionOf(b) > projection.VersionOf(a) {
		return b
	}
	return a
}
