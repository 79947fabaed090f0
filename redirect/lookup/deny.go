package lookup

import (
	"math"
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"waypost/internal/edge/projection"
)

const (
	// denyBytes has room for a whole stream of stops.
	denyBytes = 32 << 20
	// stopOverhead is about what the list and the map spend on an entry.
	stopOverhead = 200
)

// denySet holds the recent stops. Each is a floor: no record with a lower version is served.
type denySet struct {
	mu    sync.RWMutex
	stops *simplelru.LRU[projection.Key, stop] // oldest first, since reads only peek
	bytes int
}

type stop struct {
	projection.Entry
	heardAt time.Time
}

func (s stop) size() int { return stopOverhead + len(s.Key) + len(s.Record) }

func newDenySet() *denySet {
	d := &denySet{}
	// It fails only for a size under 1.
	d.stops, _ = simplelru.NewLRU(math.MaxInt32, func(_ projection.Key, gone stop) { d.bytes -= gone.size() })
	return d
}

func (d *denySet) add(entry projection.Entry, now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if earlier, ok := d.stops.Peek(entry.Key); ok {
		entry.Record = newer(entry.Record, earlier.Record)
		d.stops.Remove(entry.Key)
	}
	added := stop{entry, now}
	d.stops.Add(entry.Key, added)
	for d.bytes += added.size(); d.bytes > denyBytes; {
		d.stops.RemoveOldest()
	}
}

// find returns the stop that answers the query, or an empty entry.
func (d *denySet) find(q *projection.Query) projection.Entry {
	d.mu.RLock()
	defer d.mu.RUnlock()
	if d.bytes == 0 {
		return projection.Entry{}
	}
	found, ok := d.stops.Peek(projection.Key(q.Exact))
	if !ok {
		found, _ = d.stops.Peek(projection.Key(q.Alias))
	}
	return found.Entry
}

// covers reports whether the set has this stop, or a later one.
func (d *denySet) covers(entry projection.Entry) bool {
	d.mu.RLock()
	defer d.mu.RUnlock()
	held, ok := d.stops.Peek(entry.Key)
	return ok && projection.VersionOf(held.Record) >= projection.VersionOf(entry.Record)
}

func (d *denySet) forgetOld(now time.Time) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for {
		_, oldest, ok := d.stops.GetOldest()
		if !ok || now.Sub(oldest.heardAt) <= projection.StopMemory {
			return
		}
		d.stops.RemoveOldest()
	}
}

func (d *denySet) len() int {
	d.mu.RLock()
	defer d.mu.RUnlock()
	return d.stops.Len()
}
