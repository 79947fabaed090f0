// Package harness owns running the real binaries for tests and benchmarks: as `waypost up`, or as
// single processes that can each be stopped. Everything listens on loopback.
package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"waypost/internal/core/settings"
)

// The two programs.
const (
	Waypost  = "waypost"
	Redirect = "waypost-redirect"
)

// BinDir returns the folder that holds both programs: WAYPOST_BIN_DIR, or else the module's bin/,
// which the first call brings up to date.
var BinDir = sync.OnceValues(func() (string, error) {
	if dir := os.Getenv("WAYPOST_BIN_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	ctx := context.Background()
	module, err := exec.CommandContext(ctx, "go", "env", "GOMOD").Output()
	if err != nil {
		return "", fmt.Errorf("find the module: %w", err)
	}
	root := filepath.Dir(strings.TrimSpace(string(module)))
	if output, err := exec.CommandContext(ctx, "make", "-C", root, "build").CombinedOutput(); err != nil {
		return "", fmt.Errorf("make build: %w\n%s", err, output)
	}
	return filepath.Join(root, "bin"), nil
})

// Env is settings by their names without the WAYPOST_ prefix.
type Env map[string]string

// Command prepares one of the programs. It gets the given settings, the later winning, and none of the caller's.
func Command(ctx context.Context, program string, args []string, envs ...Env) (*exec.Cmd, error) {
	dir, err := BinDir()
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, filepath.Join(dir, program), args...)
	for _, entry := range os.Environ() {
		if !strings.HasPrefix(entry, settings.Prefix) || strings.HasPrefix(entry, "WAYPOST_TOOLS_DIR=") {
			cmd.Env = append(cmd.Env, entry)
		}
	}
	for _, env := range append([]Env{{"FETCH_DESTINATIONS": "off", "BACKUP_EVERY": "0"}}, envs...) {
		for name, value := range env {
			cmd.Env = append(cmd.Env, settings.Prefix+name+"="+value)
		}
	}
	return cmd, nil
}

// Run runs a `waypost` command to its end, and returns all that it printed.
func Run(ctx context.Context, env Env, args ...string) (string, error) {
	cmd, err := Command(ctx, Waypost, args, env)
	if err != nil {
		return "", err
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("waypost %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return string(output), err
}
