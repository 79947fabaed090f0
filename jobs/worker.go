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

// watcher is worker for a function that says how soon it wants to be called again, if at all.
func watcher[Args river.JobArgs](
	timeout time.Duration, call func(context.Context, Args) (time.Duration, error),
) river.Worker[Args] {
	return worker(timeout, func(ctx context.Context, args Args) error {
		again, err := call(ctx, args)
		if again > 0 {
			return river.JobSnooze(again)
		}
		return err
	})
}

func (w *callWorker[Args]) Timeout(*river.Job[Args]) time.Duration { return w.timeout }

func (w *callWorker[Args]) Work(ctx context.Context, job *river.Job[Args]) error {
	err := w.call(ctx, job.Args)
	if _, snoozed := errors.AsType[*river.JobSnoozeError](err); err != nil && !snoozed && ctx.Err() == nil {
		slog.WarnContext(ctx, "a job failed", "job", job.Kind, "attempt", job.Attempt, "of", job.MaxAttempts,
			"error", err)
	}
	return err
}
