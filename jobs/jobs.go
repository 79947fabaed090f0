// Package jobs owns the River queues, workers and schedules. A worker only calls a service.
package jobs

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"waypost/internal/app"
	"waypost/internal/domains"
	"waypost/internal/domains/certificates"
	"waypost/internal/identity/tenants"
	"waypost/internal/links"
	"waypost/internal/links/imports"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/publisher"
	"waypost/internal/safety/screening"
)

const (
	// A killed worker's jobs run again this long after their own timeout.
	defaultTimeout = 30 * time.Second
	stopGrace      = 5 * time.Second
)

// Runner is the running workers.
type Runner struct{ client *river.Client[pgx.Tx] }

// Start begins working the queues. Schedules run on whichever process leads.
func Start(ctx context.Context, a *app.App, around ...rivertype.Middleware) (*Runner, error) {
	workers := river.NewWorkers()
	river.AddWorker(workers, &publishWorker{publisher: a.Publisher})
	river.AddWorker(workers, watcher(time.Minute, func(ctx context.Context, job mail.Job) (time.Duration, error) {
		return a.Mail.Work(ctx, a.Store, job)
	}))
	river.AddWorker(workers, worker(time.Hour, func(ctx context.Context, job tenants.Erasure) error {
		return errors.Join(a.Domains.Erase(ctx, job.TenantID), a.Links.Erase(ctx, job.TenantID),
			a.Imports.Erase(ctx, job.TenantID), a.Clicks.Erase(ctx, job.TenantID))
	}))
	river.AddWorker(workers, worker(time.Minute, a.Wallets.WarnOfLowBalance))
	river.AddWorker(workers, watcher(time.Minute, a.Payments.Settle))
	river.AddWorker(workers, watcher(time.Minute, a.Domains.Watch))
	river.AddWorker(workers, certificateWorker(a))
	river.AddWorker(workers, sweepWorker(a))
	river.AddWorker(workers, worker(time.Hour, a.Screener.Hasten))
	river.AddWorker(workers, watcher(time.Minute, a.Abuse.WorkWave))
	river.AddWorker(workers, worker(checkTimeout, func(ctx context.Context, _ screening.UrgentJob) error {
		return a.Rescreening.CheckUrgent(ctx)
	}))
	river.AddWorker(workers, worker(time.Minute, a.Links.FetchTitle))
	river.AddWorker(workers, watcher(24*time.Hour, a.Imports.Work))
	chores := choresOf(a)
	river.AddWorker(workers, &choreWorker{chores: chores})

	client, err := river.NewClient(riverpgxv5.New(a.Store.Unscoped), &river.Config{
		Queues: map[string]river.QueueConfig{
			// Polled as well as woken, since River skips the wake-up for all but the first of a burst.
			publisher.StopQueue: {
				MaxWorkers: 8, FetchCooldown: 5 * time.Millisecond, FetchPollInterval: 100 * time.Millisecond,
			},
			publisher.RoutineQueue: {
				MaxWorkers: 200, FetchCooldown: 100 * time.Millisecond, FetchPollInterval: 200 * time.Millisecond,
			},
			mail.Queue:            {MaxWorkers: 4, FetchPollInterval: 500 * time.Millisecond},
			certificates.Queue:    certificateQueue,
			screening.SweepQueue:  {MaxWorkers: 1, FetchPollInterval: 500 * time.Millisecond},
			screening.UrgentQueue: {MaxWorkers: 2, FetchPollInterval: 500 * time.Millisecond},
			abuse.WaveQueue:       {MaxWorkers: 2, FetchPollInterval: 200 * time.Millisecond},
			links.TitleQueue:      {MaxWorkers: 8, FetchPollInterval: 500 * time.Millisecond},
			imports.Queue:         {MaxWorkers: 4, FetchPollInterval: 200 * time.Millisecond},
			domains.Queue:         {MaxWorkers: 8},
			river.QueueDefault:    {MaxWorkers: 16},
		},
		Workers:                     workers,
		PollOnly:                    bool(a.Settings.PgBouncer), // LISTEN needs a server connection of its own
		Middleware:                  around,
		PeriodicJobs:                schedules(chores),
		JobTimeout:                  defaultTimeout,
		RescueStuckJobsAfter:        defaultTimeout,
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

// warningsOnly keeps River's routine statistics out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
