package graph

import (
	"context"
	"slices"

	"waypost/graph/generated"
	"waypost/internal/analytics"
	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/identity/members"
)

func presentOrganisation(w members.Workspace) generated.Organisation {
	return generated.Organisation{
		ID: ids.Tenant.Format(w.TenantID), Name: w.Name, Role: new(toEnum[generated.Role](w.Role)),
		NeedsTwoStep: w.NeedsTwoStep,
	}
}

func (r identityOfViewer) Organisations(ctx context.Context, _ *generated.Viewer) ([]generated.Organisation, error) {
	found, err := r.members.Workspaces(ctx)
	return each(slices.DeleteFunc(found, func(w members.Workspace) bool { return !w.IsOrganisation }),
		presentOrganisation), err
}

func (r identityOfTenant) Organisation(ctx context.Context, _ *generated.Tenant) (*generated.Organisation, error) {
	row, err := r.tenants.Organisation(ctx)
	if row == nil {
		return nil, err
	}
	return &generated.Organisation{ID: ids.Tenant.Format(row.ID), Name: row.Name}, err
}

func (r identityOfTenant) Branding(ctx context.Context, _ *generated.Tenant) (*brand.Look, error) {
	look, err := r.tenants.Look(ctx)
	return &look, err
}

func (r analyticsOfTenant) Overview(
	ctx context.Context, _ *generated.Tenant, first *int, after *string,
) (*generated.ClientConnection, error) {
	page, err := r.analytics.Overview(ctx, paging.Request{First: first, After: after})
	return &generated.ClientConnection{
		PageInfo: pageInfo(page, func(c analytics.Client) string { return paging.Cursor(c.CreatedAt, c.ID) }),
		Nodes: each(page.Items, func(c analytics.Client) generated.Client {
			return generated.Client{
				ID: ids.Tenant.Format(c.ID), Name: c.Name, Links: c.Links, Clicks: c.Clicks,
				Spent:        &c.Wallet.SpentThisMonth,
				MonthlyLimit: c.Wallet.MonthlyLimit, BlockedLinks: c.BlockedLinks, BrokenLinks: c.BrokenLinks,
				FailingDomains: c.FailingDomains, DisabledWebhooks: c.DisabledWebhooks,
			}
		}),
	}, err
}

func (r identityAPI) OrganisationCreate(
	ctx context.Context, in generated.OrganisationCreateInput,
) (*generated.OrganisationPayload, error) {
	row, err := r.tenants.CreateOrganisation(ctx, in.Name)
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.OrganisationPayload{UserErrors: problems}, err
	}
	made := presentOrganisation(members.Workspace{TenantID: row.ID, Name: row.Name, Role: access.Owner})
	return &generated.OrganisationPayload{Organisation: &made}, nil
}

func (r identityAPI) OrganisationJoin(ctx context.Context, organisation string) (*generated.Outcome, error) {
	return outcome(ctx, r.tenants.Join(ctx, ids.Tenant.Parse(organisation)))
}

func (r identityAPI) OrganisationLeave(ctx context.Context) (*generated.Outcome, error) {
	return outcome(ctx, r.tenants.Leave(ctx))
}

func (r identityAPI) TwoStepRequire(ctx context.Context, required bool) (*generated.Outcome, error) {
	return outcome(ctx, r.tenants.RequireTwoStep(ctx, required))
}

func (r identityAPI) BrandingSet(ctx context.Context, look brand.Look) (*generated.Outcome, error) {
	return outcome(ctx, r.tenants.SetLook(ctx, look))
}

func (r billingAPI) MonthlyLimitSet(ctx context.Context, workspace string, amount *int64) (*generated.Outcome, error) {
	return outcome(ctx, r.wallets.SetMonthlyLimit(ctx, ids.Tenant.Parse(workspace), amount))
}
