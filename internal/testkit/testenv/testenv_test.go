package testenv_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestDatabasesAreSeparate(t *testing.T) {
	for range 2 {
		conn, err := pgx.Connect(t.Context(), testenv.Postgres(t))
		require.NoError(t, err)
		_, err = conn.Exec(t.Context(), "CREATE TABLE only_once (id int)")
		require.NoError(t, err)
		require.NoError(t, conn.Close(t.Context()))
	}
}

func TestRedisKeepsOnlyWhatWasSaved(t *testing.T) {
	server := testenv.Redis(t)
	options, err := redis.ParseURL(server.URL)
	require.NoError(t, err)
	client := redis.NewClient(options)
	defer client.Close()
	ctx := t.Context()

	require.NoError(t, client.Set(ctx, "saved", 1, 0).Err())
	require.NoError(t, client.Save(ctx).Err())
	server.Pause()
	server.Resume()
	require.NoError(t, client.Set(ctx, "unsaved", 1, 0).Err())
	server.Kill()
	server.Start()
	require.Equal(t, []any{"1", nil}, client.MGet(ctx, "saved", "unsaved").Val())
}
