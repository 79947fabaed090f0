package publisher

import (
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"waypost/internal/edge/projection"
)

const (
	syncInterval   = projection.HeartbeatEvery
	longestBackoff = 30 * time.Second
	logEvery       = time.Minute
)

// syncLoop keeps Redis equal to Postgres.
type syncLoop struct {
	*Publisher
	positions map[projection.Stream]projection.Position
	connected bool
	backoff   time.Duration
	// policy is the one under which Redis evicts keys, or empty.
	policy string
	// horizons are those of the last seconds, oldest first.
	horizons []projection.Horizon
}

// Sync writes heartbeats, puts back what Redis loses and chases late stops, until ctx ends.
func (p *Publisher) Sync(ctx context.Context) {
	s := &syncLoop{Publisher: p, positions: map[projection.Stream]projection.Position{}}
	var group sync.WaitGroup
	// Each duty has its own goroutine, so that a long rebuild delays no stop.
	for name, duty := range map[string]func(context.Context) error{
		"heartbeat": s.beat, "evictions": s.watchEvictions, "rebuild": s.rebuild,
		"catch_up": s.CatchUp, "stops": s.chaseStops, "warm": s.warmVisited, "trim": s.trim,
		"check_tenants": s.patrol("tenants", p.source.StoppedTenantsAfter),
		"check_hosts":   s.patrol("hosts", p.source.HostsAfter),
		"check_links":   s.patrol("links", p.source.LinksAfter),
	} {
		group.Go(func() { s.repeat(ctx, name, duty) })
	}
	group.Wait()
}

// repeat counts every failure of a duty, and logs one now and then. The heartbeat reports an outage of Redis.
func (s *syncLoop) repeat(ctx context.Context, name string, duty func(context.Context) error) {
	failures, logging := s.metrics.failures.WithLabelValues(name), rate.Sometimes{Interval: logEvery}
	for more := true; more; more = pause(ctx, syncInterval) {
		if err := duty(ctx); err != nil && ctx.Err() == nil && !errors.Is(err, ErrRedisDown) && !s.redisIsDown() {
			failures.Inc()
			logging.Do(func() {
				s.log.ErrorContext(ctx, "Redis could not be kept equal to Postgres, and it is being tried again",
					"duty", name, "error", err)
			})
		}
	}
}

func (s *syncLoop) beat(ctx context.Context) error {
	err := s.observe(s.writeHeartbeats(ctx))
	switch {
	case ctx.Err() != nil:
	case err != nil && s.connected:
		s.log.ErrorContext(ctx, "Redis is unreachable: changes wait in the queue", "error", err)
		s.metrics.reachable.Set(0)
	case err == nil && !s.connected:
		s.metrics.reachable.Set(1)
	}
	s.connected = err == nil
	return err
}

func (s *syncLoop) writeHeartbeats(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	for _, stream := range []projection.Stream{projection.Stops, projection.Changes} {
		position, err := s.writer.Heartbeat(ctx, stream)
		if err != nil {
			return err
		}
		// A snapshot loaded into a running Redis keeps the replication ID, but winds the streams back.
		if !position.After(s.positions[stream]) {
			s.log.WarnContext(ctx,
				"Redis has gone back in time: nothing is served from it until it has caught up")
			if err := s.writer.Disown(ctx); err != nil {
				return err
			}
			clear(s.positions)
		}
		s.positions[stream] = position
	}
	return s.writer.SetWatermarks(ctx, s.positions[projection.Changes], s.positions[projection.Stops])
}

func (s *syncLoop) watchEvictions(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	policy, err := s.writer.WatchEvictions(ctx)
	if err != nil || policy == s.policy {
		return err
	}
	if s.policy = policy; policy == "" {
		s.metrics.evicts.Set(0)
		return nil
	}
	s.metrics.evicts.Set(1)
	s.log.ErrorContext(ctx,
		"Redis is set to evict keys, and a link that it drops gets 503: set maxmemory-policy to noeviction",
		"policy", policy)
	return nil
}

func (s *syncLoop) rebuild(ctx context.Context) error {
	began := time.Now()
	err := s.rebuildLost(ctx)
	switch {
	case err == nil:
		s.backoff = 0
	case errors.Is(err, projection.ErrRefused):
		// Each attempt reads every link, and only an operator can make room.
		s.backoff = min(max(time.Second, 2*s.backoff), longestBackoff)
		s.log.ErrorContext(ctx, "Redis is out of memory: links that it refused get 503 until it has room",
			"retry", s.backoff)
		s.backOff(ctx)
		return nil
	case errors.Is(err, projection.ErrEvicted):
		// Each attempt puts links back, so one that costs little is soon made again.
		s.backoff = min(max(time.Second, 4*time.Since(began)), longestBackoff)
		s.backOff(ctx)
	default:
		pause(ctx, syncInterval)
	}
	return err
}

// backOff waits, but not through an outage: Redis may come back empty.
func (s *syncLoop) backOff(ctx context.Context) {
	for end := time.Now().Add(s.backoff); time.Now().Before(end) && !s.redisIsDown() && pause(ctx, syncInterval); {
		continue
	}
}
