package redirect

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
)

func TestManyClientsTogetherCannotGuessOneLinkQuickly(t *testing.T) {
	limiter, link, now := newGuessLimiter(), uuid.New(), time.Now()
	guesses := func(at time.Time) (allowed int) {
		for i := range 250 {
			if limiter.take(netip.AddrFrom4([4]byte{192, 0, 2, byte(i)}), link, at) {
				allowed++
			}
		}
		return allowed
	}
	require.Equal(t, linkGuessBurst, guesses(now))
	require.Equal(t, 3, guesses(now.Add(3*linkGuessInterval)))
}

func TestHashingTakesTurnsAndTurnsAFloodAway(t *testing.T) {
	gate, release := newHashingGate(), make(chan struct{})
	var running, most atomic.Int64
	var all sync.WaitGroup
	for range maxHashingQueue {
		all.Go(func() {
			gate.run(func() {
				if now := running.Add(1); now > most.Load() {
					most.Store(now)
				}
				<-release
				running.Add(-1)
			})
		})
	}
	require.Eventually(t, func() bool { return len(gate.queue) == maxHashingQueue }, time.Minute, time.Millisecond)
	require.False(t, gate.run(func() { t.Error("one more was let in") }))
	close(release)
	all.Wait()
	require.LessOrEqual(t, most.Load(), int64(cap(gate.turns)))
}
