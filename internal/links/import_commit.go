package links

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

// ErrRaced means that a code was taken, or the price changed, since the candidates were assessed.
// Nothing was written.
var ErrRaced = errors.New("a code was taken meanwhile")

// Affordable returns the leading candidates that the wallet, the quota and the day's limit have room
// for. If that is none, it says why.
func (s *Service) Affordable(ctx context.Context, candidates []*Candidate, paid wallet.Room) ([]*Candidate, error) {
	standing, err := s.Trust.Current(ctx)
	if err != nil {
		return nil, err
	}
	var made, untrusted int64
	for i, c := range candidates {
		if c.Verdict != Fresh {
			continue
		}
		var refusal error
		if made++; made > paid.Links {
			refusal = paid.Refusal
		} else if !c.trusted {
			untrusted++
			if room, over := s.Trust.Room(standing, c.On.Shared); untrusted > room {
				refusal = over
			}
		}
		if refusal != nil && i == 0 {
			return nil, refusal
		} else if refusal != nil {
			return candidates[:i], nil
		}
	}
	return candidates, nil
}

// CommitImported stores the Fresh candidates and charges for them, in one transaction with the import's progress.
// The import has made so many links before them. DeliverImported comes next.
func (s *Service) CommitImported(
	ctx context.Context, candidates []*Candidate, earlier int, bill *wallet.Bill, progress func(*store.Tx) error,
) error {
	var (
		fresh  []newLink
		ids    []uuid.UUID
		totals []int64
	)
	for _, c := range without(candidates, Invalid, Conflict, Present, Changed) {
		fresh = append(fresh, newLink{c.Link, admission{c.trusted, c.doubtful}, &c.variant, bill})
		ids, totals = append(ids, c.Link.ID), append(totals, *cmp.Or(c.Source.Clicks, new(int64)))
	}
	if len(fresh) == 0 {
		return s.Store.InTx(ctx, progress)
	}
	err := s.add(ctx, fresh, earlier, progress, func(tx *store.Tx) error {
		clicks.AddImported(ctx, tx, ids, totals)
		return nil
	})
	if store.Violates(err, codeIsTaken) || store.Violates(err, externalIDIsTaken) || store.Deadlocked(err) ||
		errors.Is(err, wallet.ErrRepriced) {
		return ErrRaced
	}
	return err
}

// DeliverImported publishes what was committed. It also catches a list entry that arrived, and was swept, since the
// assessment.
func (s *Service) DeliverImported(ctx context.Context, candidates []*Candidate) error {
	stored := without(candidates, Invalid, Conflict, Present, Changed)
	if len(stored) == 0 {
		return nil
	}
	rows := make([]*ent.Link, len(stored))
	for i, c := range stored {
		rows[i] = c.Link
	}
	s.Publisher.Deliver(ctx, changeToAll(rows))
	suspect, err := s.Screener.Suspects(ctx, destinationsOfAll(stored))
	for _, c := range stored {
		locations := destinationsOf(c.Link)
		if err == nil && !c.suspected && slices.ContainsFunc(locations, func(location string) bool {
			return suspect[location]
		}) {
			err = s.Store.InTx(ctx, func(tx *store.Tx) error {
				return s.Screener.Retrack(ctx, tx, c.Link.ID, locations, true)
			})
		}
	}
	return err
}
