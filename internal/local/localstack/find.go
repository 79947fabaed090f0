// Package localstack owns private Postgres and Redis servers: finding their programs, and running
// them on loopback, behind passwords, with their files in a given folder.
package localstack

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

// scripts/install.sh applies the same minimums and looks in the same places.
const (
	minPostgres = 15
	minRedis    = 7
)

var (
	postgresPlaces = []string{
		"/usr/lib/postgresql/*/bin",
		"/usr/pgsql-*/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	}
	systemPlaces = []string{"/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/home/linuxbrew/.linuxbrew/bin"}

	postgresVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)
	redisVersion    = regexp.MustCompile(`v=(\d+)`)
)

// ToolsDir is where scripts/install.sh puts programs, each in NAME/bin. Root's is outside its
// home, because the account that runs Postgres has to reach it.
func ToolsDir() string {
	if dir := os.Getenv("WAYPOST_TOOLS_DIR"); dir != "" {
		return dir
	}
	if os.Geteuid() == 0 {
		return "/opt/waypost/tools"
	}
	if dir := os.Getenv("XDG_DATA_HOME"); dir != "" {
		return filepath.Join(dir, "waypost", "tools")
	}
	return filepath.Join(os.Getenv("HOME"), ".local", "share", "waypost", "tools")
}

// candidates lists the programs with this name, in order of preference.
func candidates(tool, program string, patterns []string) []string {
	dirs := append(filepath.SplitList(os.Getenv("PATH")), filepath.Join(ToolsDir(), tool, "bin"))
	for _, pattern := range slices.Concat(patterns, systemPlaces) {
		matches, _ := filepath.Glob(pattern) // The patterns are constants.
		slices.Reverse(matches)              // Newest version first.
		dirs = append(dirs, matches...)
	}
	var found []string
	for _, dir := range dirs {
		if !filepath.IsAbs(dir) {
			continue
		}
		path, err := exec.LookPath(filepath.Join(dir, program))
		if err == nil && !slices.Contains(found, path) {
			found = append(found, path)
		}
	}
	return found
}

// majorVersion runs a --version command. It returns 0 if the program does not run.
func majorVersion(cmd *exec.Cmd, pattern *regexp.Regexp) int {
	out, err := cmd.Output()
	match := pattern.FindSubmatch(out)
	if err != nil || match == nil {
		return 0
	}
	major, _ := strconv.Atoi(string(match[1]))
	return major
}

// findPostgres returns the folder of a Postgres that the account can run. Existing data needs
// the major version that wrote it; 0 accepts any supported one.
func findPostgres(ctx context.Context, as account, major int) (string, error) {
	for _, path := range candidates("postgres", "postgres", postgresPlaces) {
		path, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue
		}
		dir := filepath.Dir(path)
		if _, err := exec.LookPath(filepath.Join(dir, "initdb")); err != nil {
			continue
		}
		got := majorVersion(as.command(ctx, path, "--version"), postgresVersion)
		if got >= minPostgres && (major == 0 || got == major) {
			return dir, nil
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	if major != 0 {
		return "", fmt.Errorf("the data was written by Postgres %d, which was not found: install it, or put it on PATH",
			major)
	}
	return "",
		fmt.Errorf("found no Postgres %d or later that user %d can run: install it with scripts/install.sh postgres, "+
			"apt install postgresql or brew install postgresql@17", minPostgres, as.uid)
}

// findRedis returns a Redis server program. It keeps the link's name, which Debian's build reads
// to choose what to be.
func findRedis(ctx context.Context) (string, error) {
	for _, program := range []string{"redis-server", "valkey-server"} {
		for _, path := range candidates("redis", program, nil) {
			if majorVersion(exec.CommandContext(ctx, path, "--version"), redisVersion) >= minRedis {
				return path, nil
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return "", err
	}
	return "", fmt.Errorf("found no Redis %d or later: install it with scripts/install.sh redis, "+
		"apt install redis-server or brew install redis", minRedis)
}
