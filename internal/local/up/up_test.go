package up

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/local/process"
)

// The test binary plays the three programs, since Run starts its own executable.
func TestMain(m *testing.M) {
	switch {
	case filepath.Base(os.Args[0]) == redirectProgram:
		playProgram(Redirect)
	case len(os.Args) == 2 && (os.Args[1] == Serve || os.Args[1] == Ship):
		playProgram(os.Args[1])
	default:
		os.Exit(m.Run())
	}
}

func playProgram(name string) {
	if os.Getenv("WAYPOST_TEST_FAIL") == name {
		fmt.Fprintln(os.Stderr, "WAYPOST_TEST_FAIL is not valid")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	go func() {
		_ = http.ListenAndServe(os.Getenv(envAdminAddr), http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	}()
	<-ctx.Done()
	fmt.Println("goodbye")
}

func testOptions(t *testing.T) Options {
	t.Helper()
	self, err := os.Executable()
	require.NoError(t, err)
	bin := t.TempDir()
	require.NoError(t, os.Symlink(self, filepath.Join(bin, redirectProgram)))
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	return Options{
		DataDir: t.TempDir(),
		Bootstrap: func(_ context.Context, _ map[string]string, saved Credentials) (Credentials, error) {
			if saved.APIKey == "" {
				saved.APIKey = newSecret()
			}
			return saved, nil
		},
	}
}

// runInBackground returns once Run is ready. stop ends it and returns what it printed.
func runInBackground(t *testing.T, o Options) (file Local, stop func() string) {
	t.Helper()
	var out strings.Builder
	var err error
	o.Out = &out
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = Run(ctx, o)
	}()
	stop = func() string {
		cancel()
		<-done
		require.NoError(t, err)
		return out.String()
	}
	t.Cleanup(func() { stop() })
	return awaitFile(t, o.DataDir, func(Local) bool { return true }), stop
}

func awaitFile(t *testing.T, dir string, accept func(Local) bool) (file Local) {
	t.Helper()
	require.Eventually(t, func() bool {
		var err error
		file, err = ReadLocal(dir)
		return err == nil && file.Ready && accept(file)
	}, time.Minute, 10*time.Millisecond)
	return file
}

func TestRunRestartsStopsInOrderAndRemembers(t *testing.T) {
	o := testOptions(t)
	first, stop := runInBackground(t, o)
	require.ErrorContains(t, Run(t.Context(), o), "already running")

	latest := first
	for name, pid := range first.PIDs {
		require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))
		latest = awaitFile(t, o.DataDir, func(f Local) bool { return f.PIDs[name] != pid })
	}

	out := stop()
	require.Contains(t, out, "Bearer "+first.APIKey)
	require.Contains(t, out, "waypost geoip update")
	require.Contains(t, out, "redirect | goodbye\nship     | goodbye\nserve    | goodbye\n")
	require.NoFileExists(t, LocalPath(o.DataDir))
	require.Len(t, latest.PIDs, 5)
	for name, pid := range latest.PIDs {
		require.False(t, process.Alive(pid), name)
	}

	second, _ := runInBackground(t, o)
	second.PIDs = first.PIDs
	require.Equal(t, first, second)
}

func TestABadSettingFailsTheStart(t *testing.T) {
	o := testOptions(t)
	t.Setenv("WAYPOST_TEST_FAIL", Redirect)
	require.EqualError(t, Run(t.Context(), o), "redirect ended (exit status 2)\nWAYPOST_TEST_FAIL is not valid")
	require.NoFileExists(t, LocalPath(o.DataDir))
}

func TestLostStateIsNotReplaced(t *testing.T) {
	o := testOptions(t)
	require.NoError(t, os.MkdirAll(filepath.Join(o.DataDir, postgresDir, "data"), 0o700))
	require.ErrorContains(t, Run(t.Context(), o), "state.json is missing")
}
