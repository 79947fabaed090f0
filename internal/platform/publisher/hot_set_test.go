package publisher_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/testkit/apptest"
)

const budget = 100_000

// trim does what the sync loop would once every change has settled.
func trim(t *testing.T, f *apptest.Fixture, to projection.Budget) int64 {
	t.Helper()
	bytes, err := projection.NewWriter(projection.Redis(f.Redis)).
		Trim(t.Context(), to, projection.Horizon{Position: 1, At: time.Now().Add(time.Minute)})
	require.NoError(t, err)
	return bytes
}

func isCold(f *apptest.Fixture, code string) bool {
	_, err := f.Projected(code)
	_, cold := errors.AsType[projection.ColdError](err)
	return cold
}

func TestAHotSetKeepsStopsAndWhatIsNewOrVisited(t *testing.T) {
	t.Parallel()
	f, ctx := apptest.New(t, fmt.Sprint("PROJECTION_BYTES=", budget)), t.Context()
	owner := f.Tenant(1000)
	visited, stopped := f.Link(owner, "visited"), f.Link(owner, "stopped")
	f.Link(owner, "quiet")
	_, err := f.Links.Deactivate(owner, stopped.ID)
	require.NoError(t, err)
	require.NoError(t, f.Publisher.CatchUp(ctx))

	_, err = projection.NewWriter(projection.Redis(f.Redis)).
		Trim(ctx, 1, projection.Horizon{At: time.Now().Add(-projection.Settled)})
	require.NoError(t, err)
	require.True(t, isProjected(f, "quiet", projection.Live)(), "a standby may not have it yet")
	trim(t, f, 1)
	require.True(t, isCold(f, "quiet"))
	require.True(t, isCold(f, "VISITED"))
	require.True(t, isProjected(f, "stopped", projection.Deactivated)())
	record, err := f.Projected("never")
	require.NoError(t, err)
	require.Zero(t, record.Version)
	report, err := f.Publisher.Verify(ctx)
	require.NoError(t, err)
	require.Zero(t, report.Missing+report.Wrong+report.Orphans)

	startSync(t, f)
	f.Publisher.NoteVisits(slices.Values([]uuid.UUID{visited.ID}))
	eventually(t, "back in Redis", isProjected(f, "visited", projection.Live))
	require.True(t, isCold(f, "quiet"))
}

func TestThroughAnyChangeOfBudgetNoLinkIsTakenForUnknown(t *testing.T) {
	t.Parallel()
	f, ctx, random := apptest.New(t), t.Context(), rand.New(rand.NewPCG(21, 0))
	owner := f.Tenant(1000)
	var all []links.Link
	for range 60 {
		var err error
		switch random.IntN(8) {
		case 0:
			err = f.Publisher.SetBudget(ctx, []publisher.Bytes{0, budget, 100 * budget}[random.IntN(3)])
			err = errors.Join(err, f.Publisher.Complete(ctx))
		case 1:
			trim(t, f, 1)
		case 2:
			failOver := snapshot(t, f)
			all = append(all, f.Link(owner, ""))
			failOver()
			err = f.Publisher.CatchUp(ctx)
		case 3:
			err = errors.Join(projection.Redis(f.Redis).FlushAll(ctx).Err(), f.Publisher.Complete(ctx))
		default:
			if all = append(all, f.Link(owner, "")); random.IntN(4) == 0 {
				_, err = f.Links.Deactivate(owner, all[random.IntN(len(all))].ID)
			}
		}
		require.NoError(t, err)
		requireWhole(t, f, true)
		report, err := f.Publisher.Verify(ctx)
		require.NoError(t, err)
		require.Zero(t, report.Missing+report.Wrong+report.Orphans)
		for _, l := range all[max(0, len(all)-3):] {
			record, _ := f.Projected(l.Code)
			require.True(t, record.Version != 0 || isCold(f, l.Code), l.Code)
		}
	}
	require.NoError(t, errors.Join(f.Publisher.SetBudget(ctx, 0), f.Publisher.Complete(ctx)))
	require.Len(t, keys(t, f, "wp{??}c:*"), len(all))
	for _, leftover := range []string{"f:*", "hot", "bytes", "cold"} {
		require.Empty(t, keys(t, f, "wp{??}"+leftover))
	}
}

func TestABudgetMayHaveAUnit(t *testing.T) {
	t.Parallel()
	var bytes publisher.Bytes
	require.NoError(t, bytes.UnmarshalText([]byte("1GiB")))
	require.EqualValues(t, 1<<30, bytes)
	for _, wrong := range []string{"512", "-1", "much"} {
		require.ErrorContains(t, bytes.UnmarshalText([]byte(wrong)), "100kB or more")
	}
}
