package projection

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"github.com/redis/go-redis/v9"
)

// ErrBuildOvertaken means that Redis was emptied or restarted, or refused a write, during a build.
var ErrBuildOvertaken = errors.New("redis lost or refused data during the build")

// The scripts are given the ID, since hosted servers allow no INFO in them. One that is out of date by then makes a
// marker that no reader believes.

// A partition that goes on proving misses keeps its checkpoint, since a failover may cut the build short.
// KEYS: marker, build, checkpoint, cold. ARGV: token, ID, checkpoint, whether the hot set is given up.
var beginBuild = redis.NewScript(evenWhenFull + `
local marker = redis.call('GET', KEYS[1]) or ''
if marker:match('^%x+') ~= ARGV[2] then
	marker = ''
	redis.call('DEL', KEYS[1])
elseif ARGV[4] == '1' then
	marker = marker:gsub(':hot', ':partial')
	redis.call('SET', KEYS[1], marker)
end
if ARGV[4] == '1' then redis.call('DEL', KEYS[4]) end
if not marker:find(':complete') and not marker:find(':hot') then redis.call('SET', KEYS[3], ARGV[3]) end
redis.call('DEL', KEYS[2])
return redis.call('HSET', KEYS[2], 'token', ARGV[1], 'id', ARGV[2])`)

// KEYS: marker, build. ARGV: token, mark, evictions, ID.
var vouch = redis.NewScript(evenWhenFull + `
local id, build = ARGV[4], redis.call('HMGET', KEYS[2], 'token', 'id', 'refused')
local last = ARGV[2] == ':complete' or ARGV[2] == ':hot'
if build[1] ~= ARGV[1] or build[2] ~= id or (build[3] and last) then return 0 end
local marker = redis.call('GET', KEYS[1])
if ARGV[2] ~= ':partial' or (marker ~= id .. ':complete' .. ARGV[3] and marker ~= id .. ':hot' .. ARGV[3]) then
	redis.call('SET', KEYS[1], id .. ARGV[2] .. ARGV[3])
end
return 1`)

// Plan says what a build is to make.
type Plan struct {
	Partitions []int
	Budget     Budget
	// Both are taken just before the build begins. Only a budget needs the position in the write-ahead log.
	From     Checkpoint
	Position int64
}

// Build is one attempt to fill some partitions from Postgres.
type Build struct {
	Plan
	writer *Writer
	token  string
	began  []PartitionState
}

// AllPartitions lists every partition.
func AllPartitions() []int {
	all := make([]int, Partitions)
	for p := range all {
		all[p] = p
	}
	return all
}

// Begin starts a build. Postgres must be read after it returns.
func (w *Writer) Begin(ctx context.Context, plan Plan) (*Build, error) {
	began, err := w.Survey(ctx)
	if err != nil {
		return nil, err
	}
	build := &Build{Plan: plan, writer: w, token: rand.Text(), began: began}
	var calls, layouts []scriptCall
	var givenUp []PartitionState
	for _, n := range plan.Partitions {
		p, cold := began[n], coldLinks{plan.Budget.buckets(), plan.Position}
		givesUp := p.cold.buckets != 0 && p.cold.buckets != cold.buckets
		if givesUp {
			givenUp = append(givenUp, p)
		}
		calls = append(calls, scriptCall{
			[]string{markerName(n), buildName(n), checkpointName(n), coldName(n)},
			[]any{build.token, p.primary.id, plan.From.on(p.primary), givesUp},
		})
		if plan.Budget > 0 {
			layouts = append(layouts, scriptCall{[]string{coldName(n)}, []any{cold.String()}})
		}
	}
	_, err = w.runEach(ctx, beginBuild, calls)
	for i := 0; i < len(givenUp) && err == nil; i++ {
		err = w.dropHotSet(ctx, givenUp[i])
	}
	if err == nil {
		_, err = w.runEach(ctx, setEvenWhenFull, layouts)
	}
	return build, err
}

// FollowsEvictions reports whether Redis had evicted keys before the build, and so may well do it again.
func (b *Build) FollowsEvictions() bool {
	return slices.ContainsFunc(b.began, func(p PartitionState) bool { return p.primary.evictions.mayIncludeRecords() })
}

// StopsWritten lets nodes serve the records that they find.
func (b *Build) StopsWritten(ctx context.Context) error {
	_, err := b.mark(ctx, markPartial)
	return err
}

// Finish lets nodes believe a miss. It fails with ErrEvicted if they cannot.
func (b *Build) Finish(ctx context.Context) error {
	last := markComplete
	if b.Budget > 0 {
		last = markHot
	}
	evicted, err := b.mark(ctx, last)
	if err == nil && evicted {
		return ErrEvicted
	}
	return err
}

// mark gives markLossy instead to a partition whose primary has evicted keys during the build.
func (b *Build) mark(ctx context.Context, mark string) (evicted bool, err error) {
	now, err := b.writer.askPrimaries(ctx)
	if err != nil {
		return false, err
	}
	calls := make([]scriptCall, len(b.Partitions))
	for i, p := range b.Partitions {
		args := []any{b.token, mark, string(now[p].evictions)}
		if now[p].evictions != b.began[p].primary.evictions {
			evicted, args = true, []any{b.token, markLossy, ""}
		}
		calls[i] = scriptCall{[]string{markerName(p), buildName(p)}, append(args, now[p].id)}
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
