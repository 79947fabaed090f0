package projection

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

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
)

// ErrBuildOvertaken means that Redis was emptied or restarted, or refused a write, during a build.
var ErrBuildOvertaken = errors.New("redis lost or refused data during the build")

// The scripts are given the ID, since hosted servers allow no INFO in them. One that is out of date by then makes a
// marker that no reader believes.

// KEYS: build. ARGV: token, ID.
var beginBuild = redis.NewScript(evenWhenFull + `
redis.call('DEL', KEYS[1])
return redis.call('HSET', KEYS[1], 'token', ARGV[1], 'id', ARGV[2])`)

// KEYS: marker, build. ARGV: token, mark, evictions, ID.
var vouch = redis.NewScript(evenWhenFull + `
local id, build = ARGV[4], redis.call('HMGET', KEYS[2], 'token', 'id', 'refused')
if build[1] ~= ARGV[1] or build[2] ~= id or (build[3] and ARGV[2] == ':complete') then return 0 end
if ARGV[2] == ':lossy' or redis.call('GET', KEYS[1]) ~= id .. ':complete' .. ARGV[3] then
	redis.call('SET', KEYS[1], id .. ARGV[2] .. ARGV[3])
end
return 1`)

// Build is one attempt to fill some partitions from Postgres.
type Build struct {
	writer     *Writer
	partitions []int
	token      string
	began      memory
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
	now, err := w.askMemory(ctx)
	if err != nil {
		return nil, err
	}
	pipe := Redis(w.handle).Pipeline()
	markers := make([]*redis.SliceCmd, Partitions)
	for p := range markers {
		markers[p] = pipe.MGet(ctx, markerName(p))
	}
	if _, err := pipe.Exec(ctx); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(AllPartitions(), func(p int) bool {
		return markers[p].Val()[0] == now.ids[p]+markComplete+string(now.evictions[p])
	}), nil
}

// Disown removes every marker, so that nothing is served until the stops have been written again.
func (w *Writer) Disown(ctx context.Context) error {
	pipe := Redis(w.handle).Pipeline()
	for p := range Partitions {
		pipe.Del(ctx, markerName(p), buildName(p))
	}
	_, err := pipe.Exec(ctx)
	return err
}

// Begin starts a build. Postgres must be read after it returns.
func (w *Writer) Begin(ctx context.Context, partitions []int) (*Build, error) {
	began, err := w.askMemory(ctx)
	if err != nil {
		return nil, err
	}
	build := &Build{writer: w, partitions: partitions, token: rand.Text(), began: began}
	calls := make([]scriptCall, len(partitions))
	for i, p := range partitions {
		calls[i] = scriptCall{[]string{buildName(p)}, []any{build.token, began.ids[p]}}
	}
	_, err = w.runEach(ctx, beginBuild, calls)
	return build, err
}

// FollowsEvictions reports whether Redis had evicted keys before the build, and so may well do it again.
func (b *Build) FollowsEvictions() bool {
	return slices.ContainsFunc(b.began.evictions[:], evictions.mayIncludeRecords)
}

// StopsWritten lets nodes serve the records that they find.
func (b *Build) StopsWritten(ctx context.Context) error {
	_, err := b.mark(ctx, markPartial)
	return err
}

// Finish lets nodes believe a miss. It fails with ErrEvicted if they cannot.
func (b *Build) Finish(ctx context.Context) error {
	evicted, err := b.mark(ctx, markComplete)
	if err == nil && evicted {
		return ErrEvicted
	}
	return err
}

// mark gives markLossy instead to a partition whose primary has evicted keys during the build.
func (b *Build) mark(ctx context.Context, mark string) (evicted bool, err error) {
	now, err := b.writer.askMemory(ctx)
	if err != nil {
		return false, err
	}
	calls := make([]scriptCall, len(b.partitions))
	for i, p := range b.partitions {
		args := []any{b.token, mark, string(b.began.evictions[p])}
		if now.evictions[p] != b.began.evictions[p] {
			evicted, args = true, []any{b.token, markLossy, ""}
		}
		calls[i] = scriptCall{[]string{markerName(p), buildName(p)}, append(args, now.ids[p])}
	}
	replies, err := b.writer.runEach(ctx, vouch, calls)
	switch {
	case err != nil || !slices.ContainsFunc(replies, func(reply *redis.Cmd) bool { return reply.Val() != int64(1) }):
		return evicted, err
	case evicted: // The build's own token has gone.
		return true, ErrEvicted
	default:
		return false, ErrBuildOvertaken
	}
}
