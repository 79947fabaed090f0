package links

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/billing/wallet"
	"waypost/internal/edge/codes"
	"waypost/internal/links/folders"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// change is the one path of every change that a link's owner makes: lock, edit, classify, save, queue, deliver.
func (s *Service) change(
	ctx context.Context, id uuid.UUID, action audit.Action, edit func(*store.Tx, *ent.Link) error,
) (Result, error) {
	var after *ent.Link
	var change publisher.Change
	err := s.Store.InTx(ctx, func(tx *store.Tx) (err error) {
		after, change, err = s.changeIn(ctx, tx, id, action, edit)
		return err
	})
	if err != nil {
		return Result{}, explainExternalID(err)
	}
	return s.deliver(ctx, after, change)
}

func (s *Service) changeIn(
	ctx context.Context, tx *store.Tx, id uuid.UUID, action audit.Action, edit func(*store.Tx, *ent.Link) error,
) (after *ent.Link, change publisher.Change, err error) {
	before, err := tx.Ent.Link.Query().Where(link.ID(id)).Modify(store.ForNoKeyUpdate).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, change, ErrNotFound
	} else if err != nil {
		return nil, change, err
	}
	after = new(*before)
	if err := edit(tx, after); err != nil {
		return nil, change, err
	}
	changes := changesBetween(snapshotOf(before), snapshotOf(after))
	if len(changes) > 0 {
		after.Revision++
	}
	if *cmp.Or(before.FolderID, &uuid.Nil) != *cmp.Or(after.FolderID,
		&uuid.Nil) { // Its name may be hidden from a reader.
		changes = append(changes, audit.Change{Field: "folder", To: when(after.FolderID != nil, "another")})
	}
	impact := publisher.Classify(before, after)
	after.EverStopped, after.UpdatedAt = after.EverStopped || impact == publisher.Stop, s.now()
	if impact != publisher.Unseen {
		after.Version++
	}
	change = changeTo(after)
	if change.Stop = impact == publisher.Stop; impact != publisher.Unseen {
		err = tx.Enqueue(ctx, change)
	}
	if err == nil {
		err = s.saveChange(ctx, tx, before, after, eventOf(action, after, changes))
	}
	return after, change, err
}

// saveChange writes the link, and all that follows from its change.
func (s *Service) saveChange(ctx context.Context, tx *store.Tx, before, after *ent.Link, event audit.Event) error {
	if err := s.settleExpiry(ctx, tx, before, after.UpdatedAt); err != nil {
		return err
	}
	if err := save(ctx, tx, after); err != nil {
		return err
	}
	if after.DeletedAt == nil {
		folders.Keep(ctx, tx, after.FolderID)
	}
	if err := keepVersion(ctx, tx, before, after); err != nil {
		return err
	}
	if err := s.retrack(ctx, tx, before, after); err != nil {
		return err
	}
	if err := s.announceChange(ctx, tx, before, after); err != nil {
		return err
	}
	switch err := s.Audit.Record(ctx, tx, event); {
	case err != nil || (before.DeletedAt == nil) == (after.DeletedAt == nil):
		return err
	case after.DeletedAt != nil:
		// Whoever had the address of its shared figures must not get them again if the link is brought back.
		tx.Queue(ctx, `DELETE FROM stats_shares WHERE subject_id = $1 OR selection ->> 'link' = $1::uuid::text`,
			after.ID)
		return wallet.ReleaseLink(ctx, tx, after.TenantID)
	default:
		return wallet.ReclaimLink(ctx, tx, after.TenantID)
	}
}

// retrack has whatever a link newly leads to screened again at once, redirects and all.
func (s *Service) retrack(ctx context.Context, tx *store.Tx, before, after *ent.Link) error {
	switch {
	case codes.IsProbe(after.Code), isTest(after):
		return nil
	case after.DeletedAt != nil:
		return screening.Untrack(ctx, tx, after.ID)
	case before.DeletedAt != nil, !slices.Equal(destinationsOf(before), destinationsOf(after)),
		stateOf(before, s.Now()) != Active && stateOf(after, s.Now()) == Active:
		return s.Screener.Retrack(ctx, tx, after.ID, destinationsOf(after), true)
	}
	return nil
}

func eventOf(action audit.Action, row *ent.Link, changes audit.Changes) audit.Event {
	event := audit.Event{Action: action, Subject: row.ID, Changes: changes}
	if action == audit.LinkReachCap || action == audit.LinkReroute {
		event.Over = row.TenantID
	}
	var changed []string
	for _, change := range changes {
		changed = append(changed, change.Field)
	}
	slices.Sort(changed)
	event.Detail = strings.Join(changed, ", ")
	return event
}
