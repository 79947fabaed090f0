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

	"waypost/internal/app"
	"waypost/internal/edge/geoip/update"
)

// chore is work that recurs. A run that fails is not retried, since the next is soon due.
type chore struct {
	every   time.Duration
	timeout time.Duration
	run     func(context.Context) error
}

// startDelay gives the redirect nodes that start beside this process time to listen.
const startDelay = 3 * time.Second

func choresOf(a *app.App) map[string]chore {
	return map[string]chore{
		"flush_clicks":  {time.Minute, 2 * time.Minute, a.Clicks.Flush},
		"merge_rollups": {15 * time.Minute, 14 * time.Minute, a.Clicks.Merge},
		"age_clicks":    {time.Hour, 50 * time.Minute, a.Clicks.Age},
		"enforce_caps":  {time.Minute, time.Minute, a.Links.EnforceAllCaps},
		"probe_bounds":  {time.Minute, 30*time.Second + 5*a.Publisher.CacheLifetime(), a.Probes.Run},
		"purge": {10 * time.Minute, 5 * time.Minute, func(ctx context.Context) error {
			return errors.Join(a.Probes.Purge(ctx), a.Links.ForgetOldKeys(ctx), a.Payments.Purge(ctx),
				a.Reconciler.Purge(ctx),
				a.Sessions.Purge(ctx), a.Accounts.Purge(ctx), a.Members.Purge(ctx), a.Audit.Purge(ctx),
				a.Abuse.Purge(ctx), a.Challenges.Purge(ctx),
				a.Nodes.Purge(ctx))
		}},
		"announce_expiries":   {10 * time.Second, 5 * time.Minute, a.Links.AnnounceExpiries},
		"revive_imports":      {10 * time.Second, 10 * time.Second, a.Imports.Revive},
		"revive_waves":        {10 * time.Second, 10 * time.Second, a.Abuse.ReviveWaves},
		"purge_imports":       {10 * time.Minute, 9 * time.Minute, a.Imports.Purge},
		"sync_lists":          {time.Minute, 30 * time.Minute, a.Screener.SyncLists},
		"sweep_lists":         {time.Minute, time.Minute, queueSweep(a)},
		"rescreen_urgent":     {time.Minute, checkTimeout, a.Rescreening.CheckUrgent},
		"rescreen":            {time.Minute, checkTimeout, a.Rescreening.CheckRoutine},
		"renew_advisories":    {time.Minute, 2 * time.Minute, a.Abuse.RenewAdvisories},
		"tell_of_broken":      {24 * time.Hour, 15 * time.Minute, a.Rescreening.TellOfBroken},
		"recheck_domains":     {time.Hour, 50 * time.Minute, a.Domains.Recheck},
		"reconcile_clicks":    {24 * time.Hour, time.Hour, a.Reconciler.Run},
		"forget_cdn_lines":    {time.Hour, 50 * time.Minute, a.CDNClicks.Purge},
		"back_up":             {time.Minute, 12 * time.Hour, a.Backups.TakeIfDue},
		"prune_backups":       {6 * time.Hour, time.Hour, a.Backups.Prune},
		"verify_ledger":       {24 * time.Hour, time.Hour, a.Wallets.Prove},
		"reseal":              {24 * time.Hour, 15 * time.Minute, a.Accounts.Reseal},
		"purge_webhooks":      {10 * time.Minute, 9 * time.Minute, a.Webhooks.Purge},
		"reseal_webhooks":     {time.Hour, 15 * time.Minute, a.Webhooks.Reseal},
		"reseal_certificates": {time.Hour, 15 * time.Minute, a.Certificates.Reseal},
		"refresh_geoip": {12 * time.Hour, 15 * time.Minute, func(ctx context.Context) error {
			if a.Settings.GeoIP.Path == "" {
				return nil
			}
			_, err := update.Refresh(ctx, a.Settings.GeoIP.Config())
			return err
		}},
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
