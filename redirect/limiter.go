package redirect

import (
	"hash/maphash"
	"net/netip"
	"sync/atomic"
	"time"
)

const (
	// A client may miss missBurst times at once, and then once each missInterval.
	missBurst    = 100
	missInterval = 500 * time.Millisecond
	missWindow   = missBurst * missInterval

	limiterSlots = 1 << 16
)

// missLimiter counts each client's reads of unknown codes, in a fixed amount of memory. A client
// has one slot in each row and is refused only when both are spent, so sharing one with a scanner
// costs it nothing.
type missLimiter struct {
	seed maphash.Seed
	// A slot holds the instant, in Unix nanoseconds, by which its misses are paid off.
	rows [2][limiterSlots]atomic.Int64
}

func newMissLimiter() *missLimiter { return &missLimiter{seed: maphash.MakeSeed()} }

func (l *missLimiter) allows(client netip.Addr, now time.Time) bool {
	for _, slot := range l.slots(client) {
		if debt(slot.Load(), now) <= missWindow-missInterval {
			return true
		}
	}
	return false
}

func (l *missLimiter) charge(client netip.Addr, now time.Time) {
	for _, slot := range l.slots(client) {
		for {
			paidBy := slot.Load()
			owed := min(debt(paidBy, now)+missInterval, missWindow)
			if slot.CompareAndSwap(paidBy, now.Add(owed).UnixNano()) {
				break
			}
		}
	}
}

func debt(paidBy int64, now time.Time) time.Duration {
	owed := time.Duration(paidBy - now.UnixNano())
	if owed < 0 || owed > 2*missWindow { // only a clock that was set back makes it so large
		return 0
	}
	return owed
}

// networkOf takes an IPv6 client's /64, all of which one subscriber usually holds.
func networkOf(client netip.Addr) [16]byte {
	network := client.As16()
	if client.Is6() {
		clear(network[8:])
	}
	return network
}

func (l *missLimiter) slots(client netip.Addr) [2]*atomic.Int64 {
	network := networkOf(client)
	hash := maphash.Bytes(l.seed, network[:])
	return [2]*atomic.Int64{&l.rows[0][hash%limiterSlots], &l.rows[1][hash>>32%limiterSlots]}
}
