package graph

import (
	"context"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/identity/members"
)

func presentTenant(row *ent.Tenant) *generated.Tenant {
	return &generated.Tenant{
		ID: ids.Tenant.Format(row.ID), Name: row.Name, TimeZone: row.TimeZone, Suspended: row.SuspendedAt != nil,
		IsOrganisation: row.IsOrganisation, RequiresTwoStep: row.RequiresTwoStep,
	}
}

func (r identityAPI) Tenant(ctx context.Context) (*generated.Tenant, error) {
	row, err := r.tenants.Current(ctx)
	if err != nil {
		return nil, err
	}
	return presentTenant(row), nil
}

func (r identityAPI) TenantProvision(
	ctx context.Context, in generated.TenantProvisionInput,
) (*generated.TenantProvisionPayload, error) {
	row, key, err := r.tenants.Provision(ctx, in.Name)
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.TenantProvisionPayload{UserErrors: problems}, err
	}
	return &generated.TenantProvisionPayload{TenantID: new(ids.Tenant.Format(row.ID)), APIKey: &key}, nil
}

func (r identityAPI) TenantCreate(
	ctx context.Context, in generated.TenantNameInput,
) (*generated.WorkspacePayload, error) {
	if in.OrganisationID != nil {
		made, err := r.tenants.CreateIn(ctx, ids.Tenant.Parse(*in.OrganisationID), in.Name)
		return workspacePayload(ctx, made, err)
	}
	row, err := r.tenants.Create(ctx, in.Name)
	if err != nil {
		return workspacePayload(ctx, members.Workspace{}, err)
	}
	return workspacePayload(ctx, members.Workspace{TenantID: row.ID, Name: row.Name, Role: access.Owner}, nil)
}

func (r identityAPI) TenantUpdate(ctx context.Context, in generated.TenantNameInput) (*generated.Outcome, error) {
	if in.OrganisationID != nil {
		return outcome(ctx, fault.At("organisationId", fault.InvalidInput,
			"A workspace joins one with organisationJoin."))
	}
	return outcome(ctx, r.tenants.Rename(ctx, in.Name))
}

func (r identityAPI) TenantDelete(ctx context.Context, in generated.TenantDeleteInput) (*generated.Outcome, error) {
	return outcome(ctx, r.tenants.Delete(ctx, in.Name))
}

func (identityOfTenant) Scopes(ctx context.Context, _ *generated.Tenant) ([]generated.Scope, error) {
	caller, err := access.Caller(ctx)
	return presentScopes(caller.Usable()), err
}

func (r identityAPI) TimeZoneSet(ctx context.Context, timeZone string) (*generated.Outcome, error) {
	return outcome(ctx, r.tenants.SetTimeZone(ctx, timeZone))
}
