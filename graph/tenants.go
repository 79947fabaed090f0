package graph

import (
	"context"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/app"
)

type tenantResolver struct{ *app.App }

func presentTenant(row *ent.Tenant) *generated.Tenant {
	return &generated.Tenant{ID: tenantKind.format(row.ID), Name: row.Name, Suspended: row.SuspendedAt != nil}
}

func (q query) Tenant(ctx context.Context) (*generated.Tenant, error) {
	row, err := q.Tenants.Current(ctx)
	if err != nil {
		return nil, err
	}
	return presentTenant(row), nil
}

func (m mutation) TenantProvision(ctx context.Context, in generated.TenantProvisionInput) (*generated.TenantProvisionPayload, error) {
	row, key, err := m.Tenants.Provision(ctx, in.Name)
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.TenantProvisionPayload{UserErrors: problems}, err
	}
	return &generated.TenantProvisionPayload{TenantID: new(tenantKind.format(row.ID)), APIKey: &key}, nil
}
