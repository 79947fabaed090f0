package support

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const viewLifetime = 30 * time.Minute

// View is a tenant that an operator's session may read for now.
type View struct {
	TenantID       uuid.UUID
	Name           string
	IsOrganisation bool
	ExpiresAt      time.Time
}

func asOperator(ctx context.Context) (access.Principal, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return access.Principal{}, err
	}
	return access.Person(ctx)
}

// BeginView lets the caller's session read a tenant for half an hour, and says so in that tenant's audit log.
func (s *Service) BeginView(ctx context.Context, tenant uuid.UUID, reason string) error {
	caller, err := asOperator(ctx)
	if err := cmp.Or(err, fault.RequireText("reason", reason, maxTextChars)); err != nil {
		return err
	}
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		begun, err := store.Column[int](ctx, tx, `
			INSERT INTO support_views SELECT $1, id, $3 FROM tenants
			WHERE id = $2 AND id <> $4 AND deleted_at IS NULL AND sandbox_of IS NULL
			ON CONFLICT (session_id, tenant_id) DO UPDATE SET expires_at = $3 RETURNING 1`,
			caller.SessionID, tenant, s.Now().Add(viewLifetime), access.PlatformTenant)
		if len(begun) == 0 {
			return cmp.Or(err, error(fault.At("tenantId", fault.NotFound, "There is no such tenant.")))
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.SupportView, Label: reason, Over: tenant})
	})
}

// EndViews ends those of the caller's session.
func (s *Service) EndViews(ctx context.Context) error {
	caller, err := asOperator(ctx)
	if err == nil {
		_, err = s.Store.Exec(access.AcrossTenants(ctx), `DELETE FROM support_views WHERE session_id = $1`,
			caller.SessionID)
	}
	return err
}

// Views returns those that the caller's session has open.
func (s *Service) Views(ctx context.Context) ([]View, error) {
	caller, err := access.SignedIn(ctx)
	if err != nil || !caller.Holds(access.Operate) && !caller.Viewing {
		return nil, err
	}
	return store.Rows[View](access.AcrossTenants(ctx), s.Store, `
		SELECT id, name, is_organisation, expires_at FROM support_views JOIN tenants ON id = tenant_id
		WHERE session_id = $1 AND expires_at > $2 ORDER BY expires_at DESC LIMIT 20`, caller.SessionID, s.Now())
}
