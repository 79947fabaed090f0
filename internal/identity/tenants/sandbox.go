package tenants

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/identity/apikeys"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/trust"
)

// A sandbox is a tenant with no member, key or domain of its own: those of its workspace reach it.

func sandboxOf(ctx context.Context, db store.DB, workspace uuid.UUID) (uuid.UUID, error) {
	var id uuid.NullUUID
	err := db.QueryRow(access.AcrossTenants(ctx), `SELECT (SELECT id FROM tenants WHERE sandbox_of = $1)`, workspace).
		Scan(&id)
	return id.UUID, err
}

// CreateKey makes an API key. For a test key it opens the sandbox first.
func (s *Service) CreateKey(ctx context.Context, in apikeys.Input) (*ent.APIKey, string, error) {
	if caller, _ := access.Caller(ctx); in.Test && !caller.IsOrganisation {
		if _, err := s.openSandbox(ctx); err != nil {
			return nil, "", err
		}
	}
	return s.Keys.Create(ctx, in)
}

// openSandbox returns the caller's sandbox, which it makes if there is none.
func (s *Service) openSandbox(ctx context.Context) (id uuid.UUID, err error) {
	caller, err := access.Require(ctx, access.KeysWrite)
	if err != nil {
		return id, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, store.LockSQL, "sandbox of "+caller.TenantID.String())
		if id, err = sandboxOf(ctx, tx, caller.TenantID); err != nil || id != uuid.Nil {
			return err
		}
		workspace, err := tx.Ent.Tenant.Get(ctx, caller.TenantID)
		if err != nil {
			return err
		}
		id = uuid.Must(uuid.NewV7())
		inside := access.InTenant(ctx, id)
		// Its links send nobody anywhere, so it needs none of the limits of a new workspace.
		return errors.Join(
			tx.Ent.Tenant.Create().SetID(id).SetName("Sandbox").SetTimeZone(workspace.TimeZone).
				SetSandboxOf(workspace.ID).SetCreatedAt(s.Now()).Exec(inside),
			s.Wallets.Open(inside, tx, wallet.Terms{PricePerLink: new(int64)}), trust.Rule(ctx, tx, id, trust.Granted),
			s.Audit.Record(ctx, tx, audit.Event{Action: audit.SandboxCreate}))
	})
	return id, err
}
