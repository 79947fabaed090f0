// Package recovery owns what must follow any restore of Postgres: taking back what has happened since from the
// journal, Redis and the payment providers, and failing closed where that cannot be known.
package recovery

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/app"
	"waypost/internal/backups/backup"
	"waypost/internal/backups/holds"
	"waypost/internal/backups/journal"
	"waypost/internal/billing/payments"
	"waypost/internal/core/access"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/platform/store"
)

// Options say what is known of a restore.
type Options struct {
	Statement
	// RestoredTo is found out if it is zero.
	RestoredTo time.Time
	// Beside is the folder that the backup was read from.
	Beside string
}

// Report says what was done.
type Report struct {
	Epoch   int
	Journal journal.Replay
	// Doubts say why it is not known what happened after the backup.
	Doubts []string
	// Lost links and tenants were known only to Redis. The changed ones had a later state there.
	LostLinks, ChangedLinks, LostTenants, ChangedTenants, Hosts int
	// Reissued names the codes that Redis and the database give to different links. The database's stands.
	Reissued []string
	// Unmarked says why a journal could not be told that this one continues it.
	Unmarked []string
	Payments payments.CatchUp
}

// Finish makes a restored database fit to serve from. It can be repeated.
func Finish(ctx context.Context, a *app.App, o Options) (report Report, err error) {
	ctx = access.AcrossTenants(ctx)
	err = inTurn(ctx, a, func() error { return finish(ctx, a, o, &report) })
	return report, err
}

// inTurn keeps the others waiting while one process brings the database up to date.
func inTurn(ctx context.Context, a *app.App, work func() error) error {
	return a.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "waypost.recovery"); err != nil {
			return err
		}
		return work()
	})
}

// errPayments does not keep the product down, as a provider that is down must not.
var errPayments = errors.New("the product can be started, but payments since the backup may be missing")

func finish(ctx context.Context, a *app.App, o Options, report *Report) (err error) {
	if err := a.Wallets.CheckCurrency(ctx); err != nil {
		return err
	}
	if o.RestoredTo.IsZero() {
		if o.RestoredTo, err = lastActivity(ctx, a); err != nil {
			return err
		}
	}
	if err := backup.MarkUnfinished(ctx, a.Store); err != nil {
		return err
	}
	earlier, err := a.Journal.Sources(ctx)
	if err != nil {
		return err
	}
	report.Journal = newReplay(a, o.Beside, "")
	source, err := a.Journal.ReplayOwn(ctx, &report.Journal)
	if err != nil {
		return err
	}
	// Redis knows of the last second, which the journal may not.
	s := &salvage{
		App: a, report: report, redis: projection.NewWriter(projection.Redis(a.Redis)),
		rows: projection.Source{DB: a.Store},
	}
	if err := s.run(ctx); err != nil {
		return fmt.Errorf("recover what Redis knows: %w", err)
	}
	err = a.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := absorb(ctx, a, tx, report, s.highestEpoch); err != nil {
			return err
		}
		if source.Doubt != "" && !o.NothingHappened {
			if err := failClosed(ctx, tx); err != nil {
				return err
			}
		}
		if err := tx.Write(ctx, `UPDATE installation SET live = false`); err != nil {
			return err
		}
		if err := a.Journal.Fork(ctx, tx, append(earlier, source)); err != nil {
			return err
		}
		return backup.MarkFinished(ctx, tx)
	})
	if err != nil {
		return err
	}
	flushJournal(ctx, a)
	if err := a.Publisher.Rebuild(ctx, func(int) {}); err != nil {
		return fmt.Errorf("write the projection: %w", err)
	}
	if err := declare(ctx, a, o.Statement, report); err != nil {
		return err
	}
	if report.Payments, err = a.Payments.CatchUp(ctx, o.RestoredTo); err != nil {
		return fmt.Errorf("%w: %w. Run `waypost restore --payments --since %s` to ask again",
			errPayments, err, o.RestoredTo.UTC().Format(time.RFC3339))
	}
	return nil
}

func newReplay(a *app.App, beside, elsewhere string) journal.Replay {
	return journal.Replay{Beside: beside, Elsewhere: elsewhere, After: map[string]journal.Hook{
		"tenants":   a.Tenants.Replayed,
		"domains":   a.Domains.Replayed,
		"transfers": a.Transfers.Replayed,
		"links": func(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
			err := a.Links.Replayed(ctx, tx, ids)
			if errors.Is(err, links.ErrCodeReissued) {
				return fmt.Errorf("%w: %w", journal.ErrConflict, err)
			}
			return err
		},
	}}
}

// An import's progress is not in the journal, so going on with one could make its links twice.
const endImports = `
	UPDATE imports SET state = 'FAILED', account = NULL,
		message =
			'The service was restored from a backup while this import was open. '
			'Check which links are there, and import the rest again.'
	WHERE state IN ('READY', 'RUNNING', 'PAUSED')`

// absorb brings all that is derived from the replayed rows up to date, and puts every version above any that a node has
// seen.
func absorb(ctx context.Context, a *app.App, tx *store.Tx, report *Report, highestEpoch int) error {
	if err := a.Wallets.Recount(ctx, tx); err != nil {
		return err
	}
	tx.Queue(ctx, `UPDATE installation SET restore_conflicts = restore_conflicts || $1::text[]`, report.conflicts())
	tx.Queue(ctx, `DELETE FROM projection_changes`) // Its transaction IDs may be another server's.
	if report.Journal.Links+report.LostLinks > 0 {
		if err := tx.Write(ctx, endImports); err != nil {
			return err
		}
	}
	return tx.QueryRow(ctx, `
		UPDATE installation
		SET epoch = greatest(epoch, $1) + 1, clicks_announced_until = greatest(clicks_announced_until, $2)
		RETURNING epoch`, max(highestEpoch, report.Journal.Epoch), report.Journal.ClicksAnnounced).Scan(&report.Epoch)
}

func failClosed(ctx context.Context, tx *store.Tx) error {
	if err := holds.HoldAll(ctx, tx); err != nil {
		return err
	}
	if err := tx.Write(ctx, `UPDATE installation SET clicks_announced_until = now()`); err != nil {
		return err
	}
	return tx.Write(ctx, endImports)
}

// flushJournal may fail, since `serve` writes what waits.
func flushJournal(ctx context.Context, a *app.App) {
	if writer, err := a.Journal.NewWriter(journal.Mark{}); err == nil {
		_ = writer.Flush(ctx)
	}
}

// lastActivity is about the time to which a database was restored, unless something has written to it since.
func lastActivity(ctx context.Context, a *app.App) (last time.Time, err error) {
	// A running installation queues jobs every minute.
	err = a.Store.QueryRow(ctx, `
		SELECT coalesce((SELECT max(created_at) FROM river_job), (SELECT max(created_at) FROM tenants))`).Scan(&last)
	return last, err
}
