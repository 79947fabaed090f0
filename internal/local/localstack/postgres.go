package localstack

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"waypost/internal/local/process"
)

const (
	postgresUser = "waypost"
	// MaintenanceDatabase exists on every server.
	MaintenanceDatabase = "postgres"

	evictGrace = 30 * time.Second
)

// Postgres describes a private Postgres server.
type Postgres struct {
	// Dir belongs to the server. The cluster is in Dir/data.
	Dir  string
	Port int
	// Password is set when the cluster is made, and must stay the same afterwards.
	Password string
	// Disposable trades durability for speed.
	Disposable bool
	// Log, if set, receives the server's output.
	Log io.Writer
}

// URL returns the address of one of the server's databases, with the superuser's password.
func (p Postgres) URL(database string) string { return p.URLAs(postgresUser, p.Password, database) }

// URLAs is URL for another role.
func (p Postgres) URLAs(role, password, database string) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(role, password),
		Host:     Addr(Loopback, p.Port),
		Path:     "/" + database,
		RawQuery: "sslmode=disable",
	}
	return u.String()
}

// Evict ends a server that an earlier owner of the folder left running.
func (p Postgres) Evict() error {
	pid, err := process.Evict(p.record(), syscall.SIGINT, evictGrace)
	if err != nil {
		return err
	}
	// Postgres takes a zombie, or a stranger with the old ID, for a live server. Its shared memory
	// check still guards against backends that have not yet left.
	lock := filepath.Join(p.data(), "postmaster.pid")
	if text, err := os.ReadFile(lock); err == nil && strings.HasPrefix(string(text), strconv.Itoa(pid)+"\n") {
		return os.Remove(lock)
	}
	return nil
}

// Start makes the cluster if there is none, runs the server and waits until it takes connections.
// The server outlives ctx.
func (p Postgres) Start(ctx context.Context) (*process.Process, error) {
	dir, err := p.openDir()
	if err != nil {
		return nil, err
	}
	defer dir.Close()

	as := postgresAccount(p.data())
	major, err := p.dataVersion()
	if err != nil {
		return nil, err
	}
	bin, err := findPostgres(ctx, as, major)
	if err != nil {
		return nil, err
	}
	if major == 0 {
		if err := p.initCluster(ctx, as, bin, dir); err != nil {
			return nil, fmt.Errorf("make the Postgres cluster in %s: %w", p.Dir, err)
		}
	}
	for {
		server, err := p.run(ctx, as, bin, dir)
		// The backends of a killed server take a moment to notice and leave.
		var exit *process.ExitError
		if !errors.As(err, &exit) || !strings.Contains(exit.Output, "is still in use") {
			return server, err
		}
		select {
		case <-ctx.Done():
			return nil, err
		case <-time.After(200 * time.Millisecond):
		}
	}
}

// EnsureDatabase creates a database on the running server, unless it exists.
func (p Postgres) EnsureDatabase(ctx context.Context, name string) error {
	conn, err := pgconn.Connect(ctx, p.URL(MaintenanceDatabase))
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	found := conn.ExecParams(ctx, "SELECT FROM pg_database WHERE datname = $1", [][]byte{[]byte(name)},
		nil, nil, nil).Read()
	if found.Err != nil || found.CommandTag.RowsAffected() > 0 {
		return found.Err
	}
	return conn.Exec(ctx, "CREATE DATABASE "+pgx.Identifier{name}.Sanitize()).Close()
}

func (p Postgres) data() string   { return filepath.Join(p.Dir, "data") }
func (p Postgres) record() string { return filepath.Join(p.Dir, "process") }

func (p Postgres) openDir() (*os.File, error) {
	path, err := filepath.Abs(p.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return nil, err
	}
	// A borrowed account passes through to its data, whatever the umask.
	if err := os.Chmod(path, 0o711); err != nil {
		return nil, err
	}
	return os.Open(path)
}

func (p Postgres) run(ctx context.Context, as account, bin string, dir *os.File) (*process.Process, error) {
	if err := p.Evict(); err != nil {
		return nil, err
	}
	if err := CheckPort(Loopback, p.Port); err != nil {
		return nil, fmt.Errorf("start postgres: %w", err)
	}
	home, files := as.reach(dir)
	args := []string{"-D", filepath.Join(home, "data")}
	for _, setting := range p.settings() {
		args = append(args, "-c", setting)
	}
	cmd := as.command(context.WithoutCancel(ctx), filepath.Join(bin, "postgres"), args...)
	cmd.ExtraFiles = files
	// SIGINT is the shutdown that does not wait for clients.
	spec := process.Spec{Name: "postgres", Cmd: cmd, Output: p.Log, StopSignal: syscall.SIGINT, Record: p.record()}
	if p.Disposable {
		spec.StopSignal = syscall.SIGQUIT
	}
	return startServer(ctx, spec, p.ping)
}

func (p Postgres) settings() []string {
	settings := []string{
		"listen_addresses=" + Loopback,
		"port=" + strconv.Itoa(p.Port),
		"unix_socket_directories=",
		"max_connections=200",
		"jit=off",
		"log_checkpoints=off",
	}
	if p.Disposable {
		return append(settings, "shared_buffers=64MB", "fsync=off", "full_page_writes=off")
	}
	return append(settings, "shared_buffers=256MB", "fsync=on", "max_wal_size=2GB")
}

func (p Postgres) ping(ctx context.Context) error {
	conn, err := pgconn.Connect(ctx, p.URL(MaintenanceDatabase))
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}
