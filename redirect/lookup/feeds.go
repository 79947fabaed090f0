package lookup

import (
	"context"
	"math"
	"sync/atomic"
	"time"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
)

const (
	// lease is how long after a feed was drained the cache is believed. It is under the second that
	// a stop may take, so a node that was paused or cut off asks Redis until it has caught up.
	lease     = 750 * time.Millisecond
	feedRetry = 50 * time.Millisecond
)

var processBegan = time.Now()

// uptime is a monotonic clock that fits in an atomic. Zero stands for never.
func uptime() int64 { return int64(time.Since(processBegan)) }

func within(span time.Duration, then, now int64) bool { return then != 0 && now-then < int64(span) }

// feedState is how far one feed has got.
type feedState struct {
	drainedAt, failedAt atomic.Int64          // uptimes
	writtenAt           atomic.Int64          // Unix microseconds of the newest entry or heartbeat
	delay               atomic.Int64          // how long that took to arrive
	problem             atomic.Pointer[error] // nil while reads succeed
}

func (s *Store) caughtUp() bool {
	return within(lease, min(s.changes.drainedAt.Load(), s.stops.drainedAt.Load()), uptime())
}

// Lag says how far behind the node is, as far as it knows.
func (s *Store) Lag() (lag clicklog.Lag) {
	if written := s.stops.writtenAt.Load(); written != 0 {
		overdue := s.options.Now().Sub(time.UnixMicro(written)) - projection.HeartbeatEvery - lease
		lag.Seconds = new(max(0, time.Duration(s.stops.delay.Load()), overdue).Seconds())
	}
	if s.replica != nil {
		if p := s.replica.progress.Load(); p != nil && !math.IsInf(p.lag, 0) {
			unheard := max(0, time.Duration(uptime()-p.askedAt)-lagCheckEvery)
			lag.ReplicaSeconds = new(max(0, p.lag) + unheard.Seconds())
		}
	}
	return lag
}

// missesProve reports whether a link that Redis lacks can be taken not to exist.
func (s *Store) missesProve() bool {
	return s.changes.problem.Load() == nil && !within(projection.Settling, s.changes.failedAt.Load(), uptime()) &&
		!s.redis.OutOfTouch()
}

func (s *Store) follow(ctx context.Context, stream projection.Stream, state *feedState) {
	feed := s.redis.Follow(stream)
	for {
		began := uptime()
		news, err := feed.Next(ctx)
		if ctx.Err() != nil {
			return
		}
		s.noteHealth(stream, state, err)
		if err != nil {
			time.Sleep(feedRetry)
			continue
		}
		now := s.options.Now()
		if !news.WrittenAt.IsZero() { // A Redis that nothing writes to may lack the stops that came from the replica.
			s.cache.deny.forgetOld(now)
			state.writtenAt.Store(news.WrittenAt.UnixMicro())
			state.delay.Store(int64(now.Sub(news.WrittenAt)))
		}
		for _, entry := range news.Entries {
			s.cache.changed(entry, now)
		}
		if news.Missed {
			s.cache.era.Add(1)
		}
		if news.Drained {
			state.drainedAt.Store(began)
		}
	}
}

// noteHealth logs only the start and the end of an outage.
func (s *Store) noteHealth(stream projection.Stream, state *feedState, err error) {
	failing := state.problem.Load() != nil
	if err != nil || failing {
		state.failedAt.Store(uptime())
	}
	if err != nil {
		state.problem.Store(&err)
		if !failing {
			s.options.Log.Warn("cannot follow Redis; cached links are served stale", "stream", stream, "error", err)
		}
		return
	}
	s.breaker.reset()
	if failing {
		state.problem.Store(nil)
		s.options.Log.Info("following Redis again", "stream", stream)
	}
}
