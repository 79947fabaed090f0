package testenv

import (
	"bytes"
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/platform/clickhouse"
	"waypost/internal/testkit/chdb"
)

// sharedClickHouse is the test binary's one stand-in.
var sharedClickHouse struct {
	chdb.Server
	once sync.Once
	err  error
}

// ClickHouse returns the URL of a database that does not exist yet, and is dropped when the test ends.
func ClickHouse(t testing.TB) string {
	t.Helper()
	require.True(t, shared.managed, "call testenv.Main from this package's TestMain")
	server, s := os.Getenv(chdb.RealServer), &sharedClickHouse
	if server == "" {
		s.once.Do(func() {
			ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
			defer cancel()
			if s.Dir, s.err = os.MkdirTemp("", "waypost-chdb-"); s.err == nil {
				s.err = s.Start(ctx)
			}
		})
		require.NoError(t, s.err)
		server = s.URL()
	}
	address, err := url.Parse(server)
	require.NoError(t, err)
	name := "test_" + rand.Text()
	t.Cleanup(func() { require.NoError(t, chdb.Exec(context.Background(), server, "DROP DATABASE IF EXISTS "+name)) })
	address.Path = "/" + name
	return address.String()
}

// InClickHouse runs a statement in a database, and returns its result as tab-separated text.
func InClickHouse(t require.TestingT, address, sql string) string {
	client, err := clickhouse.New(address)
	require.NoError(t, err)
	var result bytes.Buffer
	require.NoError(t, client.Run(context.Background(), clickhouse.Statement{
		SQL: sql, Settings: map[string]string{"default_format": "TabSeparated", "mutations_sync": "2"},
	}, &result))
	return strings.TrimSpace(result.String())
}

func stopClickHouse() error {
	if sharedClickHouse.Process == nil {
		return nil
	}
	sharedClickHouse.Kill()
	return os.RemoveAll(sharedClickHouse.Dir)
}
