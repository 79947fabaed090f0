package e2e

import (
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
	"waypost/internal/local/up"
)

func TestUpRestartsEachOfTheFiveAndLosesNoClick(t *testing.T) {
	t.Parallel()
	stack := startUp(t, t.TempDir(), nil)
	link := createLink(t, stack.Tenant(), "https://example.com/busy")
	live := redirectTo(link.URL)

	visits := startTraffic(t, stack.ShortURL, link)
	for _, name := range []string{up.Ship, up.Serve, up.Redis, up.Postgres} {
		killAndAwaitRestart(t, stack, name)
		visits.await(50)
	}
	served := visits.end(live, unavailable)
	awaitClicks(t, stack.Tenant(), link, served)

	killAndAwaitRestart(t, stack, up.Redirect)
	require.Equal(t, live, visit(t, stack.ShortURL, link))
	awaitClicks(t, stack.Tenant(), link, served+1)
	later := createLink(t, stack.Tenant(), "https://example.com/later")
	awaitAnswer(t, stack.ShortURL, later, redirectTo(later.URL))
}

func killAndAwaitRestart(t *testing.T, stack *harness.Up, name string) {
	t.Helper()
	before, err := up.ReadLocal(stack.Dir)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(before.PIDs[name], syscall.SIGKILL))
	eventually(t, func(t require.TestingT) {
		now, err := up.ReadLocal(stack.Dir)
		require.NoError(t, err)
		require.NotEqual(t, before.PIDs[name], now.PIDs[name])
		require.True(t, now.Ready && process.Alive(now.PIDs[name]), name)
	})
}

func TestASecondUpIsRefusedAndAKilledOneIsRecovered(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	first := startUp(t, dir, nil)
	output, err := harness.Run(t.Context(), nil, harness.UpArgs(dir)...)
	require.Error(t, err)
	require.Contains(t, output, "already running on "+dir)
	info, err := os.Stat(up.LocalPath(dir))
	require.NoError(t, err, "the refused one must leave the first alone")
	require.Equal(t, fs.FileMode(0o600), info.Mode())

	link := createLink(t, first.Tenant(), "https://example.com/kept")
	left := balance(t, first.Tenant())
	served := startTraffic(t, first.ShortURL, link).end(redirectTo(link.URL), unavailable)
	// A paused child cannot leave with its parent, so the next start has an orphan to deal with.
	require.NoError(t, syscall.Kill(first.PIDs[up.Redis], syscall.SIGSTOP))
	first.Kill()

	second := startUp(t, dir, nil)
	for name, pid := range first.PIDs {
		require.False(t, process.Alive(pid), "the first %s is still running", name)
	}
	awaitClicks(t, second.Tenant(), link, served)
	require.Equal(t, left, balance(t, second.Tenant()))
	require.Equal(t, redirectTo(link.URL), visit(t, second.ShortURL, link))
}

func TestUpNamesAPortInUseAndABadSetting(t *testing.T) {
	t.Parallel()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	port, dir := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), t.TempDir()

	for _, flag := range []string{"--api-port", "--redirect-port"} {
		output, err := harness.Run(t.Context(), nil, append(harness.UpArgs(dir), flag, port)...)
		require.Error(t, err)
		require.Contains(t, output, "port "+port+" is already in use: choose another with "+flag)
	}
	output, err := harness.Run(t.Context(), harness.Env{"TRUSTED_PROXIES": "everyone"}, harness.UpArgs(dir)...)
	require.Error(t, err)
	require.Contains(t, output, "WAYPOST_TRUSTED_PROXIES")
}

func TestUpRunsInAPrivateHomeAndLeavesItPrivate(t *testing.T) {
	t.Parallel()
	const root, nobody = 0, 65534
	users := map[string]int{"an ordinary user": os.Geteuid()}
	if os.Geteuid() == root {
		users = map[string]int{"root": root, "an ordinary user": nobody}
	}
	for name, uid := range users {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := homeWithBinaries(t, uid)
			stack := startUp(t, filepath.Join(home, ".data"), harness.Env{"TOOLS_DIR": localstack.ToolsDir()},
				func(cmd *exec.Cmd) {
					cmd.Path, cmd.Dir, cmd.Env = filepath.Join(home, harness.Waypost), home,
						append(cmd.Env, "HOME="+home)
					if uid != os.Geteuid() {
						cmd.SysProcAttr = &syscall.SysProcAttr{
							Credential: &syscall.Credential{Uid: nobody, Gid: nobody},
						}
					}
				})
			link := createLink(t, stack.Tenant(), "https://example.com/")
			require.Equal(t, redirectTo(link.URL), visit(t, stack.ShortURL, link))
			awaitClicks(t, stack.Tenant(), link, 1)

			info, err := os.Stat(home)
			require.NoError(t, err)
			require.Equal(t, fs.FileMode(0o700), info.Mode().Perm())
		})
	}
}

// homeWithBinaries is not under t.TempDir, which another user could not enter.
func homeWithBinaries(t *testing.T, uid int) string {
	t.Helper()
	home, err := os.MkdirTemp("/tmp", "waypost-home-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(home)) })
	bin, err := harness.BinDir()
	require.NoError(t, err)
	for _, program := range []string{harness.Waypost, harness.Redirect} {
		// Not written by this process: a child forked meanwhile would keep the file busy.
		install := exec.CommandContext(t.Context(), "install", "-m", "755", filepath.Join(bin, program), home)
		require.NoError(t, install.Run())
	}
	require.NoError(t, os.Chown(home, uid, -1))
	return home
}
