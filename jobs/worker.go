package jobs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// callWorker works a job by calling one function with its arguments.
type callWorker[Args river.JobArgs] struct {
	river.WorkerDefaults[Args]
	timeout time.Duration
	call    func(context.Context, Args) error
}

func worker[Args river.JobArgs](timeout time.Duration, call func(context.Context, Args) error) river.Worker[Args] {
	return &callWorker[Args]{timeout: timeout, call: call}
}

func (w *callWorker[Args]) Timeout(*river.Job[Args]) time.Duration { return w.timeout }

func (w *callWorker[Args]) Work(ctx context.Context, job *river.Job[Args]) error {
	err := w.call(ctx, job.Args)
	if _, snoozed := errors.AsType[*river.JobSnoozeError](err); err != nil && !snoozed && ctx.Err() == nil {
		slog.WarnContext(ctx, "a job failed", "job", job.Kind, "attempt", job.Attempt, "of", job.MaxAttempts, "error", err)
	}
	return err
}
