package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"waypost/internal/app"
	"waypost/internal/conversions"
	"waypost/internal/domains"
	"waypost/internal/domains/certificates"
	"waypost/internal/identity/tenants"
	"waypost/internal/links"
	"waypost/internal/links/imports"
	"waypost/internal/links/pictures"
	"waypost/internal/links/prints"
	"waypost/internal/moderation/abuse"
	"waypost/internal/moderation/rescreening"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/purge"
	"waypost/internal/safety/screening"
)

const (
	ms     = time.Millisecond
	second = time.Second
	minute = time.Minute
	hour   = time.Hour
	day    = 24 * time.Hour
)

// queues are polled as well as woken, since River skips the wake-up for all but the first of a burst.
var queues = map[string]river.QueueConfig{
	publisher.StopQueue:    {MaxWorkers: 8, FetchPollInterval: 100 * ms, FetchCooldown: 5 * ms},
	publisher.RoutineQueue: {MaxWorkers: 200, FetchPollInterval: 200 * ms, FetchCooldown: 100 * ms},
	purge.Queue:            {MaxWorkers: 2, FetchPollInterval: 200 * ms},
	rescreening.Queue:      {MaxWorkers: 1},
	mail.Queue:             {MaxWorkers: 4, FetchPollInterval: 500 * ms},
	certificates.Queue:     {MaxWorkers: 4, FetchPollInterval: 500 * ms}, // Each holds a connection outside the pool.
	screening.SweepQueue:   {MaxWorkers: 1, FetchPollInterval: 500 * ms},
	screening.UrgentQueue:  {MaxWorkers: 2, FetchPollInterval: 500 * ms},
	abuse.WaveQueue:        {MaxWorkers: 2, FetchPollInterval: 200 * ms},
	links.TitleQueue:       {MaxWorkers: 8, FetchPollInterval: 500 * ms},
	pictures.Queue:         {MaxWorkers: 8, FetchPollInterval: 500 * ms},
	links.BulkQueue:        {MaxWorkers: 4, FetchPollInterval: 200 * ms},
	prints.Queue:           {MaxWorkers: 4, FetchPollInterval: 200 * ms},
	imports.Queue:          {MaxWorkers: 4, FetchPollInterval: 200 * ms},
	conversions.Queue:      {MaxWorkers: 4},
	domains.Queue:          {MaxWorkers: 8},
	river.QueueDefault:     {MaxWorkers: 16},
}

// queuedJobs are those that a change queues, in its own transaction: kind, queue, timeout, and what is called.
func queuedJobs(a *app.App) []job {
	return []job{
		// A stop goes to publisher.StopQueue instead.
		{"publish", publisher.RoutineQueue, 30 * second, snoozing(
			func(ctx context.Context, change publisher.Change) (time.Duration, error) {
				queueing := a.Purges.Follow(ctx, change)
				again, err := a.Publisher.Work(ctx, change)
				return again, errors.Join(err, queueing)
			})},
		{"purge_cdn", purge.Queue, minute, snoozing(a.Purges.Work).retryEvery(10 * second)},
		{"fetch_title", links.TitleQueue, minute, once(a.Links.FetchTitle)},
		{"fetch_icon", pictures.Queue, 5 * minute, once(a.Pictures.FetchIcon)},
		{"bulk_change", links.BulkQueue, 5 * minute, snoozing(a.Links.WorkBulk).retryEvery(5 * second)},
		{"transfer", links.BulkQueue, 6 * hour, snoozing(a.Transfers.Work).retryEvery(5 * second)},
		{"print", prints.Queue, prints.Timeout, snoozing(a.Prints.Work)},
		{"import", imports.Queue, day, snoozing(a.Imports.Work)},
		{"describe_click", conversions.Queue, minute, snoozing(a.Conversions.Describe)},
		{"recredit", conversions.Queue, hour, once(a.Conversions.Recredit)},
		{"verify_domain", domains.Queue, minute, snoozing(a.Domains.Watch)},
		{"certificate", certificates.Queue, certificates.JobTimeout, once(a.Certificates.Work)},
		{"sweep_lists", screening.SweepQueue, hour, noArgs[screening.SweepJob](a.Rescreening.Sweep)},
		{"hasten_checks", river.QueueDefault, hour, once(a.Screener.Hasten)},
		{"rescreen_urgent", screening.UrgentQueue, 5 * minute, noArgs[screening.UrgentJob](a.Rescreening.CheckUrgent)},
		{"rescreen", rescreening.Queue, 5 * minute, noArgs[rescreening.Job](a.Rescreening.CheckRoutine)},
		{"wave", abuse.WaveQueue, 20 * second, snoozing(a.Abuse.WorkWave).retryEvery(5 * second)},
		{"low_balance", river.QueueDefault, minute, once(a.Wallets.WarnOfLowBalance)},
		{"settle_top_up", river.QueueDefault, minute, snoozing(a.Payments.Settle)},
		{"mail", mail.Queue, minute, snoozing(func(ctx context.Context, job mail.Job) (time.Duration, error) {
			return a.Mail.Work(ctx, a.Store, job)
		})},
		{"erase_tenant", river.QueueDefault, hour, once(func(ctx context.Context, job tenants.Erasure) error {
			return errors.Join(a.Domains.Erase(ctx, job.TenantID), a.Links.Erase(ctx, job.TenantID),
				a.Imports.Erase(ctx, job.TenantID), a.Clicks.Erase(ctx, job.TenantID),
				a.Pictures.Erase(ctx, job.TenantID), a.Campaigns.Erase(ctx, job.TenantID),
				a.Conversions.Erase(ctx, job.TenantID), a.Analytics.Erase(ctx, job.TenantID),
				a.Prints.Erase(ctx, job.TenantID), a.Folders.Erase(ctx, job.TenantID),
				a.Events.Erase(ctx, job.TenantID), a.Audit.Erase(ctx, job.TenantID))
		})},
	}
}

