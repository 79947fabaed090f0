package projection

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"
)

// A partition's marker is Redis's replication ID and one of these. The ID changes when Redis
// restarts or fails over, so a marker that came back in a snapshot vouches for nothing.
const (
	// Every stop is present, so a record can be served. A miss proves nothing.
	markPartial = ":partial"
	// Every record is present.
	markComplete = ":complete"
)

// ErrBuildOvertaken means that Redis was emptied or restarted, or refused a write, during a build.
var ErrBuildOvertaken = errors.New("redis lost or refused data during the build")

// withID begins each script. In a cluster, only a script is sure to ask the server that has the partition.
const withID = evenWhenFull + `local id = redis.call('INFO', 'replication'):match('master_replid:(%x+)')`

// KEYS: build. ARGV: token.
var beginBuild = redis.NewScript(withID + `
redis.call('DEL', KEYS[1])
return redis.call('HSET', KEYS[1], 'token', ARGV[1], 'id', id)`)

// KEYS: marker, build. ARGV: token, mark.
var vouch = redis.NewScript(withID + `
local build = redis.call('HMGET', KEYS[2], 'token', 'id', 'refused')
if build[1] ~= ARGV[1] or build[2] ~= id or (build[3] and ARGV[2] == ':complete') then return 0 end
if redis.call('GET', KEYS[1]) ~= id .. ':complete' then redis.call('SET', KEYS[1], id .. ARGV[2]) end
return 1`)

// KEYS: marker.
var isComplete = redis.NewScript(withID + `
return redis.call('GET', KEYS[1]) == id .. ':complete' and 1 or 0`)

// Build is one attempt to fill some partitions from Postgres.
type Build struct {
	writer     *Writer
	partitions []int
	token      string
}

// AllPartitions lists every partition.
func AllPartitions() []int {
	all := make([]int, Partitions)
	for p := range all {
		all[p] = p
	}
	return all
}

// Incomplete lists the partitions that need a build.
func (w *Writer) Incomplete(ctx context.Context) ([]int, error) {
	calls := make([]scriptCall, Partitions)
	for p := range calls {
		calls[p].keys = []string{markerName(p)}
	}
	replies, err := w.runEach(ctx, isComplete, calls)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(AllPartitions(), func(p int) bool { return replies[p].Val() == int64(1) }), nil
}

// Disown removes every marker, so that nothing is served until the stops have been written again.
func (w *Writer) Disown(ctx context.Context) error {
	pipe := w.redis.Pipeline()
	for p := range Partitions {
		pipe.Del(ctx, markerName(p), buildName(p))
	}
	_, err := pipe.Exec(ctx)
	return err
}

// Begin starts a build. Postgres must be read after it returns.
func (w *Writer) Begin(ctx context.Context, partitions []int) (*Build, error) {
	build := &Build{writer: w, partitions: partitions, token: rand.Text()}
	calls := make([]scriptCall, len(partitions))
	for i, p := range partitions {
		calls[i] = scriptCall{[]string{buildName(p)}, []any{build.token}}
	}
	_, err := w.runEach(ctx, beginBuild, calls)
	return build, err
}

// StopsWritten lets nodes serve the records that they find.
func (b *Build) StopsWritten(ctx context.Context) error { return b.mark(ctx, markPartial) }

// Finish lets nodes believe a miss.
func (b *Build) Finish(ctx context.Context) error { return b.mark(ctx, markComplete) }

func (b *Build) mark(ctx context.Context, mark string) error {
	calls := make([]scriptCall, len(b.partitions))
	for i, p := range b.partitions {
		calls[i] = scriptCall{[]string{markerName(p), buildName(p)}, []any{b.token, mark}}
	}
	replies, err := b.writer.runEach(ctx, vouch, calls)
	if err != nil {
		return err
	}
	for _, reply := range replies {
		if reply.Val() != int64(1) {
			return ErrBuildOvertaken
		}
	}
	return nil
}
