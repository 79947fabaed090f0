//go:build scale

package scale

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
	"waypost/internal/testkit/testenv"
)

// pgServer is a Postgres of the test's own, with a database named waypost.
type pgServer struct {
	*process.Process
	t      *testing.T
	config localstack.Postgres
	log    harness.Output
}

func newPgServer(t *testing.T, password string) *pgServer {
	t.Helper()
	s := &pgServer{t: t}
	s.config = localstack.Postgres{
		Dir: t.TempDir(), Port: testenv.FreePort(t), Password: password, Disposable: true, Log: &s.log,
	}
	return s
}

func startPgPrimary(t *testing.T) *pgServer {
	t.Helper()
	s := newPgServer(t, rand.Text())
	s.start()
	require.NoError(t, s.config.EnsureDatabase(t.Context(), "waypost"))
	return s
}

func (s *pgServer) url() string  { return s.config.URL("waypost") }
func (s *pgServer) addr() string { return localstack.Addr(localstack.Loopback, s.config.Port) }

func (s *pgServer) start() {
	s.t.Helper()
	started, err := s.config.Start(s.t.Context())
	require.NoError(s.t, err)
	s.Process = started
	s.t.Cleanup(func() { started.Stop(10 * time.Second) })
}

// startStandby copies the server, and streams its changes to the copy.
func (s *pgServer) startStandby() *pgServer {
	t := s.t
	t.Helper()
	standby := newPgServer(t, s.config.Password)
	require.NoError(t, harness.CopyPostgres(t.Context(), s.config, standby.config, s.url()))
	standby.start()
	return standby
}

// Each transaction gets the next server connection, wiped, so that whatever relies on a session fails at once.
const pgBouncerConfig = `[databases]
waypost = host=%[1]s port=%[2]d
[pgbouncer]
listen_addr = %[1]s
listen_port = %[3]d
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 10
max_client_conn = 200
server_round_robin = 1
server_reset_query = DISCARD ALL
server_reset_query_always = 1
log_connections = 0
log_disconnections = 0
`

// startPgBouncer puts a pooler in transaction mode before the server, and returns its URL.
func (s *pgServer) startPgBouncer() string {
	t := s.t
	t.Helper()
	pooler, dir := s.config, t.TempDir()
	pooler.Port = testenv.FreePort(t)
	for name, text := range map[string]string{
		"pgbouncer.ini": fmt.Sprintf(pgBouncerConfig, localstack.Loopback, s.config.Port, pooler.Port),
		"users":         fmt.Sprintf("%q %q\n", "waypost", s.config.Password),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), "pgbouncer", "pgbouncer.ini")
	if cmd.Dir = dir; os.Geteuid() == 0 {
		cmd.Args = append(cmd.Args, "--user", "nobody") // It reads its files first, and refuses to stay root.
	}
	started, err := process.Start(process.Spec{Name: "pgbouncer", Cmd: cmd, StopSignal: syscall.SIGKILL})
	require.NoError(t, err)
	t.Cleanup(started.Kill)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	url := pooler.URL("waypost")
	require.NoError(t, started.AwaitReady(ctx, func(ctx context.Context) error {
		conn, err := pgx.Connect(ctx, url)
		if err != nil {
			return err
		}
		return conn.Close(ctx)
	}))
	return url
}

// runSQL runs statements on a connection of their own, and scans the first row into results, if any are given.
func runSQL(ctx context.Context, t require.TestingT, url, statement string, results ...any) {
	conn, err := pgx.Connect(ctx, url)
	require.NoError(t, err)
	defer conn.Close(ctx)
	if len(results) > 0 {
		require.NoError(t, conn.QueryRow(ctx, statement).Scan(results...))
		return
	}
	_, err = conn.Exec(ctx, statement)
	require.NoError(t, err)
}
