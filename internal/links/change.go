package links

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/audit"
	"waypost/internal/publisher"
	"waypost/internal/store"
	"waypost/internal/wallet"
)

// change is the one path of every change to a link: lock, edit, classify, save, queue, deliver.
func (s *Service) change(ctx context.Context, id uuid.UUID, action audit.Action, edit func(*ent.Link) error) (Result, error) {
	var after ent.Link
	var change publisher.Change
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		before, err := tx.Ent.Link.Query().Where(link.ID(id)).Modify(store.ForNoKeyUpdate).Only(ctx)
		if ent.IsNotFound(err) {
			return ErrNotFound
		} else if err != nil {
			return err
		}
		after = *before
		if err := edit(&after); err != nil {
			return err
		}
		impact := publisher.Classify(before, &after)
		after.EverStopped, after.UpdatedAt = after.EverStopped || impact == publisher.Stop, s.now()
		if impact != publisher.Unseen {
			after.Version++
		}
		change = changeTo(&after)
		change.Stop = impact == publisher.Stop
		if impact != publisher.Unseen {
			if err := tx.Enqueue(ctx, change); err != nil {
				return err
			}
		}
		if err := save(ctx, tx, &after); err != nil {
			return err
		}
		if err := s.Audit.Record(ctx, tx, eventOf(action, before, &after)); err != nil || action != audit.LinkDelete {
			return err
		}
		return wallet.ReleaseLink(ctx, tx, after.TenantID)
	})
	if err != nil {
		return Result{}, err
	}
	return s.deliver(ctx, &after, change)
}

func save(ctx context.Context, tx *store.Tx, row *ent.Link) error {
	update := tx.Ent.Link.Update().Where(link.ID(row.ID)).
		SetURL(row.URL).SetURLDigest(digest(row.URL)).SetRedirectStatus(row.RedirectStatus).SetDeactivated(row.Deactivated).
		SetModerationNote(row.ModerationNote).SetEverStopped(row.EverStopped).SetVersion(row.Version).SetUpdatedAt(row.UpdatedAt)
	setOrClear(row.Title, update.SetTitle, update.ClearTitle)
	setOrClear(row.ExpiresAt, update.SetExpiresAt, update.ClearExpiresAt)
	setOrClear(row.BlockReason, update.SetBlockReason, update.ClearBlockReason)
	setOrClear(row.DeletedAt, update.SetDeletedAt, update.ClearDeletedAt)
	return update.Exec(ctx)
}

func setOrClear[T any](value *T, set func(T) *ent.LinkUpdate, unset func() *ent.LinkUpdate) {
	if value == nil {
		unset()
	} else {
		set(*value)
	}
}

func eventOf(action audit.Action, before, after *ent.Link) audit.Event {
	event := audit.Event{Action: action, Subject: after.ID}
	if action == audit.LinkBlock || action == audit.LinkReinstate {
		event.Over = after.TenantID
	}
	var changed []string
	for name, same := range map[string]bool{
		"destination":     before.URL == after.URL,
		"title":           reflect.DeepEqual(before.Title, after.Title),
		"expiry":          sameInstant(before.ExpiresAt, after.ExpiresAt),
		"redirect status": before.RedirectStatus == after.RedirectStatus,
	} {
		if !same {
			changed = append(changed, name)
		}
	}
	slices.Sort(changed)
	event.Detail = strings.Join(changed, ", ")
	return event
}

func sameInstant(a, b *time.Time) bool { return a == b || (a != nil && b != nil && a.Equal(*b)) }
