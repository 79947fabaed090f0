package clicklog

import (
	"sync/atomic"
	"time"

	"github.com/google/uuid"
)

const (
	tallyEvery = 500 * time.Millisecond
	daySeconds = 24 * 60 * 60
)

// Counter keeps a node's tallies. It shares nothing with the Writer but the folder, and holds its
// counts in memory while the disk fails, so clicks that the log drops are still known to have been served.
type Counter struct {
	shards [shardCount]struct {
		byParity [2]atomic.Int64 // of the day, which tells today's clicks from yesterday's last
		_        [112]byte       // keeps neighbours off one cache line
	}
	dir           string
	now           func() time.Time
	days          map[int64]*countedDay
	closing, done chan struct{}
}

type countedDay struct {
	tally, saved Tally
}

// StartCounter returns a running counter.
func StartCounter(dir string, now func() time.Time) *Counter {
	c := &Counter{
		dir: dir, now: now, days: map[int64]*countedDay{}, closing: make(chan struct{}), done: make(chan struct{}),
	}
	go c.keepSaving()
	return c
}

// Add counts a click with one atomic add. It is safe for concurrent use.
func (c *Counter) Add(shard uint64, at time.Time) {
	c.shards[shard%shardCount].byParity[at.Unix()/daySeconds&1].Add(1)
}

// Close saves the last counts. It gives up on a stuck disk.
func (c *Counter) Close() {
	close(c.closing)
	select {
	case <-c.done:
	case <-time.After(closeTimeout):
	}
}

func (c *Counter) keepSaving() {
	defer close(c.done)
	ticker := time.NewTicker(tallyEvery)
	defer ticker.Stop()
	for final := false; !final; {
		select {
		case <-ticker.C:
		case <-c.closing:
			final = true
		}
		c.save(c.collect(), final)
	}
}

func (c *Counter) collect() (today int64) {
	var byParity [2]int64
	for i := range c.shards {
		for parity := range byParity {
			byParity[parity] += c.shards[i].byParity[parity].Swap(0)
		}
	}
	today = c.now().Unix() / daySeconds // Read last, so that no click taken above is from a later day.
	for _, day := range []int64{today - 1, today} {
		served := byParity[day&1]
		if served == 0 {
			continue
		}
		if c.days[day] == nil {
			c.days[day] = &countedDay{tally: Tally{ID: uuid.New(), Day: time.Unix(day*daySeconds, 0).UTC()}}
		}
		c.days[day].tally.Served += served
	}
	return today
}

// save leaves what fails for the next time. The Writer reports a failing disk.
func (c *Counter) save(today int64, final bool) {
	for day, counted := range c.days {
		if counted.tally.Final = final; counted.tally != counted.saved && counted.tally.save(c.dir) == nil {
			counted.saved = counted.tally
		}
		if counted.tally == counted.saved && day < today-1 {
			delete(c.days, day)
		}
	}
}
