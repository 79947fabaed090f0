package jobs

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
)

// job is one kind of queued work.
type job struct {
	kind, queue string
	timeout     time.Duration
	worker      interface {
		register(*river.Workers, job) error
	}
}

// worker works a job by calling one function with its arguments.
type worker[Args river.JobArgs] struct {
	river.WorkerDefaults[Args]
	timeout, retryGap time.Duration
	call              func(context.Context, Args) (again time.Duration, err error)
}

// snoozing calls a function that says how soon it wants to be called again, if at all. That uses up no attempt.
func snoozing[Args river.JobArgs](call func(context.Context, Args) (time.Duration, error)) *worker[Args] {
	return &worker[Args]{call: call}
}

func once[Args river.JobArgs](call func(context.Context, Args) error) *worker[Args] {
	return snoozing(func(ctx context.Context, args Args) (time.Duration, error) { return 0, call(ctx, args) })
}

func noArgs[Args river.JobArgs](call func(context.Context) error) *worker[Args] {
	return once(func(ctx context.Context, _ Args) error { return call(ctx) })
}

// retryEvery replaces River's growing gaps between attempts.
func (w *worker[Args]) retryEvery(gap time.Duration) *worker[Args] {
	w.retryGap = gap
	return w
}

// register keeps the list true: it is the arguments' type that tells River the kind and the queue.
func (w *worker[Args]) register(workers *river.Workers, listed job) error {
	var args Args
	var options river.InsertOpts
	if with, ok := any(args).(river.JobArgsWithInsertOpts); ok {
		options = with.InsertOpts()
	}
	if queue := cmp.Or(options.Queue, river.QueueDefault); args.Kind() != listed.kind || queue != listed.queue {
		return fmt.Errorf("%s in %s is listed as %s in %s", args.Kind(), queue, listed.kind, listed.queue)
	}
	w.timeout = listed.timeout
	return river.AddWorkerSafely[Args](workers, w)
}

func (w *worker[Args]) Timeout(*river.Job[Args]) time.Duration { return w.timeout }

func (w *worker[Args]) NextRetry(*river.Job[Args]) time.Time {
	if w.retryGap == 0 {
		return time.Time{}
	}
	return time.Now().Add(w.retryGap)
}

func (w *worker[Args]) Work(ctx context.Context, job *river.Job[Args]) error {
	again, err := w.call(ctx, job.Args)
	if again > 0 {
		return river.JobSnooze(again)
	}
	if err != nil && ctx.Err() == nil {
		slog.WarnContext(ctx, "a job failed", "job", job.Kind, "attempt", job.Attempt, "of", job.MaxAttempts,
			"error", err)
	}
	return err
}
