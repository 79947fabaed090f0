package harness

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"waypost/internal/local/process"
	"waypost/internal/local/up"
)

const (
	startTimeout = 2 * time.Minute
	stopGrace    = time.Minute
)

// Up is a running `waypost up`. Local is its local.json as it was when all was ready.
type Up struct {
	*process.Process
	up.Local
	Dir    string
	Output *Output
}

// UpArgs are the arguments that run `waypost up` in a folder, on free ports.
func UpArgs(dir string) []string {
	return []string{"up", "--data", dir, "--api-port", "0", "--redirect-port", "0"}
}

// StartUp returns once `waypost up` has printed its banner. Each of adjust may change the command first.
func StartUp(ctx context.Context, dir string, env Env, adjust ...func(*exec.Cmd)) (*Up, error) {
	cmd, err := Command(context.WithoutCancel(ctx), Waypost, UpArgs(dir), env)
	if err != nil {
		return nil, err
	}
	for _, change := range adjust {
		change(cmd)
	}
	u := &Up{Dir: dir, Output: &Output{}}
	u.Process, err = process.Start(process.Spec{
		Name: "waypost up", Cmd: cmd, Output: u.Output, StopSignal: syscall.SIGTERM,
	})
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = u.AwaitReady(ctx, func(context.Context) (err error) {
		if !strings.Contains(u.Output.String(), "Waypost is ready") {
			return errors.New("it has printed only this:\n" + u.Output.String())
		}
		u.Local, err = up.ReadLocal(dir)
		return err
	})
	if err != nil {
		u.Close()
		return nil, err
	}
	return u, nil
}

// Close stops everything in order, and waits for that.
func (u *Up) Close() { u.Stop(stopGrace) }

// Tenant returns a client for the tenant that the first start made.
func (u *Up) Tenant() Client { return Client{APIURL: u.APIURL, Key: u.APIKey} }

// Operator returns a client for the operator.
func (u *Up) Operator() Client { return Client{APIURL: u.APIURL, Key: u.OperatorKey} }
