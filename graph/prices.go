package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/billing/promos"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
)

func (r billingAPI) PriceList(ctx context.Context) (*wallet.PriceList, error) {
	list, err := r.wallets.PriceList(ctx, r.wallets.Store)
	return &list, err
}

func (r billingAPI) PriceListSet(ctx context.Context, list wallet.PriceList) (*generated.Outcome, error) {
	return outcome(ctx, r.wallets.SetPriceList(ctx, list))
}

func (r billingOfTenant) Subscription(ctx context.Context, _ *generated.Tenant) (*generated.PlanSubscription, error) {
	current, unused, err := r.plans.Current(ctx)
	if current == nil {
		return nil, err
	}
	return &generated.PlanSubscription{
		Plan: &current.Plan, EndsAt: current.EndsAt, Ending: current.Ending, Unused: new(r.wallets.Money(unused)),
	}, err
}

func (r billingAPI) PlanChoose(ctx context.Context, name string, price int64) (*generated.Outcome, error) {
	return outcome(ctx, r.plans.Choose(ctx, name, price))
}

func (r billingAPI) PlanCancel(ctx context.Context) (*generated.Outcome, error) {
	return outcome(ctx, r.plans.Cancel(ctx))
}

func (r billingAPI) PromoCodes(ctx context.Context, first *int, after *string) (*generated.PromoCodeConnection, error) {
	page, err := r.promos.List(ctx, paging.Request{First: first, After: after})
	return &generated.PromoCodeConnection{
		PageInfo: pageInfo(page, func(c promos.Code) string { return paging.Cursor(c.CreatedAt, c.ID) }),
		Nodes: each(page.Items, func(c promos.Code) generated.PromoCode {
			return generated.PromoCode{
				ID: ids.PromoCode.Format(c.ID), Code: c.Code, Amount: new(r.wallets.Money(c.Amount)),
				MaxUses: c.MaxUses,
				Uses:    c.Uses, ExpiresAt: c.ExpiresAt,
			}
		}),
	}, err
}

func (r billingAPI) PromoCodeCreate(ctx context.Context, in generated.PromoCodeInput) (*generated.Outcome, error) {
	return outcome(ctx, r.promos.Create(ctx, promos.Code{
		Code: in.Code, Amount: in.Amount, MaxUses: in.MaxUses, ExpiresAt: in.ExpiresAt,
	}))
}

func (r billingAPI) PromoCodeEnd(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.promos.End(ctx, ids.PromoCode.Parse(id)))
}

func (r billingAPI) PromoCodeRedeem(ctx context.Context, code string) (*generated.Outcome, error) {
	return outcome(ctx, r.promos.Redeem(ctx, code))
}
