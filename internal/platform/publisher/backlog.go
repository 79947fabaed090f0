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
	JobID  int64
	Change Change
	Age    float64 // seconds
}

// catchUp writes in bulk what queued up while Redis or this process was away. The workers would
// get there too, but one job at a time, and a killed worker's jobs only once River rescues them.
func (s *syncLoop) catchUp(ctx context.Context) error {
	if !s.behind.Swap(false) {
		return nil
	}
	err := errors.Join(s.publishQueue(ctx, StopQueue), s.publishQueue(ctx, RoutineQueue))
	if err != nil {
		s.behind.Store(true)
	}
	return err
}

func (p *Publisher) publishQueue(ctx context.Context, queue string) error {
	for after := int64(0); ; {
		jobs, err := p.unfinished(ctx, queue, after, 0)
		if err != nil {
			return err
		}
		if err := p.publishAll(ctx, jobs); err != nil || len(jobs) < pageSize {
			return err
		}
		after = jobs[len(jobs)-1].JobID
	}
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
	late, err := s.unfinished(ctx, StopQueue, 0, olderThan)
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

// unfinished is planned afresh each time. Beside 100,000 routine jobs it finds the stops in 0.3 ms, where River's
// JobList took 58 ms, and it is asked four times a second.
func (p *Publisher) unfinished(
	ctx context.Context, queue string, after int64, olderThan time.Duration,
) ([]waiting, error) {
	rows, err := p.store.Unscoped.Query(ctx, `
		SELECT id, args, extract(epoch FROM now() - created_at)::float8 FROM river_job
		WHERE state IN ('available', 'running', 'retryable', 'scheduled') AND queue = $1 AND kind = $2
			AND id > $3 AND created_at <= now() - $4::interval
		ORDER BY id LIMIT $5`, pgx.QueryExecModeCacheDescribe, queue, Change{}.Kind(), after, olderThan, pageSize)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[waiting])
}

// publishAll writes jobs of one queue.
func (p *Publisher) publishAll(ctx context.Context, jobs []waiting) error {
	ids := map[Subject][]uuid.UUID{}
	for _, job := range jobs {
		ids[job.Change.Subject] = append(ids[job.Change.Subject], job.Change.ids()...)
	}
	for subject, some := range ids {
		for page := range slices.Chunk(some, pageSize) {
			if err := p.publish(ctx, jobs[0].Change.stream(), subject, page...); err != nil &&
				!errors.Is(err, projection.ErrRefused) {
				return err
			}
		}
	}
	return nil
}
