package vault_test

import (
	"errors"
	"io"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/johannesboyne/gofakes3"
	"github.com/johannesboyne/gofakes3/backend/s3mem"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/vault"
)

// places returns each kind's address, and what takes it down.
func places(t *testing.T) map[string]func() {
	t.Helper()
	t.Setenv("AWS_ACCESS_KEY_ID", "test")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "test")
	buckets := s3mem.New()
	require.NoError(t, buckets.CreateBucket("safe"))
	server := httptest.NewServer(gofakes3.New(buckets).Server())
	t.Cleanup(server.Close)
	dir := filepath.Join(t.TempDir(), "with a space")
	return map[string]func(){
		"s3://safe/waypost?region=eu-west-1&endpoint=" + server.URL: server.Close,
		vault.FolderURL(dir): func() { require.NoError(t, os.RemoveAll(dir)) },
	}
}

func TestAFolderAndABucketBehaveAlike(t *testing.T) {
	for address, takeDown := range places(t) {
		ctx := t.Context()
		place, err := vault.Open(address)
		require.NoError(t, err)
		require.NoError(t, place.Prepare())
		names := func(folder string) (names []string) {
			files, err := place.List(ctx, folder)
			require.NoError(t, err)
			for _, file := range files {
				names = append(names, file.Name)
			}
			return names
		}
		require.Empty(t, names("a"))
		require.NoError(t, vault.Write(ctx, place, "a/2/x", []byte("sized")))
		require.NoError(t, vault.Write(ctx, place, "ab/x", []byte("elsewhere")))
		require.NoError(t, place.Put(ctx, "a/1/x", strings.NewReader("streamed"), -1))
		broken := io.MultiReader(strings.NewReader("half"), iotest.ErrReader(errors.New("the dump failed")))
		require.Error(t, place.Put(ctx, "a/3", broken, -1))
		require.Equal(t, []string{"a/1/x", "a/2/x"}, names("a"), address)

		content, err := vault.Read(ctx, place, "a/1/x")
		require.NoError(t, err)
		require.Equal(t, "streamed", string(content))
		require.NoError(t, place.Delete(ctx, "a/1/x"))
		there, err := vault.Has(ctx, place, "a/1/x")
		require.NoError(t, err)
		require.False(t, there)

		takeDown()
		_, err = vault.Has(ctx, place, "a/2/x")
		require.Error(t, err, "a place that is down must not pass for an empty one")
		_, err = place.List(ctx, "a")
		require.Error(t, err)
		require.Error(t, vault.Write(ctx, place, "a/4", []byte("x")))
	}
}

func TestAnAddressThatCannotWorkIsRefused(t *testing.T) {
	for _, address := range []string{
		"backups", "file://backups", "ftp://host/x", "s3://", "s3://key:secret@safe", "s3://safe?endpoint=host",
	} {
		require.ErrorContains(t, (&vault.Settings{URL: address}).Check(), "WAYPOST_BACKUP_URL", address)
	}
	require.ErrorContains(t, (&vault.Settings{Key: "short"}).Check(), "WAYPOST_BACKUP_KEY")
}
