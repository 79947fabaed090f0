package up

import (
	"context"
	"time"

	"waypost/internal/local/process"
)

const (
	// startTimeout leaves room for Postgres's crash recovery and for refilling Redis.
	startTimeout = 10 * time.Minute
	stopGrace    = 30 * time.Second

	minBackoff = 50 * time.Millisecond
	maxBackoff = 3 * time.Second
	// stableAfter is how long a process must live for its death not to count as a crash loop.
	stableAfter = 5 * time.Second
	// slowStart is how long local.json waits for a new process to be ready before naming it anyway.
	slowStart = 3 * time.Second
)

// supervisor keeps one service running.
type supervisor struct {
	service
	status  *status
	console *console
	cancel  context.CancelFunc
	done    chan struct{}
}

// supervise starts a service and, once it has been ready, restarts it whenever it dies, until stop.
// A failure before that is returned: it is most likely a bad setting, which no restart would cure.
func supervise(ctx context.Context, svc service, st *status, out *console) (*supervisor, error) {
	startCtx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	proc, err := svc.start(startCtx)
	if err != nil {
		return nil, err
	}
	if err := svc.awaitReady(startCtx, proc); err != nil {
		proc.Stop(stopGrace)
		return nil, err
	}
	st.set(svc.name, proc.PID(), true)

	s := &supervisor{service: svc, status: st, console: out, done: make(chan struct{})}
	// Services stop one at a time, so the end of ctx must not stop this one.
	ctx, s.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go s.watch(ctx, proc)
	return s, nil
}

func (svc service) awaitReady(ctx context.Context, proc *process.Process) error {
	if svc.probe == nil {
		return nil
	}
	return proc.AwaitReady(ctx, svc.probe)
}

func (s *supervisor) stop() {
	s.cancel()
	<-s.done
}

func (s *supervisor) watch(ctx context.Context, proc *process.Process) {
	defer close(s.done)
	backoff := minBackoff
	for born := time.Now(); ; born = time.Now() {
		select {
		case <-ctx.Done():
			proc.Stop(stopGrace)
			return
		case <-proc.Done():
		}
		s.status.set(s.name, proc.PID(), false)
		s.console.printf("%s ended (%s); restarting it\n", s.name, proc.Wait().Status)
		if time.Since(born) >= stableAfter {
			backoff = minBackoff
		}
		for proc = nil; proc == nil; backoff = min(2*backoff, maxBackoff) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(backoff):
			}
			proc = s.restart(ctx)
		}
	}
}

// restart returns nil if no process could be started. One that runs but is not ready is left
// alone, since it may be waiting for a store.
func (s *supervisor) restart(ctx context.Context) *process.Process {
	proc, err := s.start(ctx)
	if err != nil {
		if ctx.Err() == nil {
			s.console.printf("%s did not restart: %v\n", s.name, err)
		}
		return nil
	}
	soon, cancel := context.WithTimeout(ctx, slowStart)
	defer cancel()
	if err = s.awaitReady(soon, proc); err != nil {
		s.status.set(s.name, proc.PID(), false)
		err = s.awaitReady(ctx, proc)
	}
	s.status.set(s.name, proc.PID(), err == nil)
	return proc
}
