package publisher

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"waypost/internal/edge/projection"
)

const (
	keeperInterval = 250 * time.Millisecond
	longestBackoff = 30 * time.Second
	logEvery       = time.Minute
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
	// policy is the one under which Redis evicts keys, or empty.
	policy string
}

// Keep writes heartbeats, puts back what Redis loses and chases late stops, until ctx ends.
func (p *Publisher) Keep(ctx context.Context) {
	k := &keeper{Publisher: p, positions: map[projection.Stream]projection.Position{}}
	var group sync.WaitGroup
	// Each duty has its own goroutine, so that a long rebuild delays no stop.
	for name, duty := range map[string]func(context.Context) error{
		"heartbeat": k.beat, "evictions": k.watchEvictions, "rebuild": k.rebuild,
		"backlog": k.catchUp, "stops": k.chaseStops,
		"check_tenants": k.patrol("tenants", p.source.StoppedTenantsAfter),
		"check_hosts":   k.patrol("hosts", p.source.HostsAfter),
		"check_links":   k.patrol("links", p.source.LinksAfter),
	} {
		group.Go(func() { k.repeat(ctx, name, duty) })
	}
	group.Wait()
}

// repeat counts every failure of a duty, and logs one now and then. The heartbeat reports an outage of Redis.
func (k *keeper) repeat(ctx context.Context, name string, duty func(context.Context) error) {
	failures, logging := k.metrics.failures.WithLabelValues(name), rate.Sometimes{Interval: logEvery}
	for more := true; more; more = pause(ctx, keeperInterval) {
		if err := duty(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, ErrRedisDown) && !k.redisIsDown() {
			failures.Inc()
			logging.Do(func() {
				k.log.ErrorContext(ctx, "Redis could not be kept equal to Postgres, and it is being tried again",
					"duty", name, "error", err)
			})
		}
	}
}

func (k *keeper) beat(ctx context.Context) error {
	err := k.observe(k.writeHeartbeats(ctx))
	switch {
	case ctx.Err() != nil:
	case err != nil && k.connected:
		k.log.ErrorContext(ctx, "Redis is unreachable: changes wait in the queue", "error", err)
		k.metrics.reachable.Set(0)
	case err == nil && !k.connected:
		k.behind.Store(true)
		k.metrics.reachable.Set(1)
	}
	k.connected = err == nil
	return err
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
			k.log.WarnContext(ctx,
				"Redis has gone back in time: nothing is served from it until the stops are written again")
			if err := k.writer.Disown(ctx); err != nil {
				return err
			}
			clear(k.positions)
		}
		k.positions[stream] = position
	}
	return k.writer.Stamp(ctx, k.positions[projection.Changes], k.positions[projection.Stops])
}

func (k *keeper) watchEvictions(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	policy, err := k.writer.WatchEvictions(ctx)
	if err != nil || policy == k.policy {
		return err
	}
	if k.policy = policy; policy == "" {
		k.metrics.evicts.Set(0)
		return nil
	}
	k.metrics.evicts.Set(1)
	k.log.ErrorContext(ctx,
		"Redis is set to evict keys, and a link that it drops gets 503: set maxmemory-policy to noeviction",
		"policy", policy)
	return nil
}

func (k *keeper) rebuild(ctx context.Context) error {
	began := time.Now()
	err := k.Complete(ctx)
	switch {
	case err == nil:
		k.backoff = 0
	case errors.Is(err, projection.ErrRefused):
		// Each attempt reads every link, and only an operator can make room.
		k.backoff = min(max(time.Second, 2*k.backoff), longestBackoff)
		k.log.ErrorContext(ctx, "Redis is out of memory: links that it refused get 503 until it has room",
			"retry", k.backoff)
		k.backOff(ctx)
		return nil
	case errors.Is(err, projection.ErrEvicted):
		// Each attempt puts links back, so one that costs little is soon made again.
		k.backoff = min(max(time.Second, 4*time.Since(began)), longestBackoff)
		k.backOff(ctx)
	default:
		pause(ctx, keeperInterval)
	}
	return err
}

// backOff waits, but not through an outage: Redis may come back empty.
func (k *keeper) backOff(ctx context.Context) {
	for end := time.Now().Add(k.backoff); time.Now().Before(end) && !k.redisIsDown() && pause(ctx, keeperInterval); {
		continue
	}
}
