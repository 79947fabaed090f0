package tenants

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/tenant"
	"waypost/internal/access"
	"waypost/internal/fault"
	"waypost/internal/publisher"
	"waypost/internal/store"
)

const maxNoteChars = 1000

// Suspend stops all of a tenant's links, and its right to change anything. It returns how soon visitors see that.
func (s *Service) Suspend(ctx context.Context, id uuid.UUID, note string) (time.Duration, error) {
	return s.moderate(ctx, id, note, func(update *ent.TenantUpdateOne) { update.SetSuspendedAt(s.Now()) })
}

// Reinstate lifts a suspension.
func (s *Service) Reinstate(ctx context.Context, id uuid.UUID, note string) (time.Duration, error) {
	return s.moderate(ctx, id, note, func(update *ent.TenantUpdateOne) { update.ClearSuspendedAt() })
}

func (s *Service) moderate(ctx context.Context, id uuid.UUID, note string, edit func(*ent.TenantUpdateOne)) (time.Duration, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return 0, err
	}
	if err := fault.CheckText("note", note, maxNoteChars); err != nil {
		return 0, err
	}
	change := publisher.Change{Subject: publisher.Tenant, ID: id}
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		// A full lock would wait for every creation that refers to the tenant.
		before, err := tx.Ent.Tenant.Query().Where(tenant.ID(id), tenant.IDNEQ(access.PlatformTenant)).Modify(store.ForNoKeyUpdate).Only(ctx)
		if ent.IsNotFound(err) {
			return fault.At("tenantId", fault.NotFound, "There is no such tenant.")
		} else if err != nil {
			return err
		}
		update := tx.Ent.Tenant.UpdateOne(before).SetSuspendNote(note).AddVersion(1)
		edit(update)
		after, err := update.Save(ctx)
		if err != nil {
			return err
		}
		change.Stop = publisher.Classify(before, after) == publisher.Stop || after.SuspendedAt != nil
		return tx.Enqueue(ctx, change)
	})
	if err != nil {
		return 0, err
	}
	return s.Publisher.Deliver(ctx, change), nil
}
