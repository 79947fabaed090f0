// Package server owns `waypost serve`: the API and the background work, in one process.
package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"runtime"
	"time"

	"waypost/cmd/waypost/recovery"
	"waypost/internal/app"
	"waypost/internal/backups/journal"
	"waypost/internal/core/admin"
	"waypost/internal/core/telemetry"
	"waypost/jobs"
)

const (
	drainTimeout = 5 * time.Second
	ballastBytes = 64 << 20
)

// Settings are the variables that `waypost serve` reads.
type Settings struct {
	app.Settings
	Tracing   telemetry.Settings
	APIAddr   string `env:"API_ADDR" envDefault:"127.0.0.1:8080"`
	AdminAddr string `env:"ADMIN_ADDR" envDefault:"127.0.0.1:9090"`
	// IngestToken may be several, with commas between.
	IngestToken string `env:"INGEST_TOKEN,notEmpty"`
}

// NeededInProduction lists the settings whose defaults are only good for trying the product out.
func (*Settings) NeededInProduction() []string {
	return []string{"SECRET_KEY", "API_URL", "SHORT_URL", "SMTP_URL", "MAIL_FROM", "BACKUP_URL", "TRUSTED_PROXIES"}
}

// Check refuses values that parse but cannot work.
func (s *Settings) Check() error { return errors.Join(s.Settings.Check(), s.Tracing.Check()) }

// Run serves until ctx ends, then lets the requests in hand finish.
func Run(ctx context.Context, settings Settings) error {
	log := telemetry.Logger(settings.Logger())
	slog.SetDefault(log)
	tracing, err := telemetry.StartTracing(ctx, settings.Tracing, log)
	if err != nil {
		return err
	}
	defer tracing.Stop(ctx)
	for seen := new(journal.Mark); ; {
		if err := run(ctx, settings, log, tracing, seen); !errors.Is(err, journal.ErrBehind) || ctx.Err() != nil {
			return err
		}
		log.ErrorContext(ctx, "the database has gone back in time: nothing is served until it is up to date")
	}
}

// run fails with journal.ErrBehind, having stopped everything, if the database goes back in time beneath it.
func run(
	ctx context.Context, settings Settings, log *slog.Logger, tracing *telemetry.Tracing, seen *journal.Mark,
) error {
	a, err := app.Open(ctx, settings.Settings, time.Now, log, tracing.TracePool)
	if err != nil {
		return err
	}
	defer a.Close()
	writer, err := recovery.Resume(ctx, a, *seen)
	if err != nil {
		return err
	}
	defer func() { *seen = writer.Seen() }()
	a.Store.Guard(writer.Vet)
	if err := a.Prepare(ctx); err != nil {
		return err
	}
	ctx, interrupt := context.WithCancelCause(ctx)
	defer interrupt(nil)
	// Never touched, so it takes no memory. It keeps the collector from running many times a second on a small heap.
	defer runtime.KeepAlive(make([]byte, ballastBytes))
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", settings.APIAddr)
	if err != nil {
		return fmt.Errorf("WAYPOST_API_ADDR: %w", err)
	}
	defer func() { _ = listener.Close() }()

	afterSignal := context.WithoutCancel(ctx)
	stopZone, err := a.Certificates.ServeZone(afterSignal)
	if err != nil {
		return err
	}
	defer stopZone()

	stopLoops := jobs.StartLoops(ctx, a, writer, interrupt)
	defer stopLoops()
	workers, err := jobs.Start(ctx, a, telemetry.Jobs(jobs.KindOf, tracing, a.Metrics))
	if err != nil {
		return fmt.Errorf("start the workers: %w", err)
	}
	defer func() { _ = workers.Stop(afterSignal) }()

	adminServer, err := admin.Listen(ctx, settings.AdminAddr, a.Metrics, func(check context.Context) error {
		if ctx.Err() != nil {
			return errors.New("stopping")
		}
		return a.Store.Unscoped.Ping(check)
	})
	if err != nil {
		return err
	}
	defer adminServer.Close()
	err = serve(ctx, listener, telemetry.Requests(routes(a, settings), tracing, log, a.Metrics))
	if cause := context.Cause(ctx); errors.Is(cause, journal.ErrBehind) {
		return cause
	}
	return err
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute,
		MaxHeaderBytes: 64 << 10,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	draining, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if server.Shutdown(draining) != nil {
		return server.Close()
	}
	return nil
}
