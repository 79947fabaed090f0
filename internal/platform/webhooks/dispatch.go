package webhooks

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

const (
	pollInterval      = 250 * time.Millisecond
	endpointsAtOnce   = 500
	requestsAtOnce    = 8
	connectionsAtOnce = 4
	roundSize         = 128
	// No request begins after turnLength, so a lease outlasts its turn unless the process has died.
	turnLength   = 5 * time.Second
	storeTimeout = 10 * time.Second
	lease        = 40 * time.Second
	// A round ends after this many failures in a row, and the endpoint rests, so a backlog does not hammer a server
	// that is down.
	failuresBeforeRest = 16
	rest               = 10 * time.Second

	// After a restore, nothing is sent until the copy is declared live, or to an endpoint until it is confirmed.
	isLive = `(SELECT live FROM installation)`
	isHeld = `EXISTS (SELECT FROM held_credentials WHERE id = webhook_endpoints.id)`
	// isReady is true of an endpoint that may be sent to at the time in $1.
	isReady = `disabled_for IS NULL AND (paused_until IS NULL OR paused_until <= $1) AND ` + isLive +
		` AND NOT ` + isHeld
)

// Dispatch sends what falls due, until ctx ends. Every process runs it. Each endpoint with work gets a
// goroutine of its own rather than a place in a queue of workers, which slow endpoints could fill.
//
// A River job for each delivery would also cost its change two round trips, to find the endpoints and to insert:
// eight writers queued 1,300 events a second that way, and 3,800 with Emit.
func (s *Service) Dispatch(ctx context.Context) {
	ctx = access.AcrossTenants(ctx)
	var turns sync.WaitGroup
	defer turns.Wait()
	for failing := false; ; {
		err := s.startTurns(ctx, &turns)
		if err != nil && !failing && ctx.Err() == nil {
			s.Log.WarnContext(ctx, "webhooks cannot be sent", "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-time.After(pollInterval):
		}
	}
}

// turn is one process's lease on one endpoint.
type turn struct {
	Endpoint    uuid.UUID
	LeasedUntil time.Time
}

// startTurns starts a turn for each endpoint that has something due and is in nobody's hands, the
// longest idle first. It reads one index entry for each, however long its backlog.
func (s *Service) startTurns(ctx context.Context, turns *sync.WaitGroup) error {
	leased, err := store.Rows[turn](ctx, s.Store, `
		WITH RECURSIVE soonest AS (
			(SELECT endpoint_id, due_at FROM webhook_deliveries WHERE due_at IS NOT NULL ORDER BY endpoint_id, due_at
				LIMIT 1)
			UNION ALL
			SELECT next.* FROM soonest, LATERAL (
				SELECT endpoint_id, due_at FROM webhook_deliveries
				WHERE due_at IS NOT NULL AND endpoint_id > soonest.endpoint_id
				ORDER BY endpoint_id, due_at LIMIT 1) next
		)
		UPDATE webhook_endpoints SET leased_until = now() + $3 WHERE id = ANY(ARRAY(
			SELECT id FROM webhook_endpoints WHERE id = ANY(ARRAY(SELECT endpoint_id FROM soonest WHERE due_at <= $1))
				AND leased_until <= now() AND `+isReady+`
			ORDER BY leased_until LIMIT $2 FOR NO KEY UPDATE SKIP LOCKED
		)) RETURNING id, leased_until`, s.Now(), cap(s.turns)-len(s.turns), lease)
	for _, t := range leased {
		s.turns <- struct{}{}
		turns.Go(func() {
			defer func() { <-s.turns }()
			if err := s.take(ctx, t); err != nil && ctx.Err() == nil {
				s.Log.WarnContext(ctx, "a webhook's deliveries could not be worked", "endpoint", t.Endpoint, "error",
					err)
			}
		})
	}
	return err
}

// take sends rounds until nothing is due or the turn is over. After an error the lease is left to run out, which spaces
// the tries.
func (s *Service) take(ctx context.Context, t turn) error {
	for ends := time.Now().Add(turnLength); time.Now().Before(ends) && ctx.Err() == nil; {
		r, err := s.nextRound(ctx, t.Endpoint)
		if err != nil {
			return err
		}
		if r.skipped {
			continue
		}
		if len(r.waiting) == 0 {
			break
		}
		s.play(ctx, r, ends)
		if err := s.withConnection(ctx, func(ctx context.Context) error { return s.record(ctx, r) }); err != nil {
			return err
		}
	}
	return s.withConnection(ctx, func(ctx context.Context) error {
		_, err := s.Store.Exec(ctx, `
			UPDATE webhook_endpoints SET leased_until = now()
			WHERE id = $1 AND leased_until = $2`, t.Endpoint, t.LeasedUntil)
		return err
	})
}

// withConnection carries on while the process stops, so that what was sent is not sent again.
func (s *Service) withConnection(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), storeTimeout)
	defer cancel()
	s.connections <- struct{}{}
	defer func() { <-s.connections }()
	return work(ctx)
}

