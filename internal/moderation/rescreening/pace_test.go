package rescreening_test

import (
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/app"
	"waypost/internal/clicks"
	"waypost/internal/testkit/apptest"
)

func TestASurgeIsSeenWhenProcessesShareItsClicks(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	other, err := app.Open(t.Context(), f.Settings, f.Now, f.Log)
	require.NoError(t, err)
	t.Cleanup(other.Close)
	l := f.Link(f.Tenant(5), "sale")
	surges := func(a *app.App, added int64) int64 {
		f.Count(`WITH gone AS (DELETE FROM river_job) SELECT 1`)
		a.Rescreening.NoteClicks(t.Context(), map[uuid.UUID]clicks.Counts{l.ID: {Clicks: added}})
		return f.Count(`SELECT count(*) FROM river_job WHERE kind = 'rescreen_urgent'`)
	}

	require.Zero(t, surges(f.App, 15))
	require.EqualValues(t, 1, surges(other, 15))
	require.Zero(t, surges(f.App, 70), "a surge is named once")

	f.Advance(time.Minute)
	require.Zero(t, surges(other, 499), "it takes five times the minute before")
	require.EqualValues(t, 1, surges(f.App, 1))

	f.Advance(2 * time.Minute)
	require.EqualValues(t, 1, surges(other, 30), "the minute before was quiet")

	f.Count(`INSERT INTO click_rates SELECT gen_random_uuid(), $1, 30, 0, $1 FROM generate_series(1, 1000) RETURNING 1`,
		f.Now().Add(2*time.Minute))
	f.Advance(2 * time.Minute)
	require.Zero(t, surges(f.App, 30), "the minute's surges are used up")

	f.Advance(2 * time.Minute)
	require.NoError(t, f.Rescreening.HastenBusy(t.Context()))
	require.Zero(t, f.Count(`SELECT count(*) FROM click_rates`))
}
