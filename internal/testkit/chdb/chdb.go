// Package chdb starts the stand-in for a ClickHouse server that `make chdb` builds.
package chdb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"

	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
	"waypost/internal/platform/clickhouse"
)

// RealServer is the variable that names a server to use in its place.
const RealServer = "WAYPOST_TEST_CLICKHOUSE_URL"

// Server keeps its data in Dir. It takes a free Port if it has none.
type Server struct {
	Dir  string
	Port int
	*process.Process
}

// URL has no database.
func (s *Server) URL() string { return "http://" + localstack.Addr(localstack.Loopback, s.Port) }

// Start returns once it answers. It can follow a Kill.
func (s *Server) Start(ctx context.Context) error {
	program, err := find()
	if err == nil && s.Port == 0 {
		s.Port, err = localstack.FreePort(localstack.Loopback)
	}
	if err != nil {
		return err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, "-data", s.Dir, "-port", strconv.Itoa(s.Port))
	if s.Process, err = process.Start(process.Spec{Name: "chdb", Cmd: cmd, StopSignal: syscall.SIGTERM}); err != nil {
		return err
	}
	return s.AwaitReady(ctx, func(ctx context.Context) error { return Exec(ctx, s.URL(), "SELECT 1") })
}

// Exec runs a statement that needs no database.
func Exec(ctx context.Context, address, sql string) error {
	client, err := clickhouse.New(address)
	if err != nil {
		return err
	}
	return client.Run(ctx, clickhouse.Statement{SQL: sql, NoDatabase: true}, io.Discard)
}

func find() (string, error) {
	dir, err := os.Getwd()
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		program := filepath.Join(dir, ".tools", "chdb", "chdb")
		if _, err := os.Stat(program); err == nil {
			return program, nil
		}
	}
	return "", errors.Join(err, fmt.Errorf("there is no ClickHouse: run `make chdb`, or set %s", RealServer))
}
