package backup

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/clicks/chclicks"
	"waypost/internal/core/vault"
	"waypost/internal/local/up"
	"waypost/internal/testkit/testenv"
	"waypost/migrations"
)

var keys = vault.Keys{"a recovery key that is only for tests"}

func manifest(format int, schema int64) Manifest {
	return Manifest{label: label{format, "/data"}, Schema: schema, Secrets: up.Secrets{SecretKey: "the secret key"}}
}

func fileOf(t *testing.T, manifest Manifest, dump string) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, write(&file, keys, manifest, func(to io.Writer) error {
		_, err := io.WriteString(to, dump)
		return err
	}))
	return file.Bytes()
}

func openPiped(t *testing.T, content []byte) (*Archive, error) {
	t.Helper()
	from, to, err := os.Pipe()
	require.NoError(t, err)
	defer from.Close()
	go func() {
		_, _ = to.Write(content)
		_ = to.Close()
	}()
	archive, err := Open(from, func(string) vault.Keys { return keys })
	if err == nil {
		t.Cleanup(archive.Close)
	}
	return archive, err
}

func TestEveryCutAndEveryChangedByteIsRefused(t *testing.T) {
	t.Parallel()
	whole := fileOf(t, manifest(Format, 1), "the dump")
	_, err := openPiped(t, whole)
	require.NoError(t, err)
	for i := range whole {
		_, err := openPiped(t, whole[:i])
		require.Error(t, err, "cut at %d", i)
		changed := bytes.Clone(whole)
		changed[i] ^= 1
		_, err = openPiped(t, changed)
		require.Error(t, err, "changed at %d", i)
	}
}

func TestABackupShowsNothingWithoutItsKey(t *testing.T) {
	t.Parallel()
	whole := fileOf(t, manifest(Format, 1), "the dump")
	require.NotContains(t, string(whole), "the secret key")
	require.NotContains(t, string(whole), "the dump")
	_, err := Open(bytes.NewReader(whole), func(string) vault.Keys { return vault.Keys{"another key"} })
	require.ErrorIs(t, err, vault.ErrWrongKey)

	archive, err := Open(bytes.NewReader(whole), func(folder string) vault.Keys {
		require.Equal(t, "/data", folder)
		return vault.Keys{"a newer key", keys[0]}
	})
	require.NoError(t, err)
	defer archive.Close()
	require.Equal(t, "the secret key", archive.Secrets.SecretKey)
}

func TestANewerBackupIsRefused(t *testing.T) {
	t.Parallel()
	_, err := openPiped(t, fileOf(t, manifest(Format+1, 0), "the dump"))
	require.ErrorContains(t, err, "the backup has format 3, and this release reads up to 2")
	_, err = openPiped(t, fileOf(t, manifest(Format, migrations.Latest()+1), "the dump"))
	require.ErrorContains(t, err, "the backup has schema version")
}

func TestAFailedLoadLeavesTheDatabaseEmpty(t *testing.T) {
	t.Parallel()
	databaseURL := testenv.Postgres(t)
	archive, err := openPiped(t, fileOf(t, manifest(Format, 1), "not what pg_dump writes"))
	require.NoError(t, err)
	require.ErrorContains(t, archive.Load(t.Context(), databaseURL, chclicks.Settings{}), "the database is not empty")

	db, err := connect(t.Context(), databaseURL)
	require.NoError(t, err)
	defer db.close()
	_, err = db.ExecContext(t.Context(), `DROP SCHEMA public CASCADE; CREATE SCHEMA public`)
	require.NoError(t, err)
	require.ErrorContains(t, archive.Load(t.Context(), databaseURL, chclicks.Settings{}), "pg_restore")
	var tables int
	require.NoError(t, db.QueryRowContext(t.Context(), `
		SELECT count(*) FROM pg_tables WHERE schemaname = 'public'`).Scan(&tables))
	require.Zero(t, tables)
}

func TestAFailedBackupLeavesNoFile(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	require.Error(t, vault.WriteFile(filepath.Join(dir, "backup"), func(io.Writer) error {
		return errors.New("the server went away")
	}))
	left, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestNoPasswordReachesACommandLine(t *testing.T) {
	t.Parallel()
	address, err := withoutPassword(
		"postgres://app:hunter2@db.example/waypost?password=hunter2" +
			"&sslpassword=hunter2&pool_max_conns=4&sslmode=require")
	require.NoError(t, err)
	require.Equal(t, "postgres://app@db.example/waypost?sslmode=require", address)
	_, err = withoutPassword("host=db.example password=hunter2")
	require.Error(t, err)
	require.NotContains(t, err.Error(), "hunter2")
}
