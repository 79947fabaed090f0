package localstack

import (
	"context"
	"time"

	"waypost/internal/local/process"
)

// startServer returns a server that answers probe, or leaves nothing running.
func startServer(ctx context.Context, spec process.Spec, probe func(context.Context) error) (*process.Process, error) {
	server, err := process.Start(spec)
	if err != nil {
		return nil, err
	}
	if err := server.AwaitReady(ctx, probe); err != nil {
		server.Stop(10 * time.Second)
		return nil, err
	}
	return server, nil
}
