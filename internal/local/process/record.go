package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// killWait is how long the kernel gets to end a killed process.
const killWait = 10 * time.Second

// Alive reports whether pid is running. A zombie is not.
func Alive(pid int) bool { return birthmark(pid) != "" }

func writeRecord(path string, pid int) error {
	return os.WriteFile(path, fmt.Appendf(nil, "%d %s", pid, birthmark(pid)), 0o600)
}

// Evict ends the process named in a record file, if it still runs, and returns the ID it had
// (0 without a record). IDs are reused, so a process is signalled only while its start time is
// the recorded one.
func Evict(record string, stop syscall.Signal, grace time.Duration) (int, error) {
	data, err := os.ReadFile(record)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	id, mark, _ := strings.Cut(string(data), " ")
	pid, _ := strconv.Atoi(id) // A torn record proves nothing, and reads as 0.
	if pid <= 0 || mark == "" {
		return pid, nil
	}
	if signalAndWait(pid, mark, stop, grace) || signalAndWait(pid, mark, syscall.SIGKILL, killWait) {
		return pid, nil
	}
	return pid, fmt.Errorf("process %d, left by an earlier run, does not stop (recorded in %s)", pid, record)
}

func signalAndWait(pid int, mark string, sig syscall.Signal, wait time.Duration) (gone bool) {
	// On Linux this handle pins the process, so the ID cannot change hands after the check.
	proc, err := os.FindProcess(pid)
	if err != nil {
		return true
	}
	defer func() { _ = proc.Release() }()
	if birthmark(pid) != mark {
		return true
	}
	_ = proc.Signal(sig)
	_ = proc.Signal(syscall.SIGCONT)
	for deadline := time.Now().Add(wait); time.Now().Before(deadline); time.Sleep(pollInterval) {
		if birthmark(pid) != mark {
			return true
		}
	}
	return false
}
