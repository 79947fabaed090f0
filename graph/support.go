package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/system/support"
)

func (r operatorAPI) SupportFile(ctx context.Context, tenant string) (*generated.SupportFile, error) {
	file, err := r.support.File(ctx, ids.Tenant.Parse(tenant))
	people := each(file.Members, func(m support.Member) generated.SupportMember {
		return generated.SupportMember{
			Name: m.Name, Email: m.Email, Role: toEnum[generated.Role](m.Role), HasTwoStep: m.HasTwoStep,
			ResetDueAt: m.ResetDueAt,
		}
	})
	return &generated.SupportFile{Members: people, Domains: file.Domains, Links: file.Links, Refusals: file.Refusals},
		err
}

func (r operatorAPI) SupportViews(ctx context.Context) ([]generated.SupportView, error) {
	open, err := r.support.Views(ctx)
	return each(open, func(v support.View) generated.SupportView {
		return generated.SupportView{
			ID: ids.Tenant.Format(v.TenantID), Name: v.Name, IsOrganisation: v.IsOrganisation, ExpiresAt: v.ExpiresAt,
		}
	}), err
}

func (r operatorAPI) SupportViewBegin(ctx context.Context, tenant, reason string) (*generated.Outcome, error) {
	return outcome(ctx, r.support.BeginView(ctx, ids.Tenant.Parse(tenant), reason))
}

func (r operatorAPI) SupportViewsEnd(ctx context.Context) (*generated.Outcome, error) {
	return outcome(ctx, r.support.EndViews(ctx))
}

func (r identityAPI) TwoStepResetBegin(ctx context.Context, email, reason string) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.BeginTOTPReset(ctx, email, reason))
}

func (r identityAPI) TwoStepResetRefuse(ctx context.Context, token string) (*generated.Outcome, error) {
	return outcome(ctx, r.accounts.RefuseTOTPReset(ctx, token))
}
