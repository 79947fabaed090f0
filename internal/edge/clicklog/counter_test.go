package clicklog

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestTalliesKeepEachDayApartAndOutlastABrokenDisk(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "log")
	require.NoError(t, os.WriteFile(dir, nil, 0o600))
	midnight := time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	ticked := make(chan struct{})
	c := StartCounter(dir, func() time.Time { <-ticked; return midnight })
	c.Add(1, midnight.Add(-time.Millisecond))
	c.Add(2, midnight)
	c.Add(99, midnight)
	ticked <- struct{}{}
	ticked <- struct{}{} // So the first save has failed.
	require.NoError(t, os.Remove(dir))
	close(ticked)
	c.Close()

	served := map[time.Time]int64{}
	for _, tally := range Tallies(dir) {
		require.True(t, tally.Final)
		served[tally.Day] += tally.Served
	}
	require.Equal(t, map[time.Time]int64{midnight.AddDate(0, 0, -1): 1, midnight: 2}, served)
}
