package harness

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"

	"waypost/internal/local/process"
)

// Service is one process of a cluster. After it has ended, Start runs it again on the same ports.
type Service struct {
	*process.Process
	Name   string
	Output *Output
	// URL is where the API or a node is visited, or a replica is reached.
	URL string
	// Admin and Env are set for Waypost's own programs. A change to Env applies from the next Start.
	Admin Admin
	Env   Env
	// Adjust, if set, may change the command before each start of one of Waypost's own programs.
	Adjust func(*exec.Cmd)

	start func(context.Context) (*process.Process, error)
	// gently is for Postgres, which releases its shared memory only if it is asked to end.
	gently bool
}

// Start runs the process and waits until it is ready.
func (s *Service) Start(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	started, err := s.start(ctx)
	if err != nil {
		return err
	}
	if s.Process = started; s.Admin == "" {
		return nil
	}
	return s.AwaitReady(ctx, s.Admin.Ready)
}

// Close stops the process gracefully, if it runs.
func (s *Service) Close() {
	if s.Process != nil {
		s.Stop(stopGrace)
	}
}

func newProgram(name, adminAddr string, env Env, program string, args ...string) *Service {
	s := &Service{Name: name, Output: &Output{}, Admin: Admin("http://" + adminAddr), Env: env}
	env["ADMIN_ADDR"] = adminAddr
	s.start = func(ctx context.Context) (*process.Process, error) {
		cmd, err := Command(context.WithoutCancel(ctx), program, args, s.Env)
		if err != nil {
			return nil, err
		}
		if s.Adjust != nil {
			s.Adjust(cmd)
		}
		return process.Start(process.Spec{Name: name, Cmd: cmd, Output: s.Output, StopSignal: syscall.SIGTERM})
	}
	return s
}

// Admin is the URL of a program's admin listener.
type Admin string

// Ready returns what /readyz objects to, if anything.
func (a Admin) Ready(ctx context.Context) error {
	_, err := a.get(ctx, "/readyz")
	return err
}

// CollectGarbage makes the program collect now, so that its heap's size is that of what is live.
func (a Admin) CollectGarbage(ctx context.Context) error {
	_, err := a.get(ctx, "/debug/pprof/heap?gc=1")
	return err
}

// Metric returns the sum of a counter's or gauge's series that have each of the labels, given as name=value.
func (a Admin) Metric(ctx context.Context, name string, labels ...string) (sum float64, err error) {
	text, err := a.get(ctx, "/metrics")
	if err != nil {
		return 0, err
	}
	parser := expfmt.NewTextParser(model.UTF8Validation)
	families, err := parser.TextToMetricFamilies(strings.NewReader(text))
	if err != nil {
		return 0, err
	}
	if families[name] == nil {
		return 0, fmt.Errorf("%s exports no metric %s", a, name)
	}
	for _, series := range families[name].GetMetric() {
		matched := 0
		for _, pair := range series.GetLabel() {
			if slices.Contains(labels, pair.GetName()+"="+pair.GetValue()) {
				matched++
			}
		}
		if matched == len(labels) {
			sum += series.GetCounter().GetValue() + series.GetGauge().GetValue()
		}
	}
	return sum, nil
}

func (a Admin) get(ctx context.Context, path string) (string, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, string(a)+path, http.NoBody)
	if err != nil {
		return "", err
	}
	resp, err := HTTP.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err == nil && resp.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %s", path, resp.Status, body)
	}
	return string(body), err
}
