package shipper

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/clicklog"
)

func (a *api) settings(dir string, timeout time.Duration) Settings {
	return Settings{
		ClickDir: dir, IngestURL: a.url.String() + "/", IngestToken: token, AdminAddr: "127.0.0.1:0",
		DrainTimeout: timeout,
	}
}

func openLog(t *testing.T, dir string) *clicklog.Writer {
	t.Helper()
	writer, err := clicklog.Open(clicklog.Options{Dir: dir})
	require.NoError(t, err)
	t.Cleanup(func() { _ = writer.Close() })
	require.Eventually(t, func() bool { return clicklog.InUse(dir) }, 30*time.Second, 5*time.Millisecond)
	return writer
}

// runStopped is a shipper that has had its signal.
func runStopped(settings Settings) error {
	ctx, stop := context.WithCancel(context.Background())
	stop()
	return Run(ctx, settings)
}

func TestDrainDeliversEverythingThroughAFailure(t *testing.T) {
	t.Parallel()
	a, dir, link := newAPI(t), t.TempDir(), uuid.New()
	writeSegment(t, dir, link, 3)
	writeSegment(t, dir, link, 4)
	a.loseAnswer.Store(1)
	require.NoError(t, Drain(t.Context(), a.settings(dir, time.Minute)))
	require.Equal(t, 7, a.stored(t, link))
	require.Empty(t, segmentsIn(t, dir))
	require.ErrorContains(t, Drain(t.Context(), a.settings(dir+"-misspelt", time.Minute)), "no log to drain")
}

func TestAStoppingShipperWaitsForANodeThatHasHadNoClickYet(t *testing.T) {
	t.Parallel()
	a, dir, link := newAPI(t), t.TempDir(), uuid.New()
	writer := openLog(t, dir)
	ended := make(chan error, 1)
	go func() { ended <- runStopped(a.settings(dir, time.Hour)) }()
	require.Never(t, func() bool { return len(ended) > 0 }, 3*drainEvery, drainEvery)

	writer.Append(0, &clicklog.Event{At: time.Now(), LinkID: link})
	require.NoError(t, writer.Close())
	require.NoError(t, <-ended)
	require.Equal(t, 1, a.stored(t, link))
	require.Empty(t, segmentsIn(t, dir))
}

func TestAShipperThatIsStoppedAloneEndsWell(t *testing.T) {
	t.Parallel()
	a, dir := newAPI(t), t.TempDir()
	require.NoError(t, runStopped(a.settings(dir, time.Hour)), "there is nothing to wait for")
	openLog(t, dir)
	require.NoError(t, runStopped(a.settings(dir, drainEvery)), "the node runs on, and no click is left")
}

func TestClicksOfANewerFormatAreLeftAndReported(t *testing.T) {
	t.Parallel()
	a, dir := newAPI(t), t.TempDir()
	newer := filepath.Join(dir, uuid.NewString()+".v2.clicks")
	require.NoError(t, os.WriteFile(newer, []byte("from a newer release"), 0o600))

	err := Drain(t.Context(), a.settings(dir, drainEvery))
	require.ErrorContains(t, err, "undelivered clicks are left in "+dir)
	require.ErrorContains(t, err, `the log's format is version "2", and this release reads version 1`)
	require.ErrorContains(t, runStopped(a.settings(dir, drainEvery)), "undelivered clicks are left in "+dir)
	require.FileExists(t, newer)
}

func TestClicksThatARestoreLostAreSentAgainFromTheDisk(t *testing.T) {
	t.Parallel()
	for _, later := range []int{0, 1} {
		a, dir, link := newAPI(t), t.TempDir(), uuid.New()
		writer, s := openLog(t, dir), a.shipper(dir)
		click := func(total int) {
			writer.Append(0, &clicklog.Event{At: time.Now(), LinkID: link})
			require.Eventually(t, func() bool {
				return s.ship(t.Context()) == nil && a.stored(t, link) == total
			}, 30*time.Second, 10*time.Millisecond)
		}
		execute := func(statements string) {
			_, err := a.db.Unscoped.Exec(t.Context(), statements)
			require.NoError(t, err)
		}
		click(1)
		execute(`CREATE TABLE saved_clicks AS TABLE clicks; CREATE TABLE saved_segments AS TABLE click_segments`)
		click(2)
		execute(`TRUNCATE clicks,
			click_segments; INSERT INTO clicks TABLE saved_clicks; INSERT INTO click_segments TABLE saved_segments`)

		for range later {
			writer.Append(0, &clicklog.Event{At: time.Now(), LinkID: link})
		}
		require.NoError(t, writer.Close())
		require.NoError(t, s.ship(t.Context()))
		require.Equal(t, 2+later, a.stored(t, link))
		require.Empty(t, segmentsIn(t, dir))
	}
}
