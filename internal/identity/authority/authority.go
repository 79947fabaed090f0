// Package authority owns asking again what a caller may do, for work that outlasts the check of its request.
package authority

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

// ErrLapsed answers for a person or key that has lost a permission since it was checked.
var ErrLapsed = fault.New(fault.Forbidden, "You no longer have the permission that this needs.")

// Confirm fails with ErrLapsed unless the caller still holds the scopes in its tenant. It returns the user who
// answers for the caller: a person, or a key's maker. A key that was provisioned with its tenant has none.
func Confirm(ctx context.Context, db store.DB, now time.Time, scopes ...access.Scope) (user *uuid.UUID, err error) {
	caller, err := access.Caller(ctx)
	switch ctx = access.AcrossTenants(ctx); { // A sandbox's people and keys are its workspace's.
	case err != nil:
		return nil, err
	case caller.UserID != uuid.Nil:
		user = &caller.UserID
		caller.Scopes, err = ofMember(ctx, db, caller)
	case caller.KeyID != uuid.Nil:
		caller.Scopes, user, err = ofKey(ctx, db, caller.KeyID, now)
	}
	if store.NoRows(err) || (err == nil && !caller.Holds(scopes...)) {
		return nil, ErrLapsed
	}
	return user, err
}

func ofMember(ctx context.Context, db store.DB, person access.Principal) ([]access.Scope, error) {
	var role access.Role
	err := db.QueryRow(ctx, `
		SELECT coalesce(usable_role, '') FROM places
		WHERE tenant_id = (SELECT coalesce(sandbox_of, id) FROM tenants WHERE id = $1) AND user_id = $2`,
		person.TenantID, person.UserID).Scan(&role)
	return role.Scopes(), err
}

// RoleOf returns a person's highest role in a tenant, as its member or its organisation's, or nothing.
func RoleOf(ctx context.Context, db store.DB, tenant, user uuid.UUID) (role access.Role, err error) {
	return role, db.QueryRow(access.AcrossTenants(ctx), `
		SELECT coalesce((SELECT role FROM places WHERE tenant_id = $1 AND user_id = $2), '')`, tenant, user).Scan(&role)
}

// CeilingSQL is the role that bounds the key k. That is its giver's present one for a grant to an app.
const CeilingSQL = `CASE WHEN k.app_id IS NULL THEN 'owner' ELSE coalesce((
	SELECT usable_role FROM places p WHERE p.tenant_id = k.tenant_id AND p.user_id = k.maker_id), '') END`

// ScopesOf returns what a key may do, given its stored scopes and its CeilingSQL.
func ScopesOf(stored []access.Scope, ceiling access.Role) []access.Scope {
	return access.Within(access.Expand(stored), slices.Concat(ceiling.Scopes(), access.PlatformScopes))
}

func ofKey(ctx context.Context, db store.DB, id uuid.UUID, now time.Time) ([]access.Scope, *uuid.UUID, error) {
	var stored []access.Scope
	var ceiling access.Role
	var maker *uuid.UUID
	err := db.QueryRow(ctx, `
		SELECT scopes, maker_id, `+CeilingSQL+` FROM api_keys k
		WHERE id = $1 AND revoked_at IS NULL AND coalesce(expires_at > $2, true)
			AND NOT EXISTS (SELECT FROM held_credentials WHERE id = $1)`, id, now).Scan(&stored, &maker, &ceiling)
	return ScopesOf(stored, ceiling), maker, err
}