type queued struct {
	ID      uuid.UUID
	Payload string
	Retries int
}

type tried struct {
	queued
	attempt
}

// round is some of an endpoint's due deliveries. No connection to Postgres is held while they are sent.
type round struct {
	to target
	// skipped is true of a round that was spent on events that are not to be sent.
	skipped bool

	mu      sync.Mutex
	waiting []queued
	done    []tried
	// failures counts those since the last success.
	failures int
	pause    time.Duration
	gone     bool
}

// nextRound reads the endpoint again, so that an edit applies within a round.
func (s *Service) nextRound(ctx context.Context, endpoint uuid.UUID) (*round, error) {
	r := &round{}
	return r, s.withConnection(ctx, func(ctx context.Context) (err error) {
		if r.to, err = s.findTarget(ctx, isReady+` AND id = $2`, endpoint); store.NoRows(err) {
			return nil
		} else if err != nil {
			return err
		}
		if r.skipped = r.to.skipUntil != nil; r.skipped {
			return s.skipSome(ctx, r.to)
		}
		r.waiting, err = store.Rows[queued](ctx, s.Store, `
			SELECT id, payload, retries FROM webhook_deliveries WHERE endpoint_id = $1 AND due_at <= $2 ORDER BY due_at
			LIMIT $3`, endpoint, s.Now(), roundSize)
		return err
	})
}

// skipSome ends a chunk of the events that an admin chose not to send. There may be millions.
func (s *Service) skipSome(ctx context.Context, to target) error {
	_, err := s.Store.Exec(ctx, `
		WITH skipped AS (
			UPDATE webhook_deliveries SET due_at = NULL, problem = 'It was skipped when the webhook was enabled.'
			WHERE id = ANY(ARRAY(
				SELECT id FROM webhook_deliveries WHERE endpoint_id = $1 AND due_at IS NOT NULL AND created_at <= $2
				LIMIT $3
			)) RETURNING 1
		)
		UPDATE webhook_endpoints SET skip_until = NULL
		WHERE id = $1 AND skip_until = $2 AND NOT EXISTS (SELECT FROM skipped)`,
		to.id, to.skipUntil, purgeChunk)
	return err
}

func (s *Service) play(ctx context.Context, r *round, ends time.Time) {
	var senders sync.WaitGroup
	for range requestsAtOnce {
		senders.Go(func() {
			for time.Now().Before(ends) && ctx.Err() == nil {
				next, ok := r.next()
				if !ok {
					return
				}
				// A request that our own stopping cut short is not the endpoint's failure.
				if made := s.send(ctx, r.to, next.ID, next.Payload); made.status != 0 || ctx.Err() == nil {
					r.note(tried{next, made})
				}
			}
		})
	}
	senders.Wait()
}

func (r *round) next() (next queued, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) == 0 || r.pause > 0 || r.gone {
		return next, false
	}
	next, r.waiting = r.waiting[0], r.waiting[1:]
	return next, true
}

func (r *round) note(t tried) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done = append(r.done, t)
	if r.failures++; t.succeeded() {
		r.failures = 0
	}
	if r.pause = max(r.pause, t.slowDown); r.failures >= failuresBeforeRest {
		r.pause = max(r.pause, rest)
	}
	r.gone = r.gone || t.status == http.StatusGone
}
