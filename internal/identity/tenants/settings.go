package tenants

import (
	"context"

	"waypost/ent"
	"waypost/ent/tenant"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Rename changes the name of the caller's tenant.
func (s *Service) Rename(ctx context.Context, name string) error {
	return s.change(ctx, audit.TenantUpdate, func(update *ent.TenantUpdateOne) (err error) {
		name, err = fault.Name("name", name)
		update.SetName(name)
		return err
	})
}

// SetTimeZone changes where the caller's days are cut.
func (s *Service) SetTimeZone(ctx context.Context, name string) error {
	return s.change(ctx, audit.TimeZoneUpdate, func(update *ent.TenantUpdateOne) (err error) {
		_, known := calendar.Zone(name)
		if known { // Postgres cuts the months of old rollups, so it must know the zone too.
			err = s.Store.QueryRow(ctx, `
				SELECT EXISTS (SELECT FROM pg_timezone_names WHERE name = $1)`, name).Scan(&known)
		}
		if update.SetTimeZone(name); err == nil && !known {
			return fault.At("timeZone", fault.InvalidInput, "Give an IANA time zone, such as Africa/Accra.")
		}
		return err
	})
}

func (s *Service) change(ctx context.Context, action audit.Action, edit func(*ent.TenantUpdateOne) error) error {
	caller, err := access.Require(ctx, access.SettingsWrite)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		before, err := tx.Ent.Tenant.Query().Where(tenant.ID(caller.TenantID)).Modify(store.ForNoKeyUpdate).Only(ctx)
		if err != nil {
			return err
		}
		update := tx.Ent.Tenant.UpdateOne(before)
		if err := edit(update); err != nil {
			return err
		}
		after, err := update.Save(ctx)
		if err != nil {
			return err
		}
		event := audit.Event{Action: action}
		event.Changes.Note("name", before.Name, after.Name)
		event.Changes.Note("time zone", before.TimeZone, after.TimeZone)
		return s.Audit.Record(ctx, tx, event)
	})
}
