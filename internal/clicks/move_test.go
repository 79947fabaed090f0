package clicks_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/clicks/move"
	"waypost/internal/core/access"
	"waypost/internal/testkit/testenv"
)

// move calls heard with each line of progress.
func (f *fixture) move(ctx context.Context, heard func(string)) error {
	mover := move.Mover{DB: f.db, From: f.postgres, To: f.clickHouse, Patience: time.Second, Report: func(format string, args ...any) {
		heard(fmt.Sprintf(format, args...))
	}}
	return mover.Run(ctx)
}

func (f *fixture) place(t *testing.T) clicks.Place {
	t.Helper()
	place, err := clicks.PlaceOf(access.AcrossTenants(t.Context()), f.db)
	require.NoError(t, err)
	return place
}

func TestAMoveThatIsInterruptedWhileClicksArriveChangesNoFigure(t *testing.T) {
	t.Parallel()
	stays, moves := newFixture(t, aWeek, ""), newFixture(t, aWeek, "")
	w := newWorld(t, 7, stays, moves)
	w.pass(-30 * day)
	for range 5 {
		w.deliver(60)
		w.step()
		w.pass(noon.Sub(w.now()) / 3)
	}
	w.pass(noon.Sub(w.now()))
	w.deliver(60)
	moves.restart(t, aWeek, testenv.ClickHouse(t))
	require.Equal(t, clicks.InPostgres, moves.place(t), "a setting alone hides no clicks")

	for _, stopAt := range []string{"raw clicks, up to", "older figures", "Holding new clicks", "The figures agree"} {
		ctx, stop := context.WithCancel(t.Context())
		require.Error(t, moves.move(ctx, func(line string) {
			if strings.Contains(line, stopAt) {
				stop()
			}
		}), stopAt)
		stop()
		require.Equal(t, clicks.Moving, moves.place(t))
		w.deliver(40)
		w.ask()
	}
	require.NoError(t, moves.move(t.Context(), func(line string) {
		if strings.Contains(line, "The figures agree") {
			_, err := moves.Ingest(t.Context(), segmentOf(click(w.links[w.tenants[0]][0], firefox)))
			require.ErrorContains(t, err, "being moved")
		}
	}))
	require.Equal(t, clicks.InClickHouse, moves.place(t))
	require.NotEqual(t, "0", testenv.InClickHouse(t, moves.address, `SELECT count() FROM history`))
	w.pass(0)
	require.Zero(t, moves.count(t, `SELECT (SELECT count(*) FROM clicks) + (SELECT count(*) FROM click_rollups)`))
	_, err := moves.Recount(t.Context())
	require.NoError(t, err)
	for range 20 {
		w.ask()
	}
	w.requireSameExports()
}

func TestAMoveSwitchesOnlyWhenAllAgree(t *testing.T) {
	t.Parallel()
	f := newFixture(t, usual, "")
	w := newWorld(t, 1, f)
	w.deliver(20)
	require.NoError(t, f.Flush(t.Context()))
	f.restart(t, usual, testenv.ClickHouse(t))
	quiet := func(string) {}

	f.exec(t, `UPDATE click_store SET unready_at = now() + interval '1 hour'`)
	require.ErrorContains(t, f.move(t.Context(), quiet), "running without WAYPOST_CLICKHOUSE_URL")
	require.NoError(t, f.clickHouse.Abandon(access.AcrossTenants(t.Context())))
	require.Equal(t, clicks.InPostgres, f.place(t))
	require.Equal(t, "0", testenv.InClickHouse(t, f.address, `SELECT count() FROM clicks`))

	f.exec(t, `UPDATE click_store SET unready_at = NULL; UPDATE click_rollups SET clicks = clicks + 1`)
	require.ErrorContains(t, f.move(t.Context(), quiet), "run `waypost clicks recount`")
	require.Equal(t, clicks.Moving, f.place(t))
	_, err := f.Recount(t.Context())
	require.NoError(t, err)
	require.NoError(t, f.move(t.Context(), quiet))
	require.Empty(t, move.Difference(model(w.rows, ofTenant, nil), f.read(t, ofTenant)))
}
