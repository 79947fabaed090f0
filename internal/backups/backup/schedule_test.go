package backup_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/backups/backup"
	"waypost/internal/backups/journal"
	"waypost/internal/core/vault"
	"waypost/internal/testkit/apptest"
)

func TestBackupsAreTakenDailyAndPruned(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	f := apptest.New(t, "BACKUP_URL="+dir, "BACKUP_KEEP=2")
	writer, err := f.Journal.NewWriter(journal.Mark{})
	require.NoError(t, err)
	count := func(pattern string) int {
		names, err := filepath.Glob(filepath.Join(dir, pattern))
		require.NoError(t, err)
		return len(names)
	}
	for _, step := range []struct {
		after   time.Duration
		backups int
	}{{0, 1}, {23 * time.Hour, 1}, {time.Hour, 2}, {24 * time.Hour, 3}} {
		f.Advance(step.after)
		f.Tenant(0)
		require.NoError(t, writer.Flush(ctx))
		require.NoError(t, f.Backups.TakeIfDue(ctx))
		require.Equal(t, step.backups, count("backups/*"))
	}
	f.Advance(60 * 24 * time.Hour)
	require.NoError(t, f.Backups.Prune(ctx))
	require.Equal(t, 2, count("backups/*"))
	require.Equal(t, 4, count("journal/*/*/*"), "the backups that are kept need these")

	latest, err := backup.Latest(ctx, dir)
	require.NoError(t, err)
	defer latest.Close()
	archive, err := backup.Open(latest, func(string) vault.Keys { return vault.Keys{apptest.SecretKey} })
	require.NoError(t, err)
	require.Equal(t, writer.Seen(), archive.Journal)

	f.Backups.Keep = 0
	require.NoError(t, f.Backups.Prune(ctx))
	require.Equal(t, 1, count("journal/*/*/*"), "a journal keeps its last entry")
}
