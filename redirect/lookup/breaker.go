package lookup

import (
	"sync/atomic"
	"time"
)

const (
	breakerFailures = 3
	// A timeout noticed this late means that the node itself was not running.
	pausedAfter = 100 * time.Millisecond
)

// breaker keeps requests from waiting on a server that keeps failing. No request tries an open
// breaker: whatever watches the server in the background resets it.
type breaker struct{ failures atomic.Int32 }

func (b *breaker) isOpen() bool { return b.failures.Load() >= breakerFailures }

// failed does not blame the server for a pause of the node, which would wake up serving stale copies.
func (b *breaker) failed(deadline time.Time) {
	if time.Since(deadline) < pausedAfter {
		b.failures.Add(1)
	}
}

func (b *breaker) reset() {
	if b.failures.Load() != 0 {
		b.failures.Store(0)
	}
}
