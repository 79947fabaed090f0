package publisher

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/projection"
)

// waiting is an unfinished job.
type waiting struct {
	JobID  int64
	Change Change
	Age    float64 // seconds
}

// catchUp writes in bulk what queued up while Redis or this process was away. The workers would
// get there too, but one job at a time, and a killed worker's jobs only once River rescues them.
func (k *keeper) catchUp(ctx context.Context) {
	if !k.behind.Swap(false) {
		return
	}
	for _, queue := range []string{StopQueue, RoutineQueue} {
		for after := int64(0); ; {
			jobs, err := k.unfinished(ctx, queue, after, 0)
			if err == nil {
				err = k.publishAll(ctx, jobs)
			}
			if err != nil {
				k.behind.Store(true)
				return
			}
			if len(jobs) < pageSize {
				break
			}
			after = jobs[len(jobs)-1].JobID
		}
	}
}

// chaseStops delivers the stops whose workers have not, and raises the alarm if it cannot either.
func (k *keeper) chaseStops(ctx context.Context) {
	late, err := k.unfinished(ctx, StopQueue, 0, Bound/2)
	if err != nil {
		return
	}
	age := 0.0
	if k.publishAll(ctx, late) != nil {
		age = late[0].Age
	}
	k.metrics.undeliveredStopAge.Set(age)
}

func (p *Publisher) unfinished(ctx context.Context, queue string, after int64, olderThan time.Duration) ([]waiting, error) {
	rows, err := p.store.Pool.Query(ctx, `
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
			if err := p.publish(ctx, jobs[0].Change.stream(), subject, page...); err != nil && !errors.Is(err, projection.ErrRefused) {
				return err
			}
		}
	}
	return nil
}
