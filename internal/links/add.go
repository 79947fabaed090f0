package links

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/billing/wallet"
	"waypost/internal/links/folders"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// admission is how a new link got past screening.
type admission struct{ trusted, doubtful bool }

// newLink has been checked, and is ready to be stored.
type newLink struct {
	*ent.Link
	admission
	// variant is the reservation's, where the caller has worked it out.
	variant *string
	// bill is nil unless the caller wants to know what it pays. Links that are added together have the same.
	bill *wallet.Bill
}

// add is the one way in for a customer's links: it reserves, writes, indexes, announces, publishes and charges, all
// or nothing. An import has made `earlier` links before these. The wallet comes last, after `also`, and goes out with
// the commit, so that it is never locked across the network.
func (s *Service) add(ctx context.Context, fresh []newLink, earlier int, first, also func(*store.Tx) error) error {
	var (
		rows      []*ent.Link
		ids       []uuid.UUID
		tracked   []screening.Tracked
		untrusted int
		inFolders = map[uuid.UUID]bool{}
	)
	for _, one := range fresh {
		rows, ids = append(rows, one.Link), append(ids, one.ID)
		if one.FolderID != nil {
			inFolders[*one.FolderID] = true
		}
		if isTest(one.Link) { // Nobody is sent to its destinations.
			continue
		}
		for _, location := range destinationsOf(one.Link) {
			tracked = append(tracked, screening.Tracked{Link: one.ID, Location: location, Urgent: one.doubtful})
		}
		if !one.trusted {
			untrusted++
		}
	}
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := first(tx); err != nil {
			return err
		}
		if err := limitSandbox(ctx, tx, rows); err != nil {
			return err
		}
		for folder := range inFolders {
			folders.Keep(ctx, tx, &folder)
		}
		reserve(ctx, tx, fresh...)
		if err := insert(ctx, tx, rows...); err != nil {
			return err
		}
		s.Screener.TrackNew(ctx, tx, earlier, tracked)
		if err := s.announceCreation(ctx, tx, rows...); err != nil {
			return err
		}
		if err := also(tx); err != nil {
			return err
		}
		if err := tx.Enqueue(ctx, changeToAll(rows)); err != nil {
			return err
		}
		if slices.ContainsFunc(fresh, func(one newLink) bool { return one.doubtful }) {
			if err := tx.Enqueue(ctx, screening.UrgentJob{}); err != nil {
				return err
			}
		}
		if untrusted > 0 {
			s.Trust.CountLinks(ctx, tx, rows[0].TenantID, untrusted)
		}
		return s.Wallets.Charge(ctx, tx, rows[0].TenantID, s.now(), fresh[0].bill, ids...)
	})
	return s.Trust.Explain(s.Wallets.Explain(ctx, err))
}

func changeToAll(rows []*ent.Link) publisher.Change {
	change := changeTo(rows[0])
	for _, row := range rows[1:] {
		change.More = append(change.More, row.ID)
	}
	return change
}
