package jobs_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/edge/projection"
	"waypost/internal/links/imports"
	"waypost/internal/moderation/abuse"
	"waypost/internal/testkit/apptest"
	"waypost/jobs"
)

const campaignSize = 2001

// campaign is more links than two chunks hold. Its tenant has no members, so no mail is sent.
type campaign struct {
	*apptest.Fixture
	t *testing.T
}

func newCampaign(t *testing.T) campaign {
	t.Helper()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.Tenant(0)
	var file strings.Builder
	file.WriteString("url\n")
	for i := range campaignSize {
		fmt.Fprintf(&file, "https://fee.example/%d\n", i)
	}
	begun, err := f.Imports.Upload(owner, "links.csv", strings.NewReader(file.String()), -1, imports.Options{})
	require.NoError(t, err)
	work := func() {
		for again := time.Second; again > 0; {
			again, err = f.Imports.Work(t.Context(), imports.Job{ID: begun.ID})
			require.NoError(t, err)
		}
	}
	work()
	_, err = f.Imports.Start(owner, begun.ID, nil, nil)
	require.NoError(t, err)
	work()
	return campaign{f, t}
}

var feeFilter = abuse.WaveFilter{Destination: "fee.example"}

// requireWave also holds the wave's own account against the links.
func (c campaign) requireWave(id uuid.UUID, state abuse.WaveState, remaining, blocked int) {
	c.t.Helper()
	wave, err := c.Abuse.Wave(c.Platform, id)
	require.NoError(c.t, err)
	require.Equal(c.t, []any{state, remaining, state == abuse.WaveUndone},
		[]any{wave.State, wave.Remaining, wave.UndoneAt != nil})
	require.EqualValues(c.t, blocked, c.Count(`SELECT count(*) FROM links WHERE block_reason IS NOT NULL`))
}

// interrupt runs the workers until a wave has come to its last link, and stops them there as a signal would.
func (c campaign) interrupt() {
	c.t.Helper()
	ctx := c.t.Context()
	holder, err := c.Store.Unscoped.Begin(ctx)
	require.NoError(c.t, err)
	defer func() { _ = holder.Rollback(ctx) }()
	var pid int
	require.NoError(c.t, holder.QueryRow(ctx, `
		SELECT pg_backend_pid() FROM links ORDER BY id DESC LIMIT 1 FOR UPDATE`).Scan(&pid))
	workers, err := jobs.Start(ctx, c.App)
	require.NoError(c.t, err)
	require.Eventually(c.t, func() bool {
		return c.Count(`SELECT count(*) FROM pg_stat_activity WHERE $1 = ANY(pg_blocking_pids(pid))`, pid) > 0
	}, time.Minute, 20*time.Millisecond)
	require.NoError(c.t, workers.Stop(ctx))
}

func (c campaign) finish(wave abuse.Wave) {
	c.t.Helper()
	workers, err := jobs.Start(c.t.Context(), c.App)
	require.NoError(c.t, err)
	require.Eventually(c.t, func() bool {
		return c.Abuse.AwaitWave(c.Platform, wave).Remaining == 0
	}, time.Minute, 20*time.Millisecond)
	require.NoError(c.t, workers.Stop(c.t.Context()))
}

func TestAWaveAndItsUndoingOutliveTheirWorkers(t *testing.T) {
	t.Parallel()
	c := newCampaign(t)
	blocker, undoer := c.Staff(access.Analyst), c.Staff(access.Analyst)
	c.Count(`WITH gone AS (DELETE FROM river_job) SELECT 1`) // The analysts' sign-up mails have nowhere to go.

	wave, err := c.Abuse.BlockWave(blocker, feeFilter, campaignSize, projection.Phishing, "Parcel fees")
	require.NoError(t, err)
	require.Equal(t, []any{abuse.WaveBlocking, 1000, campaignSize}, []any{wave.State, wave.Count, wave.Total})
	c.interrupt()
	c.requireWave(wave.ID, abuse.WaveBlocking, 1, 2000)
	c.finish(wave)
	c.requireWave(wave.ID, abuse.WaveBlocked, 0, campaignSize)

	wave, err = c.Abuse.UndoWave(undoer, wave.ID)
	require.NoError(t, err)
	c.interrupt()
	c.requireWave(wave.ID, abuse.WaveUndoing, 1, 1)
	c.finish(wave)
	c.requireWave(wave.ID, abuse.WaveUndone, 0, 0)

	const records = `SELECT count(*) FROM evidence WHERE action = $1 AND reviewer_id = $2 AND note = $3`
	require.EqualValues(t, campaignSize, c.Count(records, "block", blocker.UserID, "Parcel fees"))
	require.EqualValues(t, campaignSize, c.Count(records, "reinstate", undoer.UserID, "The wave was undone."))
}

func TestAnUnfinishedWave(t *testing.T) {
	t.Parallel()
	c := newCampaign(t)
	wave, err := c.Abuse.BlockWave(c.Platform, feeFilter, campaignSize, projection.Phishing, "")
	require.NoError(t, err)
	_, err = c.Abuse.UndoWave(c.Platform, wave.ID)
	require.NoError(t, err)
	_, err = c.Abuse.WorkWave(t.Context(), abuse.WaveJob{ID: wave.ID})
	require.NoError(t, err)
	c.requireWave(wave.ID, abuse.WaveUndone, 0, 0) // Its undoing has ended its blocking.

	wave, err = c.Abuse.BlockWave(c.Platform, feeFilter, campaignSize, projection.Phishing, "")
	require.NoError(t, err)
	var waiting string
	require.NoError(t, c.Store.Unscoped.QueryRow(t.Context(),
		`SELECT 'https://' || hostname || '/' || code FROM links ORDER BY id DESC LIMIT 1`).Scan(&waiting))
	analyst := c.Staff(access.Analyst)
	_, err = c.Abuse.Block(analyst, waiting, projection.Spam, "")
	require.NoError(t, err)
	_, err = c.Abuse.Reinstate(analyst, waiting, "")
	require.NoError(t, err)

	// This is what a killed worker leaves.
	c.Count(`WITH others AS (DELETE FROM river_job WHERE kind <> 'wave')
		UPDATE river_job SET state = 'running', attempt = 1, attempted_at = now() - interval '21 seconds'
		WHERE kind = 'wave' RETURNING 1`)
	c.finish(wave)
	c.requireWave(wave.ID, abuse.WaveBlocked, 0, campaignSize-1)
}
