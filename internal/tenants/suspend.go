package tenants

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/tenant"
	"waypost/internal/access"
	"waypost/internal/audit"
	"waypost/internal/fault"
	"waypost/internal/publisher"
	"waypost/internal/store"
)

const maxNoteChars = 1000

// Suspend stops all of a tenant's links, and its right to change anything. It returns how soon visitors see that.
func (s *Service) Suspend(ctx context.Context, id uuid.UUID, note string) (time.Duration, error) {
	return s.moderate(ctx, id, note, audit.TenantSuspend, func(update *ent.TenantUpdateOne) { update.SetSuspendedAt(s.Now()) })
}

// Reinstate lifts a suspension.
func (s *Service) Reinstate(ctx context.Context, id uuid.UUID, note string) (time.Duration, error) {
	return s.moderate(ctx, id, note, audit.TenantReinstate, func(update *ent.TenantUpdateOne) { update.ClearSuspendedAt() })
}

func (s *Service) moderate(ctx context.Context, id uuid.UUID, note string, action audit.Action, edit func(*ent.TenantUpdateOne)) (time.Duration, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return 0, err
	}
	if err := fault.CheckText("note", note, maxNoteChars); err != nil {
		return 0, err
	}
	var change publisher.Change
	err := s.Store.InTx(ctx, func(tx *store.Tx) (err error) {
		if change, err = project(ctx, tx, id, func(update *ent.TenantUpdateOne) { edit(update.SetSuspendNote(note)) }); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: action, Over: id})
	})
	if err != nil {
		return 0, err
	}
	return s.Publisher.Deliver(ctx, change), nil
}

// project makes a change that visitors may see, and queues it.
func project(ctx context.Context, tx *store.Tx, id uuid.UUID, edit func(*ent.TenantUpdateOne)) (publisher.Change, error) {
	change := publisher.Change{Subject: publisher.Tenant, ID: id}
	// A full lock would wait for every creation that refers to the tenant.
	before, err := tx.Ent.Tenant.Query().Where(tenant.ID(id), tenant.IDNEQ(access.PlatformTenant)).Modify(store.ForNoKeyUpdate).Only(ctx)
	if ent.IsNotFound(err) {
		return change, fault.At("tenantId", fault.NotFound, "There is no such tenant.")
	} else if err != nil {
		return change, err
	}
	update := tx.Ent.Tenant.UpdateOne(before).AddVersion(1)
	edit(update)
	after, err := update.Save(ctx)
	if err != nil {
		return change, err
	}
	// A repeated suspension must not overtake the first on the slower channel.
	change.Stop = publisher.Classify(before, after) == publisher.Stop || after.SuspendedAt != nil
	return change, tx.Enqueue(ctx, change)
}
