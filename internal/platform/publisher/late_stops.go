package publisher

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/edge/projection"
)

// chaseTimeout keeps a Postgres that hangs from silencing the alarm.
const chaseTimeout = 30 * time.Second

// waiting is an unfinished job.
type waiting struct {
	Change Change
	Age    float64 // seconds
}

// chaseStops delivers the stops whose workers have not, and raises the alarm if it cannot either.
func (s *syncLoop) chaseStops(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, chaseTimeout)
	defer cancel()
	owedSince := s.stopOwedSince.Load()
	olderThan := Bound / 2
	if owedSince != nil { // No worker is worth waiting for.
		olderThan = 0
	}
	late, err := s.unfinishedStops(ctx, olderThan)
	if err == nil {
		err = s.publishAll(ctx, late)
	}
	if err == nil {
		s.stopOwedSince.CompareAndSwap(owedSince, nil)
		s.metrics.undeliveredStopAge.Set(0)
		return nil
	}
	if len(late) > 0 {
		owedSince = new(time.Now().Add(-time.Duration(late[0].Age * float64(time.Second))))
		s.stopOwedSince.Store(owedSince)
	}
	// While the queue cannot be read, the alarm goes by what was last known.
	if owedSince != nil {
		s.metrics.undeliveredStopAge.Set(time.Since(*owedSince).Seconds())
	}
	return err
}

// unfinishedStops is planned afresh each time. Beside 100,000 routine jobs it takes 0.3 ms, where River's
// JobList took 58 ms, and it is asked four times a second.
func (p *Publisher) unfinishedStops(ctx context.Context, olderThan time.Duration) ([]waiting, error) {
	rows, err := p.store.Unscoped.Query(ctx, `
		SELECT args, extract(epoch FROM now() - created_at)::float8 FROM river_job
		WHERE state IN ('available', 'running', 'retryable', 'scheduled') AND queue = $1 AND kind = $2
			AND created_at <= now() - $3::interval
		ORDER BY id LIMIT $4`, pgx.QueryExecModeCacheDescribe, StopQueue, Change{}.Kind(), olderThan, pageSize)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[waiting])
}

func (p *Publisher) publishAll(ctx context.Context, jobs []waiting) error {
	ids := map[projection.Subject][]uuid.UUID{}
	for _, job := range jobs {
		ids[job.Change.Subject] = append(ids[job.Change.Subject], job.Change.ids()...)
	}
	return p.PublishStops(ctx, ids)
}

// PublishStops writes rows as stops, whether or not they have been written before.
func (p *Publisher) PublishStops(ctx context.Context, ids map[projection.Subject][]uuid.UUID) error {
	for subject, some := range ids {
		for page := range slices.Chunk(some, pageSize) {
			if err := p.publish(ctx, projection.Stops, subject, page...); err != nil &&
				!errors.Is(err, projection.ErrRefused) {
				return err
			}
		}
	}
	return nil
}
