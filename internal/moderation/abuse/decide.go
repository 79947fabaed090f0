package abuse

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// claimLifetime frees the case of an analyst who has walked away.
const claimLifetime = 30 * time.Minute

// Action is what an analyst can do about a case. The values are stored.
type Action string

// Every action.
const (
	Block     Action = "block"
	Dismiss   Action = "dismiss"
	Reinstate Action = "reinstate"
	Suspend   Action = "suspend"
	Trust     Action = "trust"
)

// Actions returns what can be done about the case now.
func (c Case) Actions() (actions []Action) {
	for _, choice := range []struct {
		Action
		possible bool
	}{
		{Block, c.LinkID.Valid || c.HeldEntry != nil},
		{Dismiss, true},
		{Reinstate, c.Blocked || c.Suspended},
		{Suspend, c.TenantID.Valid && !c.Suspended},
		{Trust, c.TenantID.Valid && !c.TenantDeleted && !c.Suspended && !c.Blocked},
	} {
		if choice.possible && c.ClosedAt == nil {
			actions = append(actions, choice.Action)
		}
	}
	return actions
}

// Claim keeps other analysts from deciding the case.
func (s *Service) Claim(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return err
	}
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error { return s.claim(ctx, tx, id) })
}

// claim holds the case's lock until the transaction ends, so that of two decisions exactly one is made.
func (s *Service) claim(ctx context.Context, tx *store.Tx, id uuid.UUID) error {
	var closed, taken bool
	var holder *string
	err := tx.QueryRow(ctx, `
		SELECT closed_at IS NOT NULL, coalesce(claimed_at > $2 AND claimed_by IS DISTINCT FROM $3, false),
			`+access.NameSQL("claimed_by")+`
		FROM cases WHERE id = $1 FOR UPDATE OF cases`, id, s.Now().Add(-claimLifetime), access.Actor(ctx)).
		Scan(&closed, &taken, &holder)
	switch {
	case store.NoRows(err):
		return errNoCase
	case err != nil:
		return err
	case closed:
		return fault.At("id", fault.CaseTaken, "This case has already been decided.")
	case taken:
		return fault.At("id", fault.CaseTaken, "%s has claimed this case.", *cmp.Or(holder, new("Another analyst")))
	}
	return tx.Write(ctx, `
		UPDATE cases SET claimed_by = $2, claimed_at = $3 WHERE id = $1`, id, access.Actor(ctx), s.Now())
}

// Release gives up the caller's claim.
func (s *Service) Release(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return err
	}
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := s.claim(ctx, tx, id); err != nil {
			return err
		}
		return tx.Write(ctx, `UPDATE cases SET claimed_by = NULL, claimed_at = NULL WHERE id = $1`, id)
	})
}

// Decision is an analyst's. Reason is for Block, and may be empty if the link is blocked already.
type Decision struct {
	Action       Action
	Reason, Note string
}

// Decide acts and closes the case.
func (s *Service) Decide(ctx context.Context, id uuid.UUID, d Decision) (Ruled, error) {
	if err := mayRule(ctx, d.Note); err != nil {
		return Ruled{}, err
	}
	ctx = access.AcrossTenants(ctx)
	c, err := s.Case(ctx, id)
	if err != nil {
		return Ruled{}, err
	}
	return s.ruled(ctx, c.SubjectID, func(tx *store.Tx) (change publisher.Change, err error) {
		if err := lockLinks(ctx, tx, c.SubjectID); err != nil {
			return change, err
		}
		if err := s.claim(ctx, tx, id); err != nil {
			return change, err
		}
		if !slices.Contains(c.Actions(), d.Action) {
			return change, fault.At("action", fault.InvalidInput, "This case cannot be closed with “%s”.", d.Action)
		}
		if change, err = s.act(ctx, tx, c, d); err != nil {
			return change, err
		}
		if err := overrule(ctx, tx, c.SubjectID, d.Action); err != nil {
			return change, err
		}
		answers := slices.DeleteFunc(slices.Clone(everySource), func(source Source) bool {
			return source == Request && d.Action == Reinstate // Whether to trust it is another question.
		})
		return change, s.close(ctx, tx, []uuid.UUID{c.SubjectID}, closing{d.Action, d.Note, answers})
	})
}

func (s *Service) act(ctx context.Context, tx *store.Tx, c Case, d Decision) (none publisher.Change, err error) {
	switch {
	case c.HeldEntry != nil && d.Action == Block:
		return none, screening.SetReview(ctx, tx, c.SubjectID, screening.Confirmed)
	case c.HeldEntry != nil:
		return none, screening.SetReview(ctx, tx, c.SubjectID, screening.Dismissed)
	case d.Action == Block:
		reason := cmp.Or(d.Reason, *cmp.Or(c.Link.BlockReason, new("")))
		if reason == "" {
			return none, fault.At("reason", fault.InvalidInput, "Choose the reason that visitors will be told.")
		}
		return s.rule(ctx, tx, []uuid.UUID{c.SubjectID}, ruling{Block: links.Block{Reason: reason}, note: d.Note})
	case d.Action == Reinstate && c.Blocked:
		return s.rule(ctx, tx, []uuid.UUID{c.SubjectID}, ruling{note: d.Note})
	case d.Action == Reinstate || d.Action == Suspend:
		return s.suspend(ctx, tx, c.TenantID.UUID, d.Action == Suspend, d.Note)
	case d.Action == Trust:
		return none, s.setTrust(ctx, tx, c.TenantID.UUID, new(true), d.Note)
	case c.Blocked && c.Link.BlockCredit != nil:
		// The block stands, and is now the analyst's own rather than the feed's.
		return s.rule(ctx, tx, []uuid.UUID{c.SubjectID}, ruling{
			Block: links.Block{Reason: *c.Link.BlockReason}, note: d.Note,
		})
	}
	return none, nil
}
