// Package fair owns taking turns at something scarce, so that no tenant can keep another from it.
package fair

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/ratelimit"
)

// Pool is a number of turns within one process. A turn that comes free goes to the caller that holds the fewest,
// and among equals to each in rotation, however long anyone's queue is.
type Pool struct {
	// Name is what takes turns, as in "Too many exports at once".
	Name string
	// Size is the turns in all, and Share how many of them one caller may hold.
	Size, Share int
	// Queue is how many more one caller may wait for. Past that it is refused at once.
	Queue int

	mu      sync.Mutex
	held    int
	places  uint64
	callers map[string]*caller
}

type caller struct {
	held int
	// place is its place in the rotation. It goes to the back when it arrives, and after each turn.
	place   uint64
	waiting []chan struct{}
}

// Caller names whose share a request uses: its tenant's, or else its user's, or else its address's.
func Caller(ctx context.Context) string {
	switch p, _ := access.Caller(ctx); {
	case p.TenantID != uuid.Nil:
		return p.TenantID.String()
	case p.UserID != uuid.Nil:
		return p.UserID.String()
	default:
		return ratelimit.Client(ctx)
	}
}

// Do runs work in one of the caller's turns.
func (p *Pool) Do(ctx context.Context, who string, work func() error) error {
	release, err := p.Take(ctx, who)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// Take waits for a turn, which lasts until release is called.
func (p *Pool) Take(ctx context.Context, who string) (release func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	turn, err := p.join(who)
	if err != nil {
		return nil, err
	}
	release = sync.OnceFunc(func() { p.leave(who, turn) })
	select {
	case <-turn:
		return release, nil
	case <-ctx.Done():
		release()
		return nil, ctx.Err()
	}
}

func (p *Pool) join(who string) (chan struct{}, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.callers[who]
	if c == nil {
		c = &caller{place: p.lastPlace()}
	}
	if mustWait := p.held >= p.Size || c.held >= p.Share; mustWait && len(c.waiting) >= p.Queue {
		refusal := fault.New(fault.RateLimited, "Too many %s at once. Try again when one has finished.", p.Name)
		refusal.RetryAfter = time.Second
		return nil, refusal
	}
	if p.callers == nil {
		p.callers = map[string]*caller{}
	}
	turn := make(chan struct{})
	p.callers[who], c.waiting = c, append(c.waiting, turn)
	p.serveNext()
	return turn, nil
}

// leave gives up a turn, or the wait for one.
func (p *Pool) leave(who string, turn chan struct{}) {
	p.mu.Lock()
	defer p.mu.Unlock()
	c := p.callers[who]
	select {
	case <-turn:
		c.held, c.place, p.held = c.held-1, p.lastPlace(), p.held-1
	default:
		c.waiting = slices.DeleteFunc(c.waiting, func(other chan struct{}) bool { return other == turn })
	}
	if c.held == 0 && len(c.waiting) == 0 {
		delete(p.callers, who)
	}
	p.serveNext()
}

func (p *Pool) lastPlace() uint64 {
	p.places++
	return p.places
}

func (p *Pool) serveNext() {
	if p.held >= p.Size {
		return
	}
	var next *caller
	for _, c := range p.callers {
		if len(c.waiting) > 0 && c.held < p.Share && (next == nil || c.isBefore(next)) {
			next = c
		}
	}
	if next != nil {
		close(next.waiting[0])
		next.waiting, next.held, p.held = next.waiting[1:], next.held+1, p.held+1
	}
}

func (c *caller) isBefore(other *caller) bool {
	if c.held != other.held {
		return c.held < other.held
	}
	return c.place < other.place
}
