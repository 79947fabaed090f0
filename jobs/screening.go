package jobs

import (
	"context"
	"time"

	"github.com/riverqueue/river"

	"waypost/internal/app"
	"waypost/internal/safety/screening"
)

const checkTimeout = 5 * time.Minute

func sweepWorker(a *app.App) river.Worker[screening.SweepJob] {
	return worker(time.Hour, func(ctx context.Context, _ screening.SweepJob) error {
		return a.Rescreening.Sweep(ctx)
	})
}

// queueSweep finishes what a sweep that was killed has left.
func queueSweep(a *app.App) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := a.Store.Jobs.Insert(ctx, screening.SweepJob{}, nil)
		return err
	}
}
