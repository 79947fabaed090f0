package shipper

import (
	"context"
	"fmt"
	"os"
	"time"

	"waypost/internal/edge/clicklog"
)

const drainEvery = 100 * time.Millisecond

// Drain delivers all that the log holds now, however long that takes. It gives up once deliveries
// have failed for the drain timeout. It opens no port, so it can run beside a shipper.
func Drain(ctx context.Context, settings Settings) error {
	source, err := newSource(ctx, settings, nil)
	if err != nil {
		return err
	}
	// A misspelt folder must not pass for an empty one.
	if _, err := os.Stat(source.folder); err != nil {
		return fmt.Errorf("there is no log to drain: %w", err)
	}
	var failingSince time.Time
	for {
		err := source.shipAll(ctx)
		if err == nil {
			return nil
		}
		if failingSince.IsZero() {
			failingSince = time.Now()
		}
		if ctx.Err() != nil || time.Since(failingSince) >= settings.DrainTimeout {
			return source.clicksLeft(err)
		}
		time.Sleep(drainEvery)
	}
}

// finish ships until the node, which may be stopping at the same moment, has closed its log.
func (s source) finish(ctx context.Context, timeout time.Duration) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// A pass that began at the very end would be cut short, and look like a failure.
	lastPass := time.Now().Add(timeout - timeout/10)
	for {
		writing := clicklog.InUse(s.dir) // Asked first, so that the pass sees all that the node wrote.
		err := s.shipAll(ctx)
		switch late := time.Now().After(lastPass); {
		case err == nil && !writing:
			return nil
		case err == nil && late:
			s.log.WarnContext(ctx, "the node is still running: its later clicks wait for the next shipper")
			return nil
		case late:
			return s.clicksLeft(err)
		}
		time.Sleep(drainEvery)
	}
}

// shipAll also fails for a file that was set aside.
func (s source) shipAll(ctx context.Context) error {
	if err := s.pass(ctx); err != nil {
		return err
	}
	return s.setAside()
}

func (s source) clicksLeft(cause error) error {
	return fmt.Errorf("undelivered clicks are left in %s; keep that folder, and run `waypost ship --drain` on it: %w",
		s.folder, cause)
}
