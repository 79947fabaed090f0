package graph

import (
	"context"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/app"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/identity/members"
)

type tenantResolver struct{ *app.App }

func presentTenant(row *ent.Tenant) *generated.Tenant {
	return &generated.Tenant{
		ID: ids.Tenant.Format(row.ID), Name: row.Name, TimeZone: row.TimeZone, Suspended: row.SuspendedAt != nil,
	}
}

func (q query) Tenant(ctx context.Context) (*generated.Tenant, error) {
	row, err := q.App.Tenants.Current(ctx)
	if err != nil {
		return nil, err
	}
	return presentTenant(row), nil
}

func (m mutation) TenantProvision(
	ctx context.Context, in generated.TenantProvisionInput,
) (*generated.TenantProvisionPayload, error) {
	row, key, err := m.Tenants.Provision(ctx, in.Name)
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.TenantProvisionPayload{UserErrors: problems}, err
	}
	return &generated.TenantProvisionPayload{TenantID: new(ids.Tenant.Format(row.ID)), APIKey: &key}, nil
}

func (m mutation) TenantCreate(ctx context.Context, in generated.TenantNameInput) (*generated.WorkspacePayload, error) {
	row, err := m.Tenants.Create(ctx, in.Name)
	if err != nil {
		return workspacePayload(ctx, members.Workspace{}, err)
	}
	return workspacePayload(ctx, members.Workspace{TenantID: row.ID, Name: row.Name, Role: access.Owner}, nil)
}

func (m mutation) TenantUpdate(ctx context.Context, in generated.TenantNameInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Tenants.Rename(ctx, in.Name))
}

func (m mutation) TenantDelete(ctx context.Context, in generated.TenantDeleteInput) (*generated.Outcome, error) {
	return outcome(ctx, m.Tenants.Delete(ctx, in.Name))
}

func (tenantResolver) Scopes(ctx context.Context, _ *generated.Tenant) ([]generated.Scope, error) {
	caller, err := access.Caller(ctx)
	return presentScopes(caller.Scopes), err
}

func (m mutation) TimeZoneSet(ctx context.Context, timeZone string) (*generated.Outcome, error) {
	return outcome(ctx, m.Tenants.SetTimeZone(ctx, timeZone))
}
