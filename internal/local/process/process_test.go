package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func sleeper(t *testing.T, record string) *Process {
	t.Helper()
	p, err := Start(Spec{
		Name: "sleeper", Cmd: exec.CommandContext(t.Context(), "sleep", "600"), StopSignal: syscall.SIGTERM,
		Record: record,
	})
	require.NoError(t, err)
	t.Cleanup(p.Kill)
	return p
}

func TestAnEarlyExitCarriesTheOutput(t *testing.T) {
	p, err := Start(Spec{
		Name: "child", Cmd: exec.CommandContext(t.Context(), "sh", "-c", "echo bad setting >&2; exit 3"),
	})
	require.NoError(t, err)
	err = p.AwaitReady(t.Context(), func(context.Context) error { return errors.New("not yet") })
	require.EqualError(t, err, "child ended (exit status 3)\nbad setting")
}

func TestStopReachesAPausedChild(t *testing.T) {
	p := sleeper(t, "")
	require.NoError(t, p.Signal(syscall.SIGSTOP))
	p.Stop(time.Minute)
	require.Equal(t, "signal: terminated", p.Wait().Status)
}

func TestEvictEndsTheRecordedProcess(t *testing.T) {
	record := filepath.Join(t.TempDir(), "record")
	p := sleeper(t, record)
	pid, err := Evict(record, syscall.SIGTERM, time.Minute)
	require.NoError(t, err)
	require.Equal(t, p.PID(), pid)
	require.False(t, Alive(pid))
}

func TestEvictSparesAProcessThatOnlySharesTheID(t *testing.T) {
	record := filepath.Join(t.TempDir(), "record")
	p := sleeper(t, "")
	for _, text := range []string{fmt.Sprint(p.PID(), " another start time"), fmt.Sprint(p.PID()), ""} {
		require.NoError(t, os.WriteFile(record, []byte(text), 0o600))
		_, err := Evict(record, syscall.SIGKILL, time.Second)
		require.NoError(t, err)
		require.True(t, Alive(p.PID()))
	}
}
