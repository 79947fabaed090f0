package redirect

import (
	"hash/maphash"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"github.com/google/uuid"
)

const (
	// Each may guess wrong a burst of times at once, and then once an interval.
	clientGuessBurst    = 10
	clientGuessInterval = 6 * time.Second
	linkGuessBurst      = 100
	linkGuessInterval   = time.Second

	maxHashingQueue = 64
	maxHashingWait  = 3 * time.Second
)

// guessLimiter throttles passwords in a fixed amount of memory. A guess is paid for before it is
// checked, so that many at once gain nothing.
type guessLimiter struct {
	seed maphash.Seed
	mu   sync.Mutex
	// A slot holds the instant, in Unix nanoseconds, by which its guesses are paid off.
	clients, links [limiterSlots]int64
}

func newGuessLimiter() *guessLimiter { return &guessLimiter{seed: maphash.MakeSeed()} }

func (l *guessLimiter) slots(client netip.Addr, link uuid.UUID) (ofClient, ofLink *int64) {
	return &l.clients[maphash.Comparable(l.seed, networkOf(client))%limiterSlots],
		&l.links[maphash.Comparable(l.seed, link)%limiterSlots]
}

func (l *guessLimiter) take(client netip.Addr, link uuid.UUID, now time.Time) bool {
	ofClient, ofLink := l.slots(client, link)
	l.mu.Lock()
	defer l.mu.Unlock()
	clientOwes := max(0, time.Duration(*ofClient-now.UnixNano())) + clientGuessInterval
	linkOwes := max(0, time.Duration(*ofLink-now.UnixNano())) + linkGuessInterval
	if clientOwes > clientGuessBurst*clientGuessInterval || linkOwes > linkGuessBurst*linkGuessInterval {
		return false
	}
	*ofClient, *ofLink = now.Add(clientOwes).UnixNano(), now.Add(linkOwes).UnixNano()
	return true
}

// giveBack refunds a guess that was right, or was never checked.
func (l *guessLimiter) giveBack(client netip.Addr, link uuid.UUID) {
	ofClient, ofLink := l.slots(client, link)
	l.mu.Lock()
	defer l.mu.Unlock()
	*ofClient -= int64(clientGuessInterval)
	*ofLink -= int64(linkGuessInterval)
}

// hashingGate keeps most of the processor for redirects.
type hashingGate struct{ queue, turns chan struct{} }

func newHashingGate() *hashingGate {
	return &hashingGate{
		queue: make(chan struct{}, maxHashingQueue), turns: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/4)),
	}
}

// run reports false if the work got no turn. A turn rests for as long as it worked, which spares even a single core.
func (g *hashingGate) run(work func()) bool {
	select {
	case g.queue <- struct{}{}:
		defer func() { <-g.queue }()
	default:
		return false
	}
	select {
	case g.turns <- struct{}{}:
	case <-time.After(maxHashingWait):
		return false
	}
	began := time.Now()
	work()
	time.AfterFunc(time.Since(began), func() { <-g.turns })
	return true
}
