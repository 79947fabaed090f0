package store

import (
	"context"
	"strings"

	"github.com/google/uuid"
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

// scope is the values of the settings that the policies read. The zero one is every tenant.
type scope struct{ tenant, hidden string }

func scopeOf(ctx context.Context) (s scope) {
	tenant, all, err := access.Reach(ctx)
	if err != nil {
		return scope{tenant: err.Error()} // It is no UUID, so a policy that reads it fails with these words.
	} else if all {
		return s
	}
	if folders := access.Hidden(ctx); len(folders) > 0 {
		s.hidden = "{" + strings.Join(uuid.UUIDs(folders).Strings(), ",") + "}"
	}
	s.tenant = tenant.String()
	return s
}

// enter lasts only to the end of the transaction, so that it works through a pooler.
func (r *roles) enter(batch *pgx.Batch, s scope) {
	role := r.confined
	if s.tenant == "" {
		role = r.owner
	}
	batch.Queue(`SELECT set_config('search_path', $1, true), set_config('role', $2, true), `+
		`set_config('waypost.tenant', $3, true), set_config('waypost.hidden', $4, true)`,
		r.searchPath, role, s.tenant, s.hidden)
}
