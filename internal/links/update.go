package links

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links/folders"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

var errBlocked = fault.New(fault.LinkBlocked,
	"This link is blocked, so it cannot be changed. Its page says how to appeal.")

// undeleteWithin is how long a deleted link can be brought back.
const undeleteWithin = 30 * 24 * time.Hour

// Update edits a link. An expiry in the past ends the link now.
func (s *Service) Update(ctx context.Context, id uuid.UUID, in UpdateInput) (Result, error) {
	current, err := s.toChange(ctx, id)
	if err != nil {
		return Result{}, err
	}
	if kindOf(in.URL) == Unassigned && in.URL != current.URL {
		return Result{}, errNoDestination
	}
	return s.edit(ctx, current, audit.LinkUpdate, in)
}

func (s *Service) edit(ctx context.Context, current *ent.Link, action audit.Action, in UpdateInput) (Result, error) {
	edit, err := s.prepare(ctx, current, in)
	folder, folderErr := folders.Named(ctx, s.Store, in.FolderID)
	var totals map[uuid.UUID]clicks.Counts
	if err = cmp.Or(err, folderErr); err == nil && in.ClickCap != nil {
		totals, err = s.Clicks.Totals(ctx, []uuid.UUID{current.ID})
	}
	if err != nil {
		return Result{}, err
	}
	return s.changeOwn(ctx, current.ID, action, func(tx *store.Tx, row *ent.Link) error {
		if row.BlockReason != nil {
			return errBlocked
		}
		before := *row
		if err := edit.apply(row); err != nil {
			return err
		}
		if folder != nil || slices.Contains(in.Sent, "folderId") {
			row.FolderID = folder
		}
		if edit.changes("clickCap") {
			row.CapReached = reaches(totals[row.ID].Clicks, row.ClickCap)
		}
		if in.ExpectedRevision == nil {
			return nil
		}
		return refuseOverwrite(ctx, tx, *in.ExpectedRevision, &before, row)
	})
}

// prepare checks an edit, and screens what it adds.
func (s *Service) prepare(ctx context.Context, current *ent.Link, in UpdateInput) (*edit, error) {
	by, err := s.editor(ctx, current)
	if err != nil {
		return nil, err
	}
	edit, err := tidy(in.Settings, in.changed())
	if err != nil {
		return nil, err
	}
	return edit, s.admit(ctx, current, edit, by)
}

// toChange reads a link ahead of its change, since screening happens outside the transaction.
func (s *Service) toChange(ctx context.Context, id uuid.UUID) (*ent.Link, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return nil, err
	}
	return s.own(ctx, id)
}

// Deactivate stops a link until it is activated again.
func (s *Service) Deactivate(ctx context.Context, id uuid.UUID) (Result, error) {
	return s.changeOwn(ctx, id, audit.LinkDeactivate, func(_ *store.Tx, row *ent.Link) error {
		row.Deactivated = true
		return nil
	})
}

// Activate undoes Deactivate. The destination may have been listed meanwhile, so it is screened again.
func (s *Service) Activate(ctx context.Context, id uuid.UUID) (Result, error) {
	current, err := s.toChange(ctx, id)
	if err != nil {
		return Result{}, err
	}
	if current.Deactivated {
		if err := s.readmit(ctx, current); err != nil {
			return Result{}, err
		}
	}
	return s.changeOwn(ctx, id, audit.LinkActivate, func(_ *store.Tx, row *ent.Link) error {
		if row.BlockReason != nil {
			return errBlocked
		}
		row.Deactivated = false
		return nil
	})
}

// Delete leaves a tombstone. The code stays reserved, and a block stays in force.
func (s *Service) Delete(ctx context.Context, id uuid.UUID) (Result, error) {
	return s.changeOwn(ctx, id, audit.LinkDelete, func(_ *store.Tx, row *ent.Link) error {
		row.DeletedAt = new(s.now())
		return nil
	})
}

// Undelete brings a link back as it was, once its destinations have been screened again.
func (s *Service) Undelete(ctx context.Context, id uuid.UUID) (Result, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return Result{}, err
	}
	current, err := s.Store.Ent.Link.Query().
		Where(link.ID(id), link.Or(link.DeletedAtIsNil(), s.recoverable())).Only(ctx)
	if ent.IsNotFound(err) {
		return Result{}, fault.At("id", fault.NotFound, "No such link was deleted in the last 30 days.")
	} else if err == nil && current.DeletedAt != nil {
		err = s.readmit(ctx, current)
	}
	if err != nil {
		return Result{}, err
	}
	return s.change(ctx, id, audit.LinkUndelete, func(_ *store.Tx, row *ent.Link) error {
		row.DeletedAt = nil
		return nil
	})
}

// recoverable leaves out erased links in words that let Postgres use links_deleted_not_erased.
func (s *Service) recoverable() predicate.Link {
	return link.And(link.DeletedAtGT(s.Now().Add(-undeleteWithin)), link.URLNEQ(""))
}

func (s *Service) changeOwn(
	ctx context.Context, id uuid.UUID, action audit.Action, edit func(*store.Tx, *ent.Link) error,
) (Result, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return Result{}, err
	}
	return s.change(ctx, id, action, func(tx *store.Tx, row *ent.Link) error {
		if row.DeletedAt != nil {
			return ErrNotFound
		}
		return edit(tx, row)
	})
}
