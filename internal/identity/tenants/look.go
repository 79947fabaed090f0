package tenants

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// LookOf returns what a tenant's shared pages and mailed reports carry.
func LookOf(ctx context.Context, db store.DB, tenant uuid.UUID) (look brand.Look, err error) {
	err = db.QueryRow(access.InTenant(ctx, tenant), `SELECT logo, colour FROM brandings`).Scan(&look.Logo, &look.Colour)
	if store.NoRows(err) {
		err = nil
	}
	return look, err
}

// Look is LookOf the caller's tenant.
func (s *Service) Look(ctx context.Context) (brand.Look, error) {
	caller, err := access.InWorkspace(ctx)
	if err != nil {
		return brand.Look{}, err
	}
	return LookOf(ctx, s.Store, caller.TenantID)
}

// SetLook replaces it.
func (s *Service) SetLook(ctx context.Context, look brand.Look) error {
	caller, err := access.Require(ctx, access.SettingsWrite)
	look.Colour = strings.ToLower(strings.TrimSpace(look.Colour))
	if err := cmp.Or(err, look.Check()); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, `INSERT INTO brandings VALUES ($1, $2, $3) ON CONFLICT (tenant_id) DO UPDATE SET logo = $2,
			colour = $3`,
			caller.TenantID, look.Logo, look.Colour)
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.BrandingUpdate})
	})
}
