package rescreening_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/apptest"
)

func TestAWorkerWithPlentyToCheckCallsOneMore(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "RESCREEN_AT_ONCE=2")
	owner := f.Tenant(100)
	called := func(more int) int64 {
		for range more {
			f.Link(owner, "")
		}
		f.Count(`WITH due AS (UPDATE destinations SET due_at = $1, urgent = false) SELECT 1`, f.Now().Add(-time.Hour))
		require.NoError(t, f.Rescreening.CheckRoutine(t.Context()))
		require.Zero(t, f.Count(`SELECT count(*) FROM destinations WHERE due_at <= $1`, f.Now()))
		return f.Count(`SELECT count(*) FROM river_job WHERE kind = 'rescreen'`)
	}
	require.Zero(t, called(1))
	require.EqualValues(t, 1, called(6))
	require.EqualValues(t, 1, called(0), "one is waiting already")
}
