package localstack

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"

	"waypost/internal/local/process"
)

// dataVersion returns the major version that wrote the cluster, or 0 if there is none yet.
func (p Postgres) dataVersion() (int, error) {
	text, err := os.ReadFile(filepath.Join(p.data(), "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("read the version of %s: %w", p.data(), err)
	}
	return major, nil
}

// initCluster builds the cluster aside and renames it, so an interrupted start leaves no half of one.
func (p Postgres) initCluster(ctx context.Context, as account, bin string, dir *os.File) error {
	if _, err := process.Evict(p.record(), syscall.SIGTERM, evictGrace); err != nil {
		return err
	}
	staging, passwordFile := filepath.Join(p.Dir, "staging"), filepath.Join(p.Dir, "password")
	if err := os.RemoveAll(staging); err != nil {
		return err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(passwordFile, []byte(p.Password+"\n"), 0o600); err != nil {
		return err
	}
	defer func() { _ = os.Remove(passwordFile) }()
	if err := errors.Join(as.own(staging), as.own(passwordFile)); err != nil {
		return err
	}

	home, files := as.reach(dir)
	cmd := as.command(ctx, filepath.Join(bin, "initdb"),
		"--pgdata", filepath.Join(home, "staging"),
		"--username", postgresUser,
		"--pwfile", filepath.Join(home, "password"),
		"--auth", "scram-sha-256",
		"--encoding", "UTF8",
		// Byte order keeps indexes valid when the system's locale data changes.
		"--locale", "C",
		"--lc-ctype", unicodeLocale(),
	)
	if p.Disposable {
		cmd.Args = append(cmd.Args, "--no-sync")
	}
	cmd.ExtraFiles = files
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	initdb, err := process.Start(process.Spec{
		Name: "initdb", Cmd: cmd, StopSignal: syscall.SIGTERM, Record: p.record(),
	})
	if err != nil {
		return err
	}
	if exit := initdb.Wait(); exit.Code != 0 {
		return exit
	}
	if err := os.Rename(staging, p.data()); err != nil {
		return err
	}
	return dir.Sync()
}

// unicodeLocale names a locale that the system always has and that knows the case of every script.
func unicodeLocale() string {
	if runtime.GOOS == "darwin" {
		return "en_US.UTF-8"
	}
	return "C.UTF-8"
}
