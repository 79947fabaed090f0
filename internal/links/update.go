package links

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/access"
	"waypost/internal/audit"
	"waypost/internal/fault"
)

// Patch is one field of an edit: left alone unless Set, and cleared by a nil Value.
type Patch[T any] struct {
	Set   bool
	Value *T
}

// To returns a patch that sets the value.
func To[T any](value T) Patch[T] { return Patch[T]{Set: true, Value: &value} }

// UpdateInput is an edit.
type UpdateInput struct {
	URL            Patch[string]
	Title          Patch[string]
	ExpiresAt      Patch[time.Time]
	RedirectStatus Patch[int]
	Private        Patch[bool]
}

var errBlocked = fault.New(fault.LinkBlocked, "This link is blocked, so it cannot be changed. Its page says how to appeal.")

// Update edits a link. An expiry in the past ends the link now.
func (s *Service) Update(ctx context.Context, id uuid.UUID, in UpdateInput) (Result, error) {
	current, err := s.toChange(ctx, id)
	if err != nil {
		return Result{}, err
	}
	in, err = s.checkUpdate(ctx, current, in)
	if err != nil {
		return Result{}, err
	}
	return s.changeOwn(ctx, id, audit.LinkUpdate, func(row *ent.Link) error {
		if row.BlockReason != nil {
			return errBlocked
		}
		if in.URL.Set {
			row.URL = *in.URL.Value
		}
		if in.Title.Set {
			row.Title = in.Title.Value
		}
		if in.ExpiresAt.Set {
			row.ExpiresAt = in.ExpiresAt.Value
		}
		if in.RedirectStatus.Set {
			row.RedirectStatus = *in.RedirectStatus.Value
		}
		if in.Private.Set {
			row.Private = in.Private.Value != nil && *in.Private.Value
		}
		return nil
	})
}

// toChange reads a link ahead of its change, since screening happens outside the transaction.
func (s *Service) toChange(ctx context.Context, id uuid.UUID) (*ent.Link, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return nil, err
	}
	return s.own(ctx, id)
}

func (s *Service) checkUpdate(ctx context.Context, current *ent.Link, in UpdateInput) (UpdateInput, error) {
	by, err := s.editor(ctx, current)
	if err != nil {
		return in, err
	}
	if in.Private.Value != nil && *in.Private.Value && !current.Private && !by.Trusted {
		return in, errPrivateNeedsTrust
	}
	status, err := checkStatus(in.RedirectStatus.Value)
	if err != nil {
		return in, err
	}
	in.RedirectStatus.Value = &status
	if in.Title.Value, err = checkTitle(in.Title.Value); err != nil {
		return in, err
	}
	if in.ExpiresAt.Value, err = checkExpiry(in.ExpiresAt.Value); err != nil || !in.URL.Set {
		return in, err
	}
	if in.URL.Value == nil {
		return in, fault.At("url", fault.InvalidURL, "A link must have a destination.")
	}
	admitted, err := s.Domains.Admit(ctx, "url", *in.URL.Value, by)
	in.URL.Value = &admitted.Location
	return in, err
}

// Deactivate stops a link until it is activated again.
func (s *Service) Deactivate(ctx context.Context, id uuid.UUID) (Result, error) {
	return s.changeOwn(ctx, id, audit.LinkDeactivate, func(row *ent.Link) error {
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
	return s.changeOwn(ctx, id, audit.LinkActivate, func(row *ent.Link) error {
		if row.BlockReason != nil {
			return errBlocked
		}
		row.Deactivated = false
		return nil
	})
}

// Delete leaves a tombstone. The code stays reserved, and a block stays in force.
func (s *Service) Delete(ctx context.Context, id uuid.UUID) (Result, error) {
	return s.changeOwn(ctx, id, audit.LinkDelete, func(row *ent.Link) error {
		row.DeletedAt = new(s.now())
		return nil
	})
}

func (s *Service) changeOwn(ctx context.Context, id uuid.UUID, action audit.Action, edit func(*ent.Link) error) (Result, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return Result{}, err
	}
	return s.change(ctx, id, action, func(row *ent.Link) error {
		if row.DeletedAt != nil {
			return ErrNotFound
		}
		return edit(row)
	})
}
