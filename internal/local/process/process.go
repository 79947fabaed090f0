// Package process owns the life of a child process: starting it so that it cannot outlive its
// parent unnoticed, waiting until it is ready, and stopping it.
package process

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	pollInterval = 20 * time.Millisecond
	probeTimeout = 5 * time.Second
	drainTimeout = 500 * time.Millisecond
)

// Spec describes a child.
type Spec struct {
	Name string
	// Cmd is the command to run. Start sets its output.
	Cmd *exec.Cmd
	// Output, if set, receives standard output and standard error.
	Output io.Writer
	// StopSignal asks the child to finish. On Linux it is also sent when this process dies.
	StopSignal syscall.Signal
	// Record, if set, is a file in which the child's identity is kept for Evict.
	Record string
}

// Process is a started child. Its methods are safe for concurrent use.
type Process struct {
	spec Spec
	tail tail
	done chan struct{}
}

// Start runs the child in a process group of its own, so that Ctrl-C reaches only the parent,
// which then stops its children in order.
func Start(spec Spec) (*Process, error) {
	p := &Process{spec: spec, done: make(chan struct{})}
	cmd := spec.Cmd
	drain, err := p.captureOutput()
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", spec.Name, err)
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	signalOnParentDeath(cmd.SysProcAttr, spec.StopSignal)

	started := make(chan error)
	go func() {
		// The parent-death signal follows the thread that forked, so that thread must stay.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		defer drain()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // The outcome is in cmd.ProcessState.
		}
	}()
	if err := <-started; err != nil {
		return nil, fmt.Errorf("start %s: %w", spec.Name, err)
	}
	if spec.Record != "" {
		if err := writeRecord(spec.Record, p.PID()); err != nil {
			p.Kill()
			return nil, fmt.Errorf("start %s: %w", spec.Name, err)
		}
	}
	return p, nil
}

// captureOutput connects the child's output. Call drain once the child has exited.
func (p *Process) captureOutput() (drain func(), err error) {
	r, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	cmd := p.spec.Cmd
	cmd.Stdout, cmd.Stderr = w, w
	// The child holds the reading end too. Otherwise, if we were killed, SIGPIPE would end it at
	// its first log line, before it had saved its work.
	cmd.ExtraFiles = append(cmd.ExtraFiles, r)

	copied := make(chan struct{})
	go func() {
		defer close(copied)
		defer r.Close()
		buf := make([]byte, 32<<10)
		for {
			n, err := r.Read(buf)
			p.tail.add(buf[:n])
			if n > 0 && p.spec.Output != nil {
				_, _ = p.spec.Output.Write(buf[:n]) // A failing log must not block the child.
			}
			if err != nil {
				return
			}
		}
	}()
	return func() {
		_ = w.Close()
		select {
		case <-copied:
		case <-time.After(drainTimeout): // A grandchild may still hold the pipe.
		}
	}, nil
}

// PID returns the child's process ID.
func (p *Process) PID() int { return p.spec.Cmd.Process.Pid }

// Done is closed once the child has exited.
func (p *Process) Done() <-chan struct{} { return p.done }

// Wait blocks until the child has exited and says how it ended.
func (p *Process) Wait() *ExitError {
	<-p.done
	state := p.spec.Cmd.ProcessState
	return &ExitError{Name: p.spec.Name, Code: state.ExitCode(), Status: state.String(), Output: p.tail.String()}
}

// Signal sends sig to the child.
func (p *Process) Signal(sig syscall.Signal) error { return p.spec.Cmd.Process.Signal(sig) }

// Kill ends the child at once and waits for it.
func (p *Process) Kill() {
	_ = p.Signal(syscall.SIGKILL) // It fails only if the child has already gone.
	<-p.done
}

// Stop asks the child to finish, and kills it if it has not within grace.
func (p *Process) Stop(grace time.Duration) {
	_ = p.Signal(p.spec.StopSignal)
	_ = p.Signal(syscall.SIGCONT) // A paused child would never see the first signal.
	select {
	case <-p.done:
	case <-time.After(grace):
		p.Kill()
	}
}

// AwaitReady calls probe until it succeeds. If the child exits first, the error is an *ExitError.
func (p *Process) AwaitReady(ctx context.Context, probe func(context.Context) error) error {
	for {
		probeCtx, cancel := context.WithTimeout(ctx, probeTimeout)
		err := probe(probeCtx)
		cancel()
		if err == nil {
			return nil
		}
		select {
		case <-p.done:
			return p.Wait()
		case <-ctx.Done():
			return fmt.Errorf("%s is not ready: %w (last check: %w)", p.spec.Name, ctx.Err(), err)
		case <-time.After(pollInterval):
		}
	}
}

// ExitError says how a child ended and what it wrote last.
type ExitError struct {
	Name   string
	Code   int // -1 when a signal ended it
	Status string
	Output string
}

func (e *ExitError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s ended (%s)\n%s", e.Name, e.Status, e.Output))
}
