package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// chore is work that recurs. A run that fails is not retried, since the next is soon due.
type chore struct {
	every   time.Duration
	timeout time.Duration
	run     func(context.Context) error
}

// startDelay gives the redirect nodes that start beside this process time to listen.
const startDelay = 3 * time.Second

// all makes one chore of steps that do not depend on each other, so each runs even if another has failed.
func all(steps ...func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) (err error) {
		for _, step := range steps {
			err = errors.Join(err, step(ctx))
		}
		return err
	}
}

func schedules(chores map[string]chore) []*river.PeriodicJob {
	var periodic []*river.PeriodicJob
	for name, c := range chores {
		periodic = append(periodic,
			river.NewPeriodicJob(river.PeriodicInterval(c.every), func() (river.JobArgs, *river.InsertOpts) {
				return choreArgs{Name: name}, &river.InsertOpts{
					MaxAttempts: 1, ScheduledAt: time.Now().Add(startDelay), UniqueOpts: onlyOneWaiting(c.every),
				}
			}, &river.PeriodicJobOpts{RunOnStart: true}))
	}
	return periodic
}

// onlyOneWaiting is also by period, so that a run which a crash left "running" holds up no later one.
func onlyOneWaiting(every time.Duration) river.UniqueOpts {
	return river.UniqueOpts{ByArgs: true, ByPeriod: min(every, time.Minute), ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}
}

type choreArgs struct {
	Name string `json:"name"`
}

func (choreArgs) Kind() string { return "chore" }

// KindOf names a job for people. A chore goes by its own name.
func KindOf(job *rivertype.JobRow) string {
	var args choreArgs
	if job.Kind == args.Kind() && json.Unmarshal(job.EncodedArgs, &args) == nil {
		return args.Name
	}
	return job.Kind
}

type choreWorker struct {
	river.WorkerDefaults[choreArgs]
	chores map[string]chore
}

func (w *choreWorker) Timeout(job *river.Job[choreArgs]) time.Duration {
	return w.chores[job.Args.Name].timeout
}

func (w *choreWorker) Work(ctx context.Context, job *river.Job[choreArgs]) error {
	c, known := w.chores[job.Args.Name]
	if !known {
		return fmt.Errorf("this release has no chore named %q", job.Args.Name)
	}
	err := c.run(ctx)
	if err != nil && !errors.Is(err, context.Canceled) {
		slog.ErrorContext(ctx, "a scheduled job failed", "job", job.Args.Name, "error", err)
	}
	return err
}
