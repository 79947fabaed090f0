package recovery

import (
	"context"
	"errors"
	"time"

	"waypost/internal/app"
	"waypost/internal/backups/backup"
	"waypost/internal/backups/journal"
	"waypost/internal/core/access"
)

// checkTimeout is how long a place that does not answer may delay a start.
const checkTimeout = 5 * time.Second

// Resume is the first thing that a process does before it serves. If the database has gone back in time, or a restore
// was interrupted, it finishes the restore. One that went back from a mark that this process has seen, as in a
// failover that lost commits, is no copy, and stays live.
func Resume(ctx context.Context, a *app.App, seen journal.Mark) (writer *journal.Writer, err error) {
	ctx = access.AcrossTenants(ctx)
	if writer, err = a.Journal.NewWriter(seen); err != nil {
		return nil, err
	}
	return writer, inTurn(ctx, a, func() error {
		checking, cancel := context.WithTimeout(ctx, checkTimeout)
		defer cancel()
		err := backup.CheckFinished(ctx, a.Store)
		if err == nil {
			err = writer.Flush(checking)
		}
		switch {
		case errors.Is(err, journal.ErrNoPlace):
			return err
		case !errors.Is(err, journal.ErrBehind) && !errors.Is(err, backup.ErrUnfinished):
			return nil // The writer reports a place that is down, and looks again before it writes.
		}
		return finishUnasked(ctx, a, seen != journal.Mark{})
	})
}

func finishUnasked(ctx context.Context, a *app.App, wasServing bool) error {
	a.Log.WarnContext(ctx, "the database has been restored: replaying what has happened since")
	var wasLive bool
	if err := a.Store.QueryRow(ctx, `SELECT live FROM installation`).Scan(&wasLive); err != nil {
		return err
	}
	var report Report
	err := finish(ctx, a, Options{Statement: Statement{Live: wasServing && wasLive}}, &report)
	if errors.Is(err, errPayments) {
		a.Log.ErrorContext(ctx, err.Error())
	} else if err != nil {
		return err
	}
	for _, line := range report.Lines() {
		a.Log.WarnContext(ctx, line)
	}
	status, err := a.Holds.Status(access.AsPlatform(ctx))
	for _, warning := range status.Warnings() {
		a.Log.ErrorContext(ctx, warning)
	}
	return err
}
