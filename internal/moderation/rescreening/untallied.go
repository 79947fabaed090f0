package rescreening

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
)

// mostTallied bounds one write of the shared counts. It is more links than a shipper's batch usually has.
const mostTallied = 5000

// untallied holds back the clicks of the least clicked links when too many links come at once. They add up, so a link
// that goes on being clicked soon has its turn.
type untallied struct {
	mu     sync.Mutex
	since  time.Time
	clicks map[uuid.UUID]int64
}

// take adds clicks, and returns those of the most clicked links. The two slices are parallel.
func (u *untallied) take(counts map[uuid.UUID]clicks.Counts, now time.Time) (links [][16]byte, added []int64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.clicks) == 0 || now.Sub(u.since) > time.Minute { // Older clicks are no part of a minute's rate.
		u.clicks, u.since = make(map[uuid.UUID]int64, len(counts)), now
	}
	for link, c := range counts {
		u.clicks[link] += c.Clicks + c.BotClicks
	}
	var least int64
	if len(u.clicks) > mostTallied {
		least = slices.Sorted(maps.Values(u.clicks))[len(u.clicks)-mostTallied-1] + 1
	}
	for _, bar := range []int64{least, least - 1} { // The second round fills up with links that tie.
		for link, n := range u.clicks {
			if n >= bar && len(links) < mostTallied {
				links, added = append(links, link), append(added, n)
				delete(u.clicks, link)
			}
		}
	}
	return links, added
}
