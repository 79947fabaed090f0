package localstack_test

import (
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"waypost/internal/local/localstack"
)

func freePort(t *testing.T) int {
	t.Helper()
	port, err := localstack.FreePort(localstack.Loopback)
	require.NoError(t, err)
	return port
}

func TestPostgresInAClosedFolderSurvivesAKill(t *testing.T) {
	ctx := t.Context()
	home := filepath.Join(t.TempDir(), "closed home")
	require.NoError(t, os.Mkdir(home, 0o700))
	config := localstack.Postgres{Dir: filepath.Join(home, "postgres"), Port: freePort(t), Password: "s3cret/@"}
	first, err := config.Start(ctx)
	require.NoError(t, err)
	defer first.Kill()
	require.NoError(t, config.EnsureDatabase(ctx, "app"))
	conn, err := pgx.Connect(ctx, config.URL("app"))
	require.NoError(t, err)
	_, err = conn.Exec(ctx, "CREATE TABLE kept AS SELECT 'É' AS letter")
	require.NoError(t, err)

	first.Kill()
	second, err := config.Start(ctx)
	require.NoError(t, err)
	defer second.Stop(time.Minute)
	require.NoError(t, config.EnsureDatabase(ctx, "app"))
	conn, err = pgx.Connect(ctx, config.URL("app"))
	require.NoError(t, err)
	var letter, fsync string
	require.NoError(t,
		conn.QueryRow(ctx, "SELECT lower(letter), current_setting('fsync') FROM kept").Scan(&letter, &fsync))
	require.Equal(t, "é", letter)
	require.Equal(t, "on", fsync)

	config.Password = "wrong"
	_, err = pgx.Connect(ctx, config.URL("app"))
	require.ErrorContains(t, err, "password authentication failed")
	info, err := os.Stat(home)
	require.NoError(t, err)
	require.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
}

func TestPostgresNamesTheVersionThatItsDataNeeds(t *testing.T) {
	config := localstack.Postgres{Dir: t.TempDir(), Port: freePort(t)}
	require.NoError(t, os.Mkdir(filepath.Join(config.Dir, "data"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(config.Dir, "data", "PG_VERSION"), []byte("999\n"), 0o600))
	_, err := config.Start(t.Context())
	require.ErrorContains(t, err, "Postgres 999")
}

func TestRedisUsers(t *testing.T) {
	ctx := t.Context()
	config := localstack.Redis{Dir: t.TempDir(), Port: freePort(t), Password: "full", ReadOnlyPassword: "read"}
	server, err := config.Start(ctx)
	require.NoError(t, err)
	defer server.Kill()
	connect := func(url string) *redis.Client {
		options, err := redis.ParseURL(url)
		require.NoError(t, err)
		client := redis.NewClient(options)
		t.Cleanup(func() { _ = client.Close() })
		return client
	}

	require.NoError(t, connect(config.URL()).Set(ctx, "key", "value", 0).Err())
	reader := connect(config.ReadOnlyURL())
	require.Equal(t, "value", reader.Get(ctx, "key").Val())
	require.Contains(t, reader.Info(ctx, "replication").Val(), "master_replid")
	require.ErrorContains(t, reader.Set(ctx, "key", "other", 0).Err(), "NOPERM")
	require.ErrorContains(t, reader.FlushAll(ctx).Err(), "NOPERM")
	stranger := connect("redis://" + localstack.Addr(localstack.Loopback, config.Port))
	require.ErrorContains(t, stranger.Get(ctx, "key").Err(), "NOAUTH")
}

func TestAPortInUseIsNamed(t *testing.T) {
	port := freePort(t)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", localstack.Addr(localstack.Loopback, port))
	require.NoError(t, err)
	defer listener.Close()
	_, err = localstack.Redis{Dir: t.TempDir(), Port: port}.Start(t.Context())
	require.ErrorContains(t, err, "port "+strconv.Itoa(port)+" is already in use")
}
