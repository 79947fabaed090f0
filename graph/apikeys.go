package graph

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/identity/apikeys"
)

// presentScopes leaves out the platform's scopes, which the schema shows as a role.
func presentScopes(scopes []access.Scope) []generated.Scope {
	return slices.DeleteFunc(each(access.Expand(scopes), toEnum[generated.Scope]), func(scope generated.Scope) bool {
		return !scope.IsValid()
	})
}

func leastRole(scopes []access.Scope) access.Role {
	for _, role := range []access.Role{access.Viewer, access.Member, access.Admin} {
		if (access.Principal{Scopes: role.Scopes()}).Holds(access.Expand(scopes)...) {
			return role
		}
	}
	return access.Owner
}

func presentKey(row *ent.APIKey, makers map[uuid.UUID]apikeys.Maker) generated.APIKey {
	key := generated.APIKey{
		ID: ids.APIKey.Format(row.ID), Name: row.Name, Hint: row.Hint, Scopes: presentScopes(row.Scopes),
		CreatedAt: row.CreatedAt, ExpiresAt: row.ExpiresAt, LastUsedAt: row.LastUsedAt,
		Test: row.Test, LeastRole: toEnum[generated.Role](leastRole(row.Scopes)),
	}
	if maker, known := makers[value(row.MakerID)]; known {
		key.Maker = &generated.APIKeyMaker{Name: maker.Name}
		if maker.MemberID.Valid {
			key.Maker.MemberID = new(ids.Member.Format(maker.MemberID.UUID))
		}
	}
	return key
}

func (r identityOfTenant) APIKeys(ctx context.Context, _ *generated.Tenant) ([]generated.APIKey, error) {
	found, err := r.keys.List(ctx)
	if err != nil {
		return nil, err
	}
	makers, err := r.keys.Makers(ctx)
	return each(found, func(row *ent.APIKey) generated.APIKey { return presentKey(row, makers) }), err
}

func (r identityAPI) APIKeyCreate(
	ctx context.Context, in generated.APIKeyCreateInput,
) (*generated.APIKeyCreatePayload, error) {
	scopes := each(in.Scopes, func(scope generated.Scope) access.Scope { return access.ScopeNamed(string(scope)) })
	row, secret, err := r.tenants.CreateKey(ctx,
		apikeys.Input{Name: in.Name, Scopes: scopes, ExpiresAt: in.ExpiresAt, Test: value(in.Test)})
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.APIKeyCreatePayload{UserErrors: problems}, err
	}
	makers, _ := r.keys.Makers(ctx) // The secret is shown only now, so nothing may fail the answer.
	return &generated.APIKeyCreatePayload{APIKey: new(presentKey(row, makers)), Secret: &secret}, nil
}

func (r identityAPI) APIKeyRevoke(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.keys.Revoke(ctx, ids.APIKey.Parse(id)))
}
