package recovery

import (
	"context"
	"fmt"
	"slices"

	"waypost/internal/app"
	"waypost/internal/backups/holds"
	"waypost/internal/backups/journal"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Statement is what only the operator can know of a restored copy.
type Statement struct {
	// Live says that it replaces the original.
	Live bool
	// NothingHappened says that the original changed nothing after the backup.
	NothingHappened bool
	// FreeAliases accepts that an alias made after the backup may be taken again.
	FreeAliases bool
}

// Declare acts on a statement about a copy, which may be serving. It first takes what the original has done meanwhile,
// and looks for a lost journal at `elsewhere`.
func Declare(ctx context.Context, a *app.App, s Statement, elsewhere string) (report Report, err error) {
	ctx = access.AcrossTenants(ctx)
	report.Journal = newReplay(a, "", elsewhere)
	err = inTurn(ctx, a, func() error {
		if err := catchUp(ctx, a, &report); err != nil {
			return err
		}
		// The report shows them, which ends the alarm.
		err := a.Store.QueryRow(ctx, `
			UPDATE installation SET restore_conflicts = '{}' FROM (SELECT restore_conflicts FROM installation) was
			RETURNING was.restore_conflicts`).Scan(&report.Journal.Conflicts)
		if err != nil {
			return err
		}
		return declare(ctx, a, s, &report)
	})
	return report, err
}

func catchUp(ctx context.Context, a *app.App, report *Report) error {
	sources, err := a.Journal.Sources(ctx)
	if err != nil {
		return err
	}
	wasInDoubt := slices.ContainsFunc(sources, inDoubt)
	for i, source := range sources {
		now, err := a.Journal.CatchUp(ctx, source, &report.Journal)
		if err != nil {
			return err
		}
		if inDoubt(source) || !inDoubt(now) { // A journal that was read to its end may be deleted afterwards.
			sources[i] = now
		}
	}
	err = a.Store.InTx(ctx, func(tx *store.Tx) error {
		if report.Journal.Entries > 0 {
			if err := absorb(ctx, a, tx, report, 0); err != nil {
				return err
			}
		}
		if wasInDoubt && !slices.ContainsFunc(sources, inDoubt) {
			if err := holds.ReleaseAll(ctx, tx); err != nil {
				return err
			}
		}
		return journal.SaveSources(ctx, tx, sources)
	})
	if err != nil || report.Journal.Entries == 0 {
		return err
	}
	if err := a.Publisher.Rebuild(ctx, func(int) {}); err != nil {
		return fmt.Errorf("write the projection: %w. Run `waypost projection rebuild` once that is mended", err)
	}
	return nil
}

func inDoubt(source journal.Source) bool { return source.Doubt != "" }

func declare(ctx context.Context, a *app.App, s Statement, report *Report) error {
	sources, err := a.Journal.Sources(ctx)
	if err != nil {
		return err
	}
	flushJournal(ctx, a)
	var remaining []journal.Source
	for _, source := range sources {
		switch {
		case inDoubt(source) && s.NothingHappened:
		case inDoubt(source):
			remaining, report.Doubts = append(remaining, source), append(report.Doubts, source.Doubt)
		case !s.Live:
			remaining = append(remaining, source)
		default:
			if err := a.Journal.TakeOver(ctx, source); err != nil {
				report.Unmarked = append(report.Unmarked, err.Error())
			}
		}
	}
	err = a.Store.InTx(ctx, func(tx *store.Tx) error {
		if s.NothingHappened {
			if err := holds.ReleaseAll(ctx, tx); err != nil {
				return err
			}
		}
		if err := tx.Write(ctx, `UPDATE installation SET aliases_held = false WHERE $1`, s.FreeAliases); err != nil {
			return err
		}
		if err := journal.SaveSources(ctx, tx, remaining); err != nil {
			return err
		}
		wentLive, err := store.Column[int](ctx, tx, `
			UPDATE installation SET live = true WHERE $1 AND NOT live RETURNING 1`, s.Live)
		if err != nil || len(wentLive) == 0 {
			return err
		}
		// Its next backup then goes among the live installation's.
		if err := tx.Write(ctx, `UPDATE journal SET backed_up_at = NULL`); err != nil {
			return err
		}
		return a.Holds.TellPeople(ctx, tx)
	})
	flushJournal(ctx, a)
	return err
}
