package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

type publishWorker struct {
	river.WorkerDefaults[publisher.Change]
	publisher *publisher.Publisher
}

func (w *publishWorker) Work(ctx context.Context, job *river.Job[publisher.Change]) error {
	err := w.publisher.Apply(ctx, job.Args)
	// A snooze uses up no attempt, so no outage is long enough to lose a change.
	if errors.Is(err, publisher.ErrRedisDown) || errors.Is(err, context.Canceled) || store.Unreachable(err) {
		return river.JobSnooze(time.Second)
	}
	return err
}
