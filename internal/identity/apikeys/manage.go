package apikeys

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/apikey"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/identity/authority"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const maxKeys = 100

// Input is a key to make.
type Input struct {
	Name      string
	Scopes    []access.Scope
	ExpiresAt *time.Time
	// Test makes a key to the sandbox, which must be open.
	Test bool
}

// Create makes a key that has no more than its maker has.
func (s *Service) Create(ctx context.Context, in Input) (row *ent.APIKey, secret string, err error) {
	caller, err := access.Require(ctx, access.KeysWrite)
	if err != nil {
		return nil, "", err
	}
	if in, err = s.check(caller, in); err != nil {
		return nil, "", err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := Lock(ctx, tx, caller.TenantID); err != nil {
			return err
		}
		maker, err := authority.Confirm(ctx, tx, s.Now(), append(slices.Clone(in.Scopes), access.KeysWrite)...)
		if err != nil {
			return err
		}
		if held, err := tx.Ent.APIKey.Query().Where(apikey.RevokedAtIsNil(),
			apikey.AppIDIsNil()).Count(ctx); err != nil {
			return err
		} else if held >= maxKeys {
			return fault.New(fault.QuotaExceeded, "A workspace can have %d API keys. Revoke one first.", maxKeys)
		}
		if row, secret, err = s.issue(ctx, tx.Ent, in, maker); err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.KeyCreate, Subject: row.ID})
	})
	return row, secret, err
}

// Lock makes the making of a tenant's keys take turns with the removal of their makers, so that none slips through.
func Lock(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	return tx.Lock(ctx, "keys "+tenant.String())
}

func (s *Service) check(caller access.Principal, in Input) (_ Input, err error) {
	if in.Name, err = fault.Name("name", in.Name); err != nil {
		return in, err
	}
	in.Scopes = access.Complete(in.Scopes)
	switch {
	case len(in.Scopes) == 0:
		return in, fault.At("scopes", fault.InvalidInput, "Choose at least one permission.")
	case in.Test && caller.IsOrganisation:
		return in, fault.At("test", fault.InvalidInput, "Only a workspace has a sandbox.")
	case in.Test && len(access.Within(in.Scopes, access.SandboxScopes)) < len(in.Scopes):
		return in, fault.At("scopes", fault.InvalidInput,
			"A test key is only for links, analytics, conversions, webhooks and reading the wallet.")
	case !caller.Holds(in.Scopes...):
		return in, fault.New(fault.Forbidden, "A key cannot have a permission that you do not have.")
	case in.ExpiresAt != nil && (!in.ExpiresAt.After(s.Now()) || in.ExpiresAt.UTC().Year() > 9999):
		return in, fault.At("expiresAt", fault.InvalidInput, "The expiry must be in the future.")
	case caller.KeyExpiresAt != nil && (in.ExpiresAt == nil || in.ExpiresAt.After(*caller.KeyExpiresAt)):
		return in, fault.At("expiresAt", fault.InvalidInput,
			"A key cannot outlast the key that makes it, which expires at %s.",
			caller.KeyExpiresAt.UTC().Format(time.RFC3339))
	}
	return in, nil
}

// List returns the tenant's keys, newest first.
func (s *Service) List(ctx context.Context) ([]*ent.APIKey, error) {
	if _, err := access.Require(ctx, access.KeysRead); err != nil {
		return nil, err
	}
	return s.Store.Ent.APIKey.Query().Where(apikey.RevokedAtIsNil(),
		apikey.AppIDIsNil()).Order(ent.Desc(apikey.FieldCreatedAt)).All(ctx)
}

// Maker is the person on whose membership a key rests.
type Maker struct {
	UserID uuid.UUID
	// MemberID is null once they have left, and Name once their account is gone.
	MemberID uuid.NullUUID
	Name     *string
}

// Makers returns the makers of the caller's keys, by user.
func (s *Service) Makers(ctx context.Context) (map[uuid.UUID]Maker, error) {
	caller, err := access.InWorkspace(ctx)
	if err != nil {
		return nil, err
	}
	found, err := store.Rows[Maker](ctx, s.Store, `
		SELECT DISTINCT k.maker_id, m.id, u.name FROM api_keys k LEFT JOIN users u ON u.id = k.maker_id
			LEFT JOIN memberships m ON m.user_id = k.maker_id AND m.tenant_id = k.tenant_id
		WHERE k.tenant_id = $1 AND k.revoked_at IS NULL AND k.maker_id IS NOT NULL`, caller.TenantID)
	makers := map[uuid.UUID]Maker{}
	for _, maker := range found {
		makers[maker.UserID] = maker
	}
	return makers, err
}

// Revoke ends a key. Its row stays, to name it in the audit log.
func (s *Service) Revoke(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.KeysWrite); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		revoked, err := tx.Ent.APIKey.Update().Where(apikey.ID(id), apikey.RevokedAtIsNil()).
			SetRevokedAt(s.Now()).Save(ctx)
		if err != nil {
			return err
		}
		if revoked == 0 {
			return fault.At("id", fault.NotFound, "There is no such API key.")
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.KeyRevoke, Subject: id})
	})
}
