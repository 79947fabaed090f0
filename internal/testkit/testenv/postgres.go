package testenv

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
	"waypost/migrations"
)

const template = "migrated"

// shared is the test binary's one Postgres server.
var shared postgresServer

type postgresServer struct {
	managed   bool // Main will stop it
	once      sync.Once
	err       error
	config    localstack.Postgres
	process   *process.Process
	databases atomic.Int64
}

// Postgres returns the URL of a fresh, migrated database, which is dropped when the test ends.
func Postgres(t testing.TB) string {
	t.Helper()
	require.True(t, shared.managed, "call testenv.Main from this package's TestMain")
	shared.once.Do(func() { shared.err = shared.start() })
	require.NoError(t, shared.err)

	name := fmt.Sprintf("test_%d", shared.databases.Add(1))
	require.NoError(t, shared.exec("CREATE DATABASE "+name+" TEMPLATE "+template+" STRATEGY FILE_COPY"))
	t.Cleanup(func() { require.NoError(t, shared.exec("DROP DATABASE IF EXISTS "+name+" WITH (FORCE)")) })
	return shared.config.URL(name)
}

func (s *postgresServer) start() (err error) {
	ctx, cancel := context.WithTimeout(context.Background(), startTimeout)
	defer cancel()
	s.config = localstack.Postgres{Password: rand.Text(), Disposable: true}
	if s.config.Dir, err = os.MkdirTemp("", "waypost-postgres-"); err != nil {
		return err
	}
	if dir := os.Getenv(sharedDirVariable); dir != "" {
		if s.config.Password, err = copyCluster(ctx, dir, s.config.Dir); err != nil {
			return fmt.Errorf("copy the cluster in %s: %w", dir, err)
		}
		return s.run(ctx)
	}
	if err := s.run(ctx); err != nil {
		return err
	}
	return s.makeTemplate(ctx)
}

func (s *postgresServer) run(ctx context.Context) (err error) {
	for range startAttempts {
		if s.config.Port, err = localstack.FreePort(localstack.Loopback); err != nil {
			return err
		}
		if s.process, err = s.config.Start(ctx); err == nil {
			break
		}
	}
	return err
}

func (s *postgresServer) makeTemplate(ctx context.Context) error {
	if err := s.config.EnsureDatabase(ctx, template); err != nil {
		return err
	}
	if err := migrations.Apply(ctx, s.config.URL(template)); err != nil {
		return fmt.Errorf("migrate the template: %w", err)
	}
	// A database with a connection cannot be cloned.
	return s.exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + template + "'")
}

func (s *postgresServer) exec(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.config.URL(localstack.MaintenanceDatabase))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	return conn.Exec(ctx, statement).Close()
}

func (s *postgresServer) stop() error {
	if s.process != nil {
		s.process.Stop(10 * time.Second)
	}
	if s.config.Dir == "" {
		return nil
	}
	return os.RemoveAll(s.config.Dir)
}
