package links

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/audit"
	"waypost/internal/codes"
	"waypost/internal/publisher"
	"waypost/internal/screening"
	"waypost/internal/store"
	"waypost/internal/wallet"
)

// change is the one path of every change that a link's owner makes: lock, edit, classify, save, queue, deliver.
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
		if err := cmp.Or(save(ctx, tx, &after), keepVersion(ctx, tx, before, &after), s.retrack(ctx, tx, before, &after)); err != nil {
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

// retrack has whatever a link newly leads to screened again at once, redirects and all.
func (s *Service) retrack(ctx context.Context, tx *store.Tx, before, after *ent.Link) error {
	switch {
	case codes.IsProbe(after.Code):
		return nil
	case after.DeletedAt != nil:
		return screening.Untrack(ctx, tx, after.ID)
	case !slices.Equal(destinationsOf(before), destinationsOf(after)), stateOf(before, s.Now()) != Active && stateOf(after, s.Now()) == Active:
		return s.Screener.Retrack(ctx, tx, after.ID, destinationsOf(after), true)
	}
	return nil
}

func save(ctx context.Context, tx *store.Tx, row *ent.Link) error {
	update := tx.Ent.Link.Update().Where(link.ID(row.ID)).
		SetURL(row.URL).SetURLDigest(digest(row.URL)).SetRedirectStatus(row.RedirectStatus).SetDeactivated(row.Deactivated).
		SetPrivate(row.Private).SetEverStopped(row.EverStopped).SetVersion(row.Version).SetUpdatedAt(row.UpdatedAt)
	setOrClear(row.Title, update.SetTitle, update.ClearTitle)
	setOrClear(row.ExpiresAt, update.SetExpiresAt, update.ClearExpiresAt)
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
	var changed []string
	for name, same := range map[string]bool{
		"destination":     before.URL == after.URL,
		"privacy":         before.Private == after.Private,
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
