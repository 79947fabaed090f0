package authority

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Limits are what narrows a role or a key in one tenant.
type Limits struct {
	isOrganisation, inOrganisation bool
	staffRole                      access.Role
	hidden                         []uuid.UUID
}

// LimitsSQL selects Targets for the tenant t. It takes SQL for the person who answers for the caller, and for the
// person or key that folders name.
func LimitsSQL(person, grantee string) string {
	return `coalesce(t.is_organisation, false), t.organisation_id IS NOT NULL,
		CASE WHEN t.organisation_id IS NULL THEN '' ELSE coalesce((
			SELECT usable_role FROM places o WHERE o.tenant_id = t.organisation_id AND o.user_id = ` + person + `),
				'') END,
		ARRAY(SELECT id FROM folders WHERE tenant_id = t.id AND grantees IS NOT NULL
			AND ` + grantee + ` <> ALL(grantees))`
}

// Targets are for Scan.
func (l *Limits) Targets() []any {
	return []any{&l.isOrganisation, &l.inOrganisation, &l.staffRole, &l.hidden}
}

// Apply narrows a principal. Whoever manages folders sees all of them.
func (l *Limits) Apply(p *access.Principal, manages bool) {
	if p.IsOrganisation = l.isOrganisation; !manages {
		p.Hidden = l.hidden
	}
	for _, scope := range []access.Scope{access.WalletRead, access.WalletWrite} {
		if l.inOrganisation && !slices.Contains(l.staffRole.Scopes(), scope) {
			p.Withheld = append(p.Withheld, scope)
		}
	}
}

// HiddenFrom returns the folders of a tenant that a member may not see, or with nil those that a stranger may not.
func HiddenFrom(ctx context.Context, db store.DB, tenant uuid.UUID, member *uuid.UUID) ([]uuid.UUID, error) {
	return store.Column[uuid.UUID](access.AcrossTenants(ctx), db, `
		SELECT id FROM folders WHERE tenant_id = $1 AND grantees IS NOT NULL AND ($2 = ANY(grantees)) IS NOT TRUE
			AND NOT EXISTS (SELECT FROM places WHERE tenant_id = $1 AND user_id = $2 AND role IN ('owner', 'admin'))`,
		tenant, member)
}

// OpenToSessionSQL holds for a tenant t that the session s may open at all.
const OpenToSessionSQL = `(s.organisation_id IS NULL OR s.organisation_id IN (t.id, t.organisation_id))`

// NeedsTwoStepSQL holds if the tenant t requires two steps, and the session s of the user u took one. A passkey counts
// as two, and an organisation's own provider answers for its sign-ins.
const NeedsTwoStepSQL = `(NOT (u.totp_enabled OR s.by_passkey OR s.organisation_id IS NOT NULL) AND EXISTS (
	SELECT FROM tenants o WHERE o.id = coalesce(t.organisation_id, t.id) AND o.requires_two_step))`
