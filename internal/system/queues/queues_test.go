package queues_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/core/telemetry"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
	"waypost/internal/system/queues"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func addJob(t *testing.T, f *apptest.Fixture, kind, args, state, due string) string {
	t.Helper()
	return fmt.Sprint("job_", f.Count(`
		INSERT INTO river_job (kind, args, queue, state, scheduled_at, finalized_at, attempted_at, attempt,
			max_attempts, errors)
		VALUES ($1, $2, 'q', $3::text::river_job_state, now() + $4::text::interval,
			CASE WHEN $3 IN ('discarded', 'completed') THEN now() END, now(),
			2, CASE $3 WHEN 'discarded' THEN 2 ELSE 5 END, ARRAY['{"error": "first"}',
				'{"error": "dial smtp://me:secret@mail"}']::jsonb[])
		RETURNING id`, kind, args, state, due))
}

func TestEachUnfinishedJobIsCountedOnce(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	for _, job := range [][2]string{
		{"available", "-90s"}, {"retryable", "-1s"}, {"available", "1h"}, {"scheduled", "1h"},
		{"running", "-1h"}, {"retryable", "1h"}, {"discarded", "-1h"}, {"completed", "-1h"},
	} {
		addJob(t, f, "mail", `{}`, job[0], job[1])
	}
	f.Count(`INSERT INTO river_queue (name, updated_at) VALUES ('idle', now()), ('q', now()) RETURNING 1`)

	all, err := f.Queues.List(f.Platform)
	require.NoError(t, err)
	require.InDelta(t, 120, all[1].OldestWaitingSeconds, 30)
	all[1].OldestWaitingSeconds = 0
	require.Equal(t, []queues.Queue{{Name: "idle"}, {Name: "q", Waiting: 2, Running: 1, Scheduled: 2, Failed: 2}}, all)
	require.Equal(t, 8, testutil.CollectAndCount(f.Queues, "waypost_queue_jobs"))
}

func TestFailedJobsAreListedWithoutArgumentsAndCanBeRetried(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	addJob(t, f, "chore", `{"name": "purge"}`, "discarded", "0s")
	chore := addJob(t, f, "chore", `{"name": "purge"}`, "discarded", "0s")
	resting := addJob(t, f, "mail", `{"name": "a secret"}`, "retryable", "1h")
	done := addJob(t, f, "mail", `{}`, "completed", "0s")

	failed, err := f.Queues.Failures(f.Platform, nil)
	require.NoError(t, err)
	require.Len(t, failed, 2)
	require.Equal(t, []string{resting, "mail", chore, "purge"},
		[]string{failed[0].ID, failed[0].Kind, failed[1].ID, failed[1].Kind})
	require.Contains(t, failed[0].Error, "dial smtp://me:")
	require.NotNil(t, failed[0].NextAttemptAt)
	require.Nil(t, failed[1].NextAttemptAt)
	require.NotContains(t, fmt.Sprint(failed), "secret")
	failed, err = f.Queues.Failures(f.Platform, new(1))
	require.NoError(t, err)
	require.Len(t, failed, 1)

	for _, id := range []string{done, "", "job_x", strings.TrimPrefix(chore, "job_")} {
		require.Equal(t, fault.NotFound, fault.CodeOf(f.Queues.Retry(f.Platform, id)), id)
	}
	require.NoError(t, f.Queues.Retry(f.Platform, chore))
	require.NoError(t, f.Queues.Retry(f.Platform, resting))
	require.Equal(t, fault.NotFound, fault.CodeOf(f.Queues.Retry(f.Platform, chore)))
	require.EqualValues(t, 2, f.Count(`
		SELECT count(*) FROM river_job WHERE state = 'available' AND attempt < max_attempts AND scheduled_at <= now()`))
}

func TestAFailedJobNamesTheRequestThatQueuedIt(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	ctx := telemetry.WithWork(context.Background(), &telemetry.Work{IDs: telemetry.IDs{RequestID: "r-1"}})
	require.NoError(t, f.Store.InTx(ctx, func(tx *store.Tx) error { return tx.Enqueue(ctx, mail.Job{}) }))
	f.Count(`UPDATE river_job SET state = 'retryable' RETURNING 1`)

	failed, err := f.Queues.Failures(f.Platform, nil)
	require.NoError(t, err)
	require.Equal(t, new("r-1"), failed[0].RequestID)
	require.Equal(t, mail.Queue, failed[0].Queue, "the job keeps its own options")
}