// chores recur in the default queue, once for the installation: name, interval, timeout, and what is called.
func chores(a *app.App) map[string]chore {
	return map[string]chore{
		"flush_clicks":     {minute, 2 * minute, a.Clicks.Flush},
		"merge_rollups":    {15 * minute, 14 * minute, a.Clicks.Merge},
		"age_clicks":       {hour, 50 * minute, a.Clicks.Age},
		"reconcile_clicks": {day, hour, a.Reconciler.Run},
		"forget_cdn_lines": {hour, 50 * minute, a.CDNClicks.Purge},
		"follow_links":     {minute, 6 * hour, a.Clicks.FollowLinks},
		"send_digests":     {15 * minute, 14 * minute, a.Analytics.SendDigests},

		"enforce_caps":      {minute, minute, a.Links.EnforceAllCaps},
		"announce_expiries": {10 * second, 5 * minute, a.Links.AnnounceExpiries},
		"revive_imports":    {10 * second, 10 * second, a.Imports.Revive},
		"purge_imports":     {10 * minute, 9 * minute, a.Imports.Purge},

		"sync_lists":       {minute, 30 * minute, a.Screener.SyncLists},
		"sweep_lists":      {minute, minute, a.Rescreening.QueueSweep},
		"rescreen_urgent":  {minute, 5 * minute, all(a.Rescreening.HastenBusy, a.Rescreening.CheckUrgent)},
		"rescreen":         {minute, minute, a.Rescreening.CallWorker},
		"renew_advisories": {minute, 2 * minute, a.Abuse.RenewAdvisories},
		"tell_of_broken":   {30 * minute, 15 * minute, a.Rescreening.TellOfBroken},

		"recheck_domains":     {hour, 50 * minute, a.Domains.Recheck},
		"order_certificates":  {10 * second, minute, all(a.Certificates.WantShared, a.Certificates.Sweep)},
		"alarm_certificates":  {minute, minute, a.Certificates.Alarm},
		"reseal_certificates": {hour, 15 * minute, a.Certificates.Reseal},

		"purge_webhooks": {10 * minute, 9 * minute, a.Webhooks.Purge},
		"purge_events": {hour, 50 * minute, all(a.Events.Purge, func(ctx context.Context) error {
			return a.Links.PurgeTests(ctx, a.Events.Kept())
		})},
		"reseal_webhooks": {hour, 15 * minute, all(a.Webhooks.Reseal, a.Shops.Reseal)},
		"reseal":          {day, 15 * minute, all(a.Accounts.Reseal, a.Company.Reseal)},

		"renew_plans":            {minute, 30 * minute, a.Plans.Renew},
		"top_up":                 {10 * second, 5 * minute, a.Payments.TopUpWhereDue},
		"reset_two_step":         {10 * minute, 5 * minute, a.Accounts.FinishTOTPResets},
		"verify_ledger":          {day, hour, a.Wallets.Prove},
		"reconcile_payments":     {hour, 30 * minute, a.Payments.ReconcileRecent},
		"reconcile_old_payments": {day, 2 * hour, a.Payments.ReconcileAll},

		"probe_bounds":  {minute, 30*second + 5*a.Publisher.CacheLifetime(), a.Probes.Run},
		"check_cdn":     {minute, 2 * minute, a.Probes.CheckCDN},
		"back_up":       {minute, 12 * hour, a.Backups.TakeIfDue},
		"prune_backups": {6 * hour, hour, a.Backups.Prune},
		"refresh_geoip": {12 * hour, 15 * minute, a.GeoIP.Refresh},
		"purge": {10 * minute, 5 * minute, all(
			a.Probes.Purge, a.Links.ForgetOldKeys, a.Payments.Purge, a.Reconciler.Purge, a.Sessions.Purge,
			a.Accounts.Purge, a.Members.Purge, a.Audit.Purge, a.Abuse.Purge, a.Challenges.Purge, a.Nodes.Purge,
			a.Links.ForgetBulkChanges, a.Pictures.Purge, a.Prints.Purge, a.Publisher.ForgetOldChanges, a.Apps.Purge,
			a.Refusals.Purge,
		)},
	}
}

// loops run in every process, beside River. Each says why it is no job.
func loops(a *app.App, writeJournal loop) []loop {
	loadClicks := a.Clicks.ObjectToMoves
	if a.ClickHouse != nil {
		loadClicks = a.ClickHouse.Run
	}
	return []loop{
		loadClicks,            // A click must show at once, and each process must know if ClickHouse is up.
		a.Publisher.Sync,      // It must mend Redis within a second, even while River has no leader.
		writeJournal,          // It must act within a second, and notice when River's own tables have gone back.
		a.Webhooks.Dispatch,   // An event must cost its change no round trip, and a slow endpoint must hold no worker.
		a.Screener.FollowFile, // The blocklist file is on this machine's disk.
		a.GeoIP.Follow,        // So is its copy of the GeoIP database.
	}
}
