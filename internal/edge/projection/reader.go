package projection

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// Settling is how long the workers get, after an outage, to write the links made during it.
	Settling = 2 * time.Second
	// replicaBudget leaves a lookup time to ask the primary.
	replicaBudget = 60 * time.Millisecond
)

// Reader looks records up. It sends no command that writes.
type Reader struct {
	address address
	routes  atomic.Pointer[routes]
	// heard is empty with one server, whose streams and records cannot be out of step.
	heard map[Stream]*heard
	// troubledAt is when a primary was last seen to be missing, and lost why the servers cannot be found.
	troubledAt atomic.Pointer[time.Time]
	lost       atomic.Pointer[error]
	// looked is closed once the servers have been looked for.
	looked chan struct{}
	close  func()
}

// routes says which servers have each partition and each stream. Any may be nil.
type routes struct {
	primaries, replicas [Partitions]*server
	streams             map[Stream]*server
}

// ErrUnvouched means that Redis is there, but cannot vouch for this answer.
var ErrUnvouched = errors.New("the projection is being rebuilt")

// NewReader returns a reader. It connects when first used.
func NewReader(redisURL string) (*Reader, error) {
	a, err := parseAddress(redisURL)
	if err != nil {
		return nil, err
	}
	r, known := &Reader{address: a, looked: make(chan struct{})}, &routes{}
	r.routes.Store(known)
	if a.topology == OneServer {
		only := openServer(a, a.options.Addr, asEither)
		for p := range known.primaries {
			known.primaries[p] = only
		}
		known.streams, r.close = map[Stream]*server{Changes: only, Stops: only}, only.close
		close(r.looked)
		return r, nil
	}
	r.heard = map[Stream]*heard{Changes: {}, Stops: {}}
	ctx, cancel := context.WithCancel(context.Background())
	var watching sync.WaitGroup
	watching.Go(func() { r.watch(ctx) })
	r.close = func() {
		cancel()
		watching.Wait()
	}
	return r, nil
}

// Close releases the connections.
func (r *Reader) Close() error {
	r.close()
	return nil
}

// Get returns the entry that answers the query. An entry with no key is a proven miss.
// A link that is outside the hot set gives a ColdError.
func (r *Reader) Get(ctx context.Context, q *Query) (Entry, error) {
	known, partition := r.routes.Load(), q.Family%Partitions
	primary, replica := known.primaries[partition], known.replicas[partition]
	// A node that is behind with its streams does not know what a replica might lack.
	if replica.usable() && (!primary.usable() || r.heard[Changes].isCurrent() && r.heard[Stops].isCurrent()) {
		brief, cancel := context.WithTimeout(ctx, replicaBudget)
		entry, watermark, err := replica.get(brief, q, primary)
		cancel()
		if err == nil && r.covers(watermark, q.Family) {
			return entry, nil
		}
	}
	if !primary.usable() {
		return Entry{}, ErrUnvouched
	}
	entry, _, err := primary.get(ctx, q, primary)
	if _, cold := errors.AsType[ColdError](err); cold || r.address.topology == OneServer || errors.Is(err, ErrEvicted) {
		return entry, err
	}
	// One shard's failure must not open the caller's breaker for all. While any is down, new links wait in the queue.
	if troubled := r.troubledAt.Load(); err != nil || entry.Key == "" && q.Kind() == KindLink && troubled != nil &&
		time.Since(*troubled) < Settling {
		return Entry{}, ErrUnvouched
	}
	return entry, nil
}

// OutOfTouch reports whether new links may have been made that the reader's Redis has not heard of.
func (r *Reader) OutOfTouch() bool {
	followed := r.routes.Load().streams[Changes]
	return followed != nil && followed.standing.Load().quiet
}

func (r *Reader) whyLost() error {
	return *cmp.Or(r.lost.Load(), new(errors.New("the server that has the streams is not known")))
}
