package projection

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
)

// A replica may lag behind the streams, which are read from a primary. So each partition has a watermark:
// two stream positions, written after them. A record is written before it is announced, so a replica
// that shows a watermark has every record that was announced up to it.

// KEYS: one. ARGV: its value.
var setEvenWhenFull = redis.NewScript(evenWhenFull + `return redis.call('SET', KEYS[1], ARGV[1])`)

// SetWatermarks is given positions that the streams have reached. With one server it has nothing to do.
func (w *Writer) SetWatermarks(ctx context.Context, changes, stops Position) error {
	if _, single := Redis(w.handle).(*redis.Client); single {
		return nil
	}
	calls := make([]scriptCall, Partitions)
	for p := range calls {
		calls[p] = scriptCall{[]string{watermarkName(p)}, []any{changes.String() + " " + stops.String()}}
	}
	_, err := w.runEach(ctx, setEvenWhenFull, calls)
	return err
}

// heardFor is under the second that a stop may take.
const heardFor = 750 * time.Millisecond

// heard is how far a replica must have got, by what a node has read of one stream.
type heard struct {
	// joined is where the node began to read. It does not know what came before.
	joined atomic.Pointer[Position]
	// changed is the place of the last entry for each family of keys. Families share cells, which only errs towards the
	// primary.
	changed   [1 << 14]atomic.Uint64
	drainedAt atomic.Pointer[time.Time]
}

func (h *heard) cell(family uint64) *atomic.Uint64 { return &h.changed[family%uint64(len(h.changed))] }

// note must come before the node acts on the news, which it read up to a position. h may be nil.
func (h *heard) note(news News, at Position, began time.Time) {
	if h == nil {
		return
	}
	if news.Missed {
		h.joined.Store(&at)
		for i := range h.changed {
			h.changed[i].Store(0)
		}
	}
	for _, entry := range news.Entries {
		h.cell(entry.Key.Family()).Store(at.n)
	}
	if news.Drained {
		h.drainedAt.Store(&began)
	}
}

func (h *heard) isCurrent() bool {
	at := h.drainedAt.Load()
	return at != nil && time.Since(*at) < heardFor
}

func (h *heard) isCovered(by Position, family uint64) bool {
	changed, joined := h.cell(family).Load(), h.joined.Load()
	return joined != nil && by.run == joined.run && by.n >= max(joined.n, changed)
}

// covers reports whether a replica with this watermark has all that the node has heard of a family.
func (r *Reader) covers(watermark string, family uint64) bool {
	changes, stops, found := strings.Cut(watermark, " ")
	return found && r.heard[Changes].isCovered(parsePosition(changes), family) &&
		r.heard[Stops].isCovered(parsePosition(stops), family)
}
