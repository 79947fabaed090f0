package up

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
)

const (
	databaseName    = "waypost"
	postgresDir     = "postgres"
	redirectProgram = "waypost-redirect"
)

// service is one of the five processes.
type service struct {
	name  string
	start func(context.Context) (*process.Process, error)
	// probe succeeds once the process is ready. It is nil where start itself waits for that.
	probe func(context.Context) error
}

func (s *stack) postgres() localstack.Postgres {
	return localstack.Postgres{
		Dir:      filepath.Join(s.DataDir, postgresDir),
		Port:     s.state.Ports.Postgres,
		Password: s.state.PostgresPassword,
	}
}

func (s *stack) redis() localstack.Redis {
	return localstack.Redis{
		Dir:              filepath.Join(s.DataDir, "redis"),
		Port:             s.state.Ports.Redis,
		Password:         s.state.RedisPassword,
		ReadOnlyPassword: s.state.RedisReadOnlyPassword,
	}
}

func (s *stack) stores() []service {
	postgres, redis := s.postgres(), s.redis()
	postgres.Log, redis.Log = s.logFile(Postgres), s.logFile(Redis)
	return []service{
		{name: Postgres, start: postgres.Start},
		{name: Redis, start: redis.Start},
	}
}

func (s *stack) logFile(name string) *logFile {
	log := &logFile{path: filepath.Join(s.DataDir, "logs", name+".log"), limit: logFileLimit}
	s.logFiles = append(s.logFiles, log)
	return log
}

func (s *stack) programs(settings settings) ([]service, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("find this program: %w", err)
	}
	redirect, err := findRedirect(self)
	if err != nil {
		return nil, err
	}
	return []service{
		s.program(Serve, settings.serve, self, "serve"),
		s.program(Redirect, settings.redirect, redirect),
		s.program(Ship, settings.ship, self, "ship"),
	}, nil
}

func findRedirect(self string) (string, error) {
	if resolved, err := filepath.EvalSymlinks(self); err == nil {
		self = resolved
	}
	for _, name := range []string{filepath.Join(filepath.Dir(self), redirectProgram), redirectProgram} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is neither in %s nor on PATH: make build writes both programs", redirectProgram,
		filepath.Dir(self))
}

func (s *stack) program(name string, environment env, path string, args ...string) service {
	return service{
		name: name,
		start: func(ctx context.Context) (*process.Process, error) {
			cmd := exec.CommandContext(context.WithoutCancel(ctx), path, args...)
			cmd.Env = environment.list()
			return process.Start(process.Spec{
				Name: name, Cmd: cmd, Output: s.console.labelled(name), StopSignal: syscall.SIGTERM,
				Record: s.record(name),
			})
		},
		probe: func(ctx context.Context) error { return checkReady(ctx, environment.adminURL()) },
	}
}

func (s *stack) record(name string) string { return filepath.Join(s.DataDir, runDir, name) }

// evictOrphans ends whatever a killed run left, in the usual order.
func (s *stack) evictOrphans() error {
	for _, name := range []string{Redirect, Ship, Serve} {
		if _, err := process.Evict(s.record(name), syscall.SIGTERM, stopGrace); err != nil {
			return err
		}
	}
	return errors.Join(s.redis().Evict(), s.postgres().Evict())
}

// adminClient uses no proxy, and leaves no connection for a stopping program to wait on.
var adminClient = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func checkReady(ctx context.Context, adminURL string) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, adminURL+"/readyz", nil)
	if err != nil {
		return err
	}
	resp, err := adminClient.Do(req)
	if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(io.LimitReader(resp.Body, 512))
		return fmt.Errorf("/readyz answered %s: %s", resp.Status, strings.TrimSpace(string(reason)))
	}
	return nil
}
