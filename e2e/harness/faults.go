package harness

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"syscall"

	"waypost/internal/local/process"
)

// Pause freezes a process and its children, such as Postgres's backends. Connections stay open and get no answer.
func Pause(ctx context.Context, p *process.Process) error {
	if err := p.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return signalChildren(ctx, p, syscall.SIGSTOP)
}

// Resume undoes Pause.
func Resume(ctx context.Context, p *process.Process) error {
	return errors.Join(signalChildren(ctx, p, syscall.SIGCONT), p.Signal(syscall.SIGCONT))
}

// Crash kills a process and its children at once. Left alone, Postgres's backends would finish their work.
func Crash(ctx context.Context, p *process.Process) error {
	defer p.Kill()
	if err := p.Signal(syscall.SIGSTOP); err != nil {
		return err
	}
	return signalChildren(ctx, p, syscall.SIGKILL)
}

// signalChildren needs the parent stopped: it then neither starts a child nor frees a child's ID.
func signalChildren(ctx context.Context, p *process.Process, signal syscall.Signal) error {
	listing, err := exec.CommandContext(context.WithoutCancel(ctx), "ps", "-A", "-o", "ppid=", "-o", "pid=").Output()
	if err != nil {
		return fmt.Errorf("list the processes: %w", err)
	}
	for line := range strings.Lines(string(listing)) {
		if ids := strings.Fields(line); len(ids) == 2 && ids[0] == strconv.Itoa(p.PID()) {
			if child, err := strconv.Atoi(ids[1]); err == nil {
				_ = syscall.Kill(child, signal) // It fails only if the child has already gone.
			}
		}
	}
	return nil
}
