package lookup

import (
	"crypto/tls"
	"math"
	"sync"
	"sync/atomic"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"waypost/internal/edge/projection"
)

const (
	siteBytes = 8 << 20
	// certificateBytes has room for 12,000 P-256 certificates with an intermediate each.
	certificateBytes = 40 << 20

	// About what an entry costs beyond its record. For a certificate, that includes the opened key.
	siteOverhead        = 250
	certificateOverhead = 1000
)

// details holds hostnames' large records within a budget of bytes, and forgets the least used.
type details struct {
	budget, overhead int

	mu      sync.Mutex
	entries *simplelru.LRU[projection.Key, *detail]
	bytes   int
}

type detail struct {
	held cached
	// opened starts as the certificate of the copy that this one replaced, and is its own after open.
	opened atomic.Pointer[tls.Certificate]
	open   sync.Once
}

func newDetails(budget, overhead int) *details {
	d := &details{budget: budget, overhead: overhead}
	// It fails only for a size under 1.
	d.entries, _ = simplelru.NewLRU(math.MaxInt32, func(key projection.Key, gone *detail) {
		d.bytes -= d.size(key, gone)
	})
	return d
}

func (d *details) size(key projection.Key, entry *detail) int {
	return d.overhead + len(key) + len(entry.held)
}

func (d *details) entry(key projection.Key) *detail {
	d.mu.Lock()
	defer d.mu.Unlock()
	entry, _ := d.entries.Get(key)
	return entry
}

func (d *details) get(key projection.Key) cached {
	if entry := d.entry(key); entry != nil {
		return entry.held
	}
	return nil
}

// set forgets the key if the value is empty.
func (d *details) set(key projection.Key, value cached) {
	d.mu.Lock()
	defer d.mu.Unlock()
	added := &detail{held: value}
	if earlier, ok := d.entries.Peek(key); ok {
		added.opened.Store(earlier.opened.Load())
		d.entries.Remove(key)
	}
	if len(value) == 0 {
		return
	}
	d.entries.Add(key, added)
	for d.bytes += d.size(key, added); d.bytes > d.budget; {
		d.entries.RemoveOldest()
	}
}

func (d *details) len() int {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.entries.Len()
}
