package e2e

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestARestoreOfUpForgetsNothingThatMatters(t *testing.T) {
	t.Parallel()
	ctx, target := t.Context(), filepath.Join(t.TempDir(), "new")
	old, err := harness.StartUp(ctx, t.TempDir(), harness.Env{"BACKUP_EVERY": ""})
	require.NoError(t, err)
	defer old.Close()
	require.Contains(t, old.Output.String(), old.BackupKey)
	abused, err := old.Tenant().CreateLink(ctx, harness.Object{"url": "https://example.com/abused"})
	require.NoError(t, err)
	var key struct {
		Secret string
		APIKey struct{ ID string }
	}
	require.NoError(t, old.Tenant().Do(ctx,
		`mutation { apiKeyCreate(input: {name: "Leaked", scopes: [LINKS_READ]}) { secret apiKey { id } } }`, nil, &key))
	var scheduled []string
	require.Eventually(t, func() bool {
		scheduled, _ = filepath.Glob(filepath.Join(old.Dir, "backups", "backups", "*.backup"))
		return len(scheduled) == 1
	}, time.Minute, 50*time.Millisecond, "a backup is taken unasked")

	poster, err := old.Tenant().CreateLink(ctx, harness.Object{"url": "https://example.com/poster", "alias": "poster1"})
	require.NoError(t, err)
	visit := func(up *harness.Up, link harness.Link) int {
		answer, err := harness.Visit(ctx, up.ShortURL, link.ShortURL, nil)
		require.NoError(t, err)
		return answer.Status
	}
	require.Equal(t, http.StatusFound, visit(old, poster))
	require.NoError(t, old.Operator().
		Mutate(ctx, "linkBlock", "LinkBlockInput", harness.Object{"shortUrl": abused.ShortURL, "reason": "PHISHING"}))
	require.NoError(t, old.Tenant().MutateID(ctx, "apiKeyRevoke", key.APIKey.ID))
	balance, err := old.Tenant().Balance(ctx)
	require.NoError(t, err)
	old.Close()
	require.NoError(t,
		filepath.WalkDir(filepath.Join(old.Dir, "backups"), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := os.ReadFile(path)
			for _, secret := range []string{old.APIKey, old.Password, old.BackupKey, "poster1", "PGDMP"} {
				require.NotContains(t, string(content), secret, path)
			}
			return err
		}))

	output, err := harness.Run(ctx, nil, "restore", "--data", target, scheduled[0])
	require.NoError(t, err)
	require.Contains(t, output, "The restore is finished.")
	restored, err := harness.StartUp(ctx, target, nil)
	require.NoError(t, err)
	defer restored.Close()
	require.Contains(t, restored.Output.String(), "This is a restored copy")
	require.Equal(t, old.BackupKey, restored.BackupKey)
	require.Equal(t, http.StatusForbidden, visit(restored, abused))
	require.Equal(t, http.StatusFound, visit(restored, poster))
	leaked := harness.Client{APIURL: restored.APIURL, Key: key.Secret}
	require.ErrorContains(t, leaked.Do(ctx, `{ tenant { id } }`, nil, nil), "UNAUTHENTICATED")
	stranger, err := restored.Operator().NewTenant(ctx, "Stranger", 100)
	require.NoError(t, err)
	_, err = stranger.CreateLink(ctx, harness.Object{"url": "https://example.com/other", "alias": "poster1"})
	require.ErrorContains(t, err, "ALIAS_TAKEN")
	left, err := restored.Tenant().Balance(ctx)
	require.NoError(t, err)
	require.Equal(t, balance, left)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		clicks, err := restored.Tenant().Clicks(ctx, poster.ID)
		require.NoError(c, err)
		require.EqualValues(c, 2, clicks, "one from before the restore, and one from after it")
	}, time.Minute, 50*time.Millisecond)

	output, err = harness.Run(ctx, nil, "restore", "--data", target, "--live")
	require.NoError(t, err)
	require.NotContains(t, output, "restored copy")
}
