package trust

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent/tenant"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Rule stores a ruling. The empty one lets the tenant's record decide.
func Rule(ctx context.Context, tx *store.Tx, tenant uuid.UUID, ruling Basis) error {
	return tx.Write(access.AcrossTenants(ctx), `
		INSERT INTO standings (tenant_id, ruling) VALUES (payer_of($1), nullif($2, '')) ON CONFLICT (tenant_id)
		DO UPDATE SET ruling = excluded.ruling`, tenant, ruling)
}

// NoteFunds records real money that came to a tenant, or went back if the amount is negative.
func NoteFunds(ctx context.Context, tx *store.Tx, tenant uuid.UUID, amount int64) error {
	return tx.Write(ctx, `
		INSERT INTO standings AS s (tenant_id, funds) VALUES ($1, greatest($2::bigint, 0))
		ON CONFLICT (tenant_id) DO UPDATE SET funds = greatest(s.funds + $2, 0)`, tenant, amount)
}

// Set is an analyst's ruling: trusted, distrusted, or nil for neither.
func (s *Service) Set(ctx context.Context, tx *store.Tx, id uuid.UUID, trusted *bool) error {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return err
	}
	ctx = access.InTenant(ctx, id)
	if exists, err := tx.Ent.Tenant.Query().Where(tenant.ID(id), tenant.IDNEQ(access.PlatformTenant)).
		Exist(ctx); err != nil {
		return err
	} else if !exists {
		return fault.At("tenantId", fault.NotFound, "There is no such tenant.")
	}
	defer s.lately.forget()
	var ruling Basis
	if trusted != nil {
		ruling = map[bool]Basis{true: Granted, false: Withdrawn}[*trusted]
	}
	var earlier string
	if err := tx.QueryRow(access.AcrossTenants(ctx), `
		SELECT coalesce((SELECT ruling FROM standings WHERE tenant_id = payer_of($1)), '')`,
		id).Scan(&earlier); err != nil {
		return err
	}
	if err := Rule(ctx, tx, id, ruling); err != nil {
		return err
	}
	event := audit.Event{Action: audit.TrustUpdate, Detail: string(ruling), Over: id}
	event.Changes.Note("trust", earlier, string(ruling))
	return s.Audit.Record(ctx, tx, event)
}

// Pause sets the switch that stops creation and edits by untrusted tenants.
func (s *Service) Pause(ctx context.Context, paused bool) error {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Write(ctx, `UPDATE installation SET untrusted_paused = $1`, paused); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.PauseUpdate, Detail: map[bool]string{true: "on", false: "off"}[paused],
			Over: access.PlatformTenant,
		})
	})
}
