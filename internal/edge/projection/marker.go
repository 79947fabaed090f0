package projection

import (
	"context"
	"strings"

	"github.com/redis/go-redis/v9"
)

// A partition's marker is Redis's replication ID, one of these and its evictions. The ID changes when Redis
// restarts or fails over, so a marker that came back in a snapshot vouches for nothing.
const (
	// Keys have been evicted. A record can be served, but no miss proves anything, even a tenant's.
	markLossy = ":lossy"
	// Every stop is present, so a record can be served. A miss proves nothing.
	markPartial = ":partial"
	// Every record is present.
	markComplete = ":complete"
	// Every link is either present or in the filter. See hot_set.go.
	markHot = ":hot"
)

// marker is one, taken apart.
type marker struct {
	id, mark  string
	evictions evictions
}

func parseMarker(text string) marker {
	id, _, _ := strings.Cut(text, ":")
	mark, _, _ := strings.Cut(text[len(id):], "+")
	return marker{id, mark, evictions(text[len(id)+len(mark):])}
}

func (m marker) String() string { return m.id + m.mark + string(m.evictions) }

func (m marker) provesMisses() bool { return m.mark == markComplete || m.mark == markHot }

// PartitionState is how a partition stands on its primary.
type PartitionState struct {
	Number     int
	Checkpoint Checkpoint

	marker  marker
	cold    coldLinks
	primary primaryState
}

// Served reports whether nodes use the partition's records.
func (p PartitionState) Served() bool { return p.marker.id == p.primary.id }

// Whole reports whether they also believe its misses.
func (p PartitionState) Whole() bool {
	return p.Served() && p.marker.provesMisses() && p.marker.evictions == p.primary.evictions
}

// Inherited reports whether it was whole on another server, or before a restart, and so lacks only what has changed
// since its checkpoint.
func (p PartitionState) Inherited() bool {
	return !p.Served() && p.marker.provesMisses() && !p.Checkpoint.mayEvict &&
		!p.marker.evictions.mayIncludeRecords() && !p.primary.evictions.mayIncludeRecords()
}

// Fits reports whether it was built for this budget, or for one that is laid out alike.
func (p PartitionState) Fits(budget Budget) bool {
	return p.cold.buckets == budget.buckets() && (p.marker.mark == markHot) == (budget > 0)
}

// Survey returns the state of every partition.
func (w *Writer) Survey(ctx context.Context) ([]PartitionState, error) {
	now, err := w.askPrimaries(ctx)
	if err != nil {
		return nil, err
	}
	pipe := Redis(w.handle).Pipeline()
	replies := make([]*redis.SliceCmd, Partitions)
	for p := range replies {
		replies[p] = pipe.MGet(ctx, markerName(p), checkpointName(p), coldName(p))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	states := make([]PartitionState, Partitions)
	for p, reply := range replies {
		values := reply.Val()
		states[p] = PartitionState{
			Number: p, Checkpoint: parseCheckpoint(text(values[1])),
			marker: parseMarker(text(values[0])), cold: parseCold(text(values[2])), primary: now[p],
		}
	}
	return states, nil
}

// text is empty for a key that is missing.
func text(value any) string {
	found, _ := value.(string)
	return found
}

// Incomplete lists the partitions that are not whole.
func (w *Writer) Incomplete(ctx context.Context) (partitions []int, err error) {
	states, err := w.Survey(ctx)
	for _, p := range states {
		if !p.Whole() {
			partitions = append(partitions, p.Number)
		}
	}
	return partitions, err
}

// KEYS: marker, build.
var disown = redis.NewScript(evenWhenFull + `
local marker = redis.call('GET', KEYS[1])
if marker then redis.call('SET', KEYS[1], (marker:gsub('^%x+', '0'))) end
return redis.call('DEL', KEYS[2])`)

// Disown makes every marker another server's, so that nothing is served until it has caught up or been rebuilt.
func (w *Writer) Disown(ctx context.Context) error {
	calls := make([]scriptCall, Partitions)
	for p := range calls {
		calls[p].keys = []string{markerName(p), buildName(p)}
	}
	_, err := w.runEach(ctx, disown, calls)
	return err
}
