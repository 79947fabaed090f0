package graph

import (
	"context"
	"slices"
	"strings"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/access"
	"waypost/internal/apikeys"
	"waypost/internal/ids"
)

// presentScopes leaves out the platform's scopes, which the schema shows as a role.
func presentScopes(scopes []access.Scope) []generated.Scope {
	return slices.DeleteFunc(each(access.Expand(scopes), toEnum[generated.Scope]), func(scope generated.Scope) bool { return !scope.IsValid() })
}

func presentKey(row *ent.APIKey) generated.APIKey {
	return generated.APIKey{
		ID: ids.APIKey.Format(row.ID), Name: row.Name, Hint: row.Hint, Scopes: presentScopes(row.Scopes),
		CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, LastUsedAt: row.LastUsedAt,
	}
}

func (r tenantResolver) APIKeys(ctx context.Context, _ *generated.Tenant) ([]generated.APIKey, error) {
	found, err := r.Keys.List(ctx)
	return each(found, presentKey), err
}

func (m mutation) APIKeyCreate(ctx context.Context, in generated.APIKeyCreateInput) (*generated.APIKeyCreatePayload, error) {
	scopes := each(in.Scopes, func(scope generated.Scope) access.Scope {
		return fromEnum[access.Scope](strings.Replace(string(scope), "_", ":", 1))
	})
	row, secret, err := m.Keys.Create(ctx, apikeys.Input{Name: in.Name, Scopes: scopes, ExpiresAt: in.ExpiresAt})
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.APIKeyCreatePayload{UserErrors: problems}, err
	}
	return &generated.APIKeyCreatePayload{APIKey: new(presentKey(row)), Secret: &secret}, nil
}

func (m mutation) APIKeyRevoke(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, m.Keys.Revoke(ctx, ids.APIKey.Parse(id)))
}
