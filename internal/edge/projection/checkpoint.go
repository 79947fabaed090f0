package projection

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// Checkpoint is a moment in Postgres. A partition stores one after it has been given every change up to then, so a
// replica or a snapshot that has the checkpoint has those changes too.
type Checkpoint struct {
	Epoch int
	At    time.Time
	// Snapshot is a pg_snapshot, as text.
	Snapshot string

	// mayEvict means that keys may have gone since, which a successor's count of evictions would not show.
	mayEvict bool
	stored   string
}

// ChangesKept is how long Postgres keeps its log of changes.
const ChangesKept = 24 * time.Hour

const checkpointFormat = "%d %d %s %t"

func parseCheckpoint(stored string) Checkpoint {
	c, seconds := Checkpoint{stored: stored}, int64(0)
	if _, err := fmt.Sscanf(stored, checkpointFormat, &c.Epoch, &seconds, &c.Snapshot, &c.mayEvict); err == nil {
		c.At = time.Unix(seconds, 0)
	}
	return c
}

func (c Checkpoint) on(primary primaryState) string {
	return fmt.Sprintf(checkpointFormat, c.Epoch, c.At.Unix(), c.Snapshot,
		strings.HasPrefix(primary.policy, "allkeys-"))
}

func (c Checkpoint) nextTransaction() (next uint64) {
	_, _ = fmt.Sscanf(c.Snapshot, "%d:%d", new(uint64), &next) // Without one, it is the first.
	return next
}

// LeadsTo reports whether the log has every change between the two. Half of its span allows for long transactions.
func (c Checkpoint) LeadsTo(now Checkpoint) bool {
	return c.Epoch == now.Epoch && now.At.Sub(c.At) < ChangesKept/2 && c.nextTransaction() <= now.nextTransaction()
}

// KEYS: marker, checkpoint. ARGV: both as they were, then both as they become.
var advance = redis.NewScript(evenWhenFull + `
if redis.call('GET', KEYS[1]) ~= ARGV[1] or (redis.call('GET', KEYS[2]) or '') ~= ARGV[2] then return 0 end
return redis.call('MSET', KEYS[1], ARGV[3], KEYS[2], ARGV[4])`)

// Advance notes that partitions have been given every change from their checkpoints to this one, which makes the
// inherited ones whole. It passes over any that has changed since its survey.
func (w *Writer) Advance(ctx context.Context, partitions []PartitionState, to Checkpoint) error {
	now, err := w.askPrimaries(ctx)
	if err != nil {
		return err
	}
	var calls []scriptCall
	for _, p := range partitions {
		next := p.marker
		if p.Inherited() {
			next.id, next.evictions = p.primary.id, p.primary.evictions
		}
		if now[p.Number].id == p.primary.id {
			calls = append(calls, scriptCall{
				[]string{markerName(p.Number), checkpointName(p.Number)},
				[]any{p.marker.String(), p.Checkpoint.stored, next.String(), to.on(now[p.Number])},
			})
		}
	}
	_, err = w.runEach(ctx, advance, calls)
	return err
}

var slotOnItsWay = regexp.MustCompile(`\[(\d+)->-`)

// DropBrokenMoves removes the markers of partitions that were moving to a primary when it failed, and returns the other
// partitions. A slot moves key by key, so its checkpoint may have arrived where some of its records did not.
func (w *Writer) DropBrokenMoves(ctx context.Context, partitions []PartitionState) ([]PartitionState, error) {
	client, failedOver := Redis(w.handle), map[string]bool{}
	for _, p := range partitions {
		if p.marker.id == p.primary.formerID {
			failedOver[p.primary.id] = true
		}
	}
	if _, sharded := client.(*redis.ClusterClient); !sharded || len(failedOver) == 0 {
		return partitions, nil
	}
	var moving []string
	err := EachPrimary(ctx, client, func(primary redis.Cmdable) error {
		listing, err := primary.ClusterNodes(ctx).Result()
		for _, match := range slotOnItsWay.FindAllStringSubmatch(listing, -1) {
			moving = append(moving, match[1])
		}
		return err
	})
	return slices.DeleteFunc(partitions, func(p PartitionState) bool {
		arrived := failedOver[p.primary.id] && p.Inherited() && p.marker.id != p.primary.formerID && p.marker.id != "0"
		broken := arrived || slices.Contains(moving, strconv.Itoa(slotOf(markerName(p.Number))))
		if broken && err == nil {
			err = client.Del(ctx, markerName(p.Number)).Err()
		}
		return broken
	}), err
}
