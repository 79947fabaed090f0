package publisher

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"waypost/internal/projection"
)

const (
	keeperInterval = 250 * time.Millisecond
	longestBackoff = 30 * time.Second
)

// keeper watches over Redis. It is not a River job, since it must act within a second and
// whether or not this process leads the queue.
type keeper struct {
	*Publisher
	positions map[projection.Stream]projection.Position
	connected bool
	// behind is set when Redis returns, until the jobs that waited for it have been written in bulk.
	behind  atomic.Bool
	backoff time.Duration
}

// Keep writes heartbeats, rebuilds what Redis loses and chases late stops, until ctx ends.
func (p *Publisher) Keep(ctx context.Context) {
	k := &keeper{Publisher: p, positions: map[projection.Stream]projection.Position{}}
	var group sync.WaitGroup
	// Each duty has its own goroutine, so that a long rebuild delays no stop.
	for _, duty := range []func(context.Context){k.beat, k.rebuild, k.catchUp, k.chaseStops} {
		group.Go(func() {
			for duty(ctx); pause(ctx, keeperInterval); {
				duty(ctx)
			}
		})
	}
	group.Wait()
}

func (k *keeper) beat(ctx context.Context) {
	err := k.observe(k.writeHeartbeats(ctx))
	switch {
	case ctx.Err() != nil:
	case err != nil && k.connected:
		k.log.ErrorContext(ctx, "Redis is unreachable: changes wait in the queue", "error", err)
		k.metrics.reachable.Set(0)
	case err == nil && !k.connected:
		k.behind.Store(true)
		k.metrics.reachable.Set(1)
		k.reportEviction(ctx)
	}
	k.connected = err == nil
}

func (k *keeper) writeHeartbeats(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	for _, stream := range []projection.Stream{projection.Stops, projection.Changes} {
		position, err := k.writer.Heartbeat(ctx, stream)
		if err != nil {
			return err
		}
		// A snapshot loaded into a running Redis keeps the replication ID, but winds the streams back.
		if !position.After(k.positions[stream]) {
			k.log.WarnContext(ctx, "Redis has gone back in time: nothing is served from it until the stops are written again")
			if err := k.writer.Disown(ctx); err != nil {
				return err
			}
			clear(k.positions)
		}
		k.positions[stream] = position
	}
	return k.writer.Stamp(ctx, k.positions[projection.Changes], k.positions[projection.Stops])
}

func (k *keeper) reportEviction(ctx context.Context) {
	policy, evicts, err := k.writer.EvictionPolicy(ctx)
	if err != nil {
		return
	}
	k.metrics.evicts.Set(0)
	if evicts {
		k.metrics.evicts.Set(1)
		k.log.ErrorContext(ctx, "Redis is set to evict keys, which can turn live links into 404s: set maxmemory-policy to noeviction", "policy", policy)
	}
}

func (k *keeper) rebuild(ctx context.Context) {
	err := k.Complete(ctx)
	switch {
	case err == nil:
		k.backoff = 0
	case ctx.Err() != nil || errors.Is(err, ErrRedisDown):
	case errors.Is(err, projection.ErrRefused):
		// Each attempt reads every link, and only an operator can make room.
		k.backoff = min(max(time.Second, 2*k.backoff), longestBackoff)
		k.log.ErrorContext(ctx, "Redis is out of memory: links that it refused get 503 until it has room", "retry", k.backoff)
		k.backOff(ctx)
	default:
		k.log.WarnContext(ctx, "the projection could not be rebuilt yet", "error", err)
		pause(ctx, keeperInterval)
	}
}

// backOff waits, but not through an outage: Redis may come back empty.
func (k *keeper) backOff(ctx context.Context) {
	for end := time.Now().Add(k.backoff); time.Now().Before(end) && !k.redisIsDown() && pause(ctx, keeperInterval); {
		continue
	}
}
