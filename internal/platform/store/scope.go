package store

import (
	"context"

	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/migrations"
)

// roles are the one that owns the tables, and so sees every row, and the one that row-level security confines.
type roles struct {
	owner, confined string
	// searchPath is the owner's. Its "$user" would name another schema under the other role.
	searchPath string
}

func findRoles(ctx context.Context, conn *pgx.Conn) (*roles, error) {
	var r roles
	return &r, conn.QueryRow(ctx, `
		SELECT current_user, coalesce((`+migrations.ConfinedRoleSQL+`), 'waypost_tenant'),
			array_to_string(ARRAY(SELECT quote_ident(unnest(current_schemas(false)))), ',')`,
	).Scan(&r.owner, &r.confined, &r.searchPath)
}

// scope is the value of the setting that the policies read. The empty one is every tenant.
type scope string

func scopeOf(ctx context.Context) scope {
	switch tenant, all, err := access.Reach(ctx); {
	case err != nil:
		return scope(err.Error()) // It is no UUID, so a policy that reads it fails with these words.
	case all:
		return ""
	default:
		return scope(tenant.String())
	}
}

// enter lasts only to the end of the transaction, so that it works through a pooler.
func (r *roles) enter(batch *pgx.Batch, s scope) {
	role := r.confined
	if s == "" {
		role = r.owner
	}
	batch.Queue(`SELECT set_config('search_path', $1, true), set_config('role', $2, true), `+
		`set_config('waypost.tenant', $3, true)`, r.searchPath, role, string(s))
}
