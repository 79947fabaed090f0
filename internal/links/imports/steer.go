package imports

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

var unfinished = []State{Reading, NeedsInput, Ready, Running, Paused}

// Configure replaces the options of an import that has not started, and makes its preview again.
func (s *Service) Configure(ctx context.Context, id uuid.UUID, options Options) (Import, error) {
	if err := s.check(ctx, options); err != nil {
		return Import{}, err
	}
	return s.steer(ctx, id, "changed", []State{Reading, NeedsInput, Ready}, func(tx *store.Tx, _ Import) error {
		err := tx.Write(ctx, `
			UPDATE imports SET state = $2, options = $3, preview = NULL, row_count = 0
			WHERE id = $1`, id, Reading, options)
		if err != nil {
			return err
		}
		return tx.Enqueue(ctx, Job{ID: id})
	})
}

// Start runs an import, or goes on with one that has paused. A nil updateChanged keeps the earlier choice.
// maxCost is what the caller was shown for the remaining links.
func (s *Service) Start(ctx context.Context, id uuid.UUID, updateChanged *bool, maxCost *int64) (Import, error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err == nil {
		_, err = s.Trust.BeginBulk(ctx)
	}
	if err != nil {
		return Import{}, err
	}
	return s.steer(ctx, id, "started", []State{Ready, Paused}, func(tx *store.Tx, found Import) error {
		if err := s.Wallets.KeepTo(ctx, maxCost, found.Preview.Cost-found.Spent()); err != nil {
			return err
		}
		found.Options.UpdateChanged = *cmp.Or(updateChanged, &found.Options.UpdateChanged)
		err := tx.Write(ctx, `UPDATE imports SET state = $2, options = $3, user_id = $4, key_id = $5 WHERE id = $1`,
			id, Running, found.Options, caller.UserID, caller.KeyID)
		detail := fmt.Sprintf("%d rows", found.Rows-found.Progress.Rows())
		if err != nil {
			return err
		}
		if err := s.Audit.Record(ctx,
			tx, audit.Event{Action: audit.LinkImport, Subject: id, Detail: detail}); err != nil {
			return err
		}
		return tx.Enqueue(ctx, Job{ID: id})
	})
}

// Cancel ends an import. No link is made once it has returned.
func (s *Service) Cancel(ctx context.Context, id uuid.UUID) (Import, error) {
	return s.steer(ctx, id, "cancelled", append([]State{Cancelled}, unfinished...), func(tx *store.Tx, _ Import) error {
		return tx.Write(ctx, `UPDATE imports SET state = $2, account = NULL WHERE id = $1`, id, Cancelled)
	})
}

// steer takes an import from whichever worker has it, and changes it.
func (s *Service) steer(
	ctx context.Context, id uuid.UUID, verb string, from []State, change func(*store.Tx, Import) error,
) (Import, error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
		return Import{}, err
	}
	found, err := s.get(ctx, caller.TenantID, id)
	if err != nil {
		return found, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		taken, err := store.Rows[Import](ctx, tx, `
			UPDATE imports SET worker = NULL, message = '', touched_at = $3 WHERE id = $1 AND state = ANY($2)
			RETURNING `+columns, id, from, s.Now())
		if err == nil && len(taken) == 0 {
			return fault.At("id", fault.InvalidInput, "An import cannot be %s while it is %s.", verb, found.State)
		} else if err != nil {
			return err
		}
		return change(tx, taken[0])
	})
	if err != nil {
		return Import{}, err
	}
	return s.get(ctx, caller.TenantID, id)
}
