package tenants

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/tenant"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

const maxNoteChars = 1000

// SetSuspended stops all of a tenant's links and keys, or lifts that. It does the same to the whole of its
// organisation. The caller checks the right to do so, and delivers the change once it has committed.
func (s *Service) SetSuspended(
	ctx context.Context, tx *store.Tx, id uuid.UUID, suspended bool, note string,
) (change publisher.Change, err error) {
	// Two at once in one organisation would else deadlock.
	tx.Queue(access.AcrossTenants(ctx), `SELECT FROM tenants WHERE id = (SELECT payer_of($1)) FOR NO KEY UPDATE`, id)
	change, err = s.suspendOne(ctx, tx, id, suspended, note)
	// A workspace can join until the organisation's row is held, so the list is read until it has nothing new.
	for rest := []uuid.UUID{id}; len(rest) > 0 && err == nil; {
		rest, err = store.Column[uuid.UUID](access.AcrossTenants(ctx), tx, `
			SELECT id FROM tenants WHERE (SELECT payer_of($1)) IN (id, organisation_id) AND deleted_at IS NULL
				AND id <> ALL($2) ORDER BY NOT is_organisation, id`, id, append([]uuid.UUID{id}, change.More...))
		for i := 0; i < len(rest) && err == nil; i++ {
			_, err = s.suspendOne(ctx, tx, rest[i], suspended, note)
		}
		change.More = append(change.More, rest...)
	}
	return change, err
}

func (s *Service) suspendOne(
	ctx context.Context, tx *store.Tx, id uuid.UUID, suspended bool, note string,
) (publisher.Change, error) {
	action := audit.TenantReinstate
	change, err := project(ctx, tx, id, func(update *ent.TenantUpdateOne) {
		if update.SetSuspendNote(note); suspended {
			action = audit.TenantSuspend
			update.SetSuspendedAt(s.Now())
		} else {
			update.ClearSuspendedAt()
		}
	})
	if err != nil {
		return change, err
	}
	return change, s.Audit.Record(ctx, tx, audit.Event{Action: action, Over: id})
}

// project makes a change that visitors may see, and queues it.
func project(
	ctx context.Context, tx *store.Tx, id uuid.UUID, edit func(*ent.TenantUpdateOne),
) (publisher.Change, error) {
	ctx = access.InTenant(ctx, id)
	change := publisher.Change{Subject: publisher.Tenant, ID: id}
	// A full lock would wait for every creation that refers to the tenant.
	before, err := tx.Ent.Tenant.Query().Where(tenant.ID(id), tenant.IDNEQ(access.PlatformTenant)).
		Modify(store.ForNoKeyUpdate).Only(ctx)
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
