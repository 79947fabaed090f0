// Package jobs lists all background work, in list.go, and runs it. An entry only calls a service.
package jobs

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"waypost/internal/app"
	"waypost/internal/backups/journal"
)

const (
	// River looks for a killed worker's jobs every 30 seconds, and takes those past this and their own timeout.
	rescueAfter = 20 * time.Second
	stopGrace   = 5 * time.Second
)

// Runner is the running workers.
type Runner struct{ client *river.Client[pgx.Tx] }

// Start begins working the queues. Chores are scheduled by whichever process leads.
func Start(ctx context.Context, a *app.App, around ...rivertype.Middleware) (*Runner, error) {
	workers, recurring := river.NewWorkers(), chores(a)
	river.AddWorker(workers, &choreWorker{chores: recurring})
	for _, entry := range queuedJobs(a) {
		if err := entry.worker.register(workers, entry); err != nil {
			return nil, err
		}
	}
	client, err := river.NewClient(riverpgxv5.New(a.Store.Unscoped), &river.Config{
		Queues:                      queues,
		Workers:                     workers,
		PollOnly:                    bool(a.Settings.PgBouncer), // LISTEN needs a server connection of its own
		Middleware:                  around,
		PeriodicJobs:                schedules(recurring),
		JobTimeout:                  rescueAfter,
		RescueStuckJobsAfter:        rescueAfter,
		CompletedJobRetentionPeriod: 10 * time.Minute,
		Logger:                      slog.New(warningsOnly{a.Log.Handler()}),
	})
	if err != nil {
		return nil, err
	}
	// The caller's context ends at a signal, and Stop decides what that interrupts.
	return &Runner{client: client}, client.Start(context.WithoutCancel(ctx))
}

// Stop interrupts the running jobs, each of which is safe to run again.
func (r *Runner) Stop(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, stopGrace)
	defer cancel()
	return r.client.StopAndCancel(ctx)
}

// loop runs until its context ends.
type loop func(context.Context)

// StartLoops runs the loops until stop is called. journalEnded hears why the journal's writer has ended.
func StartLoops(ctx context.Context, a *app.App, writer *journal.Writer, journalEnded func(error)) (stop func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	for _, run := range loops(a, func(ctx context.Context) { journalEnded(writer.Run(ctx)) }) {
		running.Go(func() { run(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// warningsOnly keeps River's routine statistics out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
