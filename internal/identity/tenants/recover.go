package tenants

import (
	"context"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

// StandIn gives a tenant that a restore has lost a row and an empty wallet, so that its links have an
// owner. It has no member. It reports whether the tenant was missing.
func (s *Service) StandIn(ctx context.Context, tx *store.Tx, id uuid.UUID) (bool, error) {
	made, err := store.Column[int](ctx, tx,
		`
			INSERT INTO tenants (id, name, created_at) VALUES ($1, 'Recovered workspace', $2) ON CONFLICT DO NOTHING
			RETURNING 1`, id, s.Now())
	if err != nil || len(made) == 0 {
		return false, err
	}
	return true, s.Wallets.Open(access.InTenant(ctx, id), tx, s.Wallets.StartingTerms())
}

// Replayed erases again the tenants that a journal says were deleted.
func (s *Service) Replayed(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
	deleted, err := store.Column[uuid.UUID](ctx, tx, `
		WITH deleted AS (SELECT id FROM tenants WHERE id = ANY($1) AND deleted_at IS NOT NULL),
			templates AS (DELETE FROM utm_templates WHERE tenant_id IN (TABLE deleted))
		TABLE deleted`, ids)
	for i := 0; i < len(deleted) && err == nil; i++ {
		err = tx.Enqueue(ctx, Erasure{TenantID: deleted[i]})
	}
	return err
}

// Recover gives a restored tenant the later state that Redis has for it.
func (s *Service) Recover(ctx context.Context, tx *store.Tx, id uuid.UUID, record *projection.Record) error {
	ctx = access.As(ctx, access.Principal{TenantID: id})
	row, err := tx.Ent.Tenant.Get(ctx, id)
	if err != nil {
		return err
	}
	if suspended := record.State == projection.Blocked; suspended != (row.SuspendedAt != nil) {
		if _, err := s.SetSuspended(ctx, tx, id, suspended, "Recovered from Redis after a restore."); err != nil {
			return err
		}
	}
	if record.State == projection.Deleted && row.DeletedAt == nil {
		if _, err := s.DeleteIn(ctx, tx); err != nil {
			return err
		}
	}
	return tx.Write(ctx, `
		UPDATE tenants SET version = greatest(version, $2) WHERE id = $1`, id, record.Version.Counter())
}
