package graph

import (
	"context"

	"waypost/ent"
	"waypost/graph/generated"
	"waypost/internal/billing/payments"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
)

func presentTopUp(row *ent.TopUp) generated.TopUp {
	money := func(amount int64) *wallet.Money {
		return &wallet.Money{Amount: amount, Currency: wallet.Currency(row.Currency)}
	}
	shown := generated.TopUp{
		ID: ids.TopUp.Format(row.ID), CheckoutURL: row.CheckoutURL, Amount: money(row.Amount),
		TakenBack: money(row.TakenBack), Bonus: money(row.Bonus), Automatic: row.Automatic,
		Status: toEnum[generated.TopUpStatus](row.Status), CreatedAt: row.CreatedAt,
		Uncredited: orNull(row.Uncredited),
	}
	if seller := row.Seller; row.PaidAt != nil {
		shown.Receipt = &generated.Receipt{
			Number: payments.ReceiptNumber(row), PaidAt: *row.PaidAt, Provider: row.Provider, SellerName: seller.Name,
			SellerAddress: orNull(seller.Address), Payer: row.Payer,
			TaxID: orNull(seller.TaxID), TaxName: seller.TaxName, TaxPercent: seller.TaxPercent,
			Tax: money(seller.TaxIn(row.Amount)),
		}
	}
	return shown
}

func (r billingAPI) TopUp(ctx context.Context, id string) (*generated.TopUp, error) {
	row, err := r.payments.Get(ctx, ids.TopUp.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentTopUp(row)), nil
}

func (r billingOfTenant) TopUps(
	ctx context.Context, _ *generated.Tenant, first *int, after *string,
) (*generated.TopUpConnection, error) {
	page, err := r.payments.List(ctx, paging.Request{First: first, After: after})
	return &generated.TopUpConnection{
		Nodes:    each(page.Items, presentTopUp),
		PageInfo: pageInfo(page, func(row *ent.TopUp) string { return paging.Cursor(row.CreatedAt, row.ID) }),
	}, err
}

func (r billingAPI) WalletTopUp(ctx context.Context, in generated.WalletTopUpInput) (*generated.TopUpPayload, error) {
	row, err := r.payments.Begin(ctx, in.Amount, value(in.Email))
	return topUpPayload(ctx, row, err)
}

func (r billingAPI) TopUpCheck(ctx context.Context, id string) (*generated.TopUpPayload, error) {
	row, err := r.payments.Check(ctx, ids.TopUp.Parse(id))
	return topUpPayload(ctx, row, err)
}

func (r billingOfTenant) AutoTopUp(ctx context.Context, _ *generated.Tenant) (*payments.Automatic, error) {
	return r.payments.Automatic(ctx)
}

func ruleOf(in generated.AutoTopUpInput) payments.Rule {
	return payments.Rule{Below: in.Below, Amount: in.Amount, MonthlyCeiling: in.MonthlyCeiling}
}

func (r billingAPI) AutoTopUpBegin(ctx context.Context, in generated.AutoTopUpInput) (*generated.TopUpPayload, error) {
	row, err := r.payments.BeginAutomatic(ctx, ruleOf(in), in.Consent)
	return topUpPayload(ctx, row, err)
}

func (r billingAPI) AutoTopUpChange(ctx context.Context, in generated.AutoTopUpInput) (*generated.Outcome, error) {
	return outcome(ctx, r.payments.ChangeAutomatic(ctx, ruleOf(in), in.Consent))
}

func (r billingAPI) AutoTopUpStop(ctx context.Context) (*generated.Outcome, error) {
	return outcome(ctx, r.payments.StopAutomatic(ctx))
}

func topUpPayload(ctx context.Context, row *ent.TopUp, err error) (*generated.TopUpPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.TopUpPayload{UserErrors: problems}, err
	}
	return &generated.TopUpPayload{TopUp: new(presentTopUp(row))}, nil
}

func (r billingAPI) PaymentProblems(ctx context.Context) ([]generated.PaymentProblem, error) {
	problems, err := r.payments.Problems(ctx)
	return each(problems, func(p payments.Problem) generated.PaymentProblem {
		shown := generated.PaymentProblem{
			ID: ids.PaymentProblem.Format(p.ID), Provider: p.Provider, PaymentID: orNull(p.PaymentID), Reason: p.Reason,
			Amount: &wallet.Money{Amount: p.Amount, Currency: p.Currency}, SeenAt: p.SeenAt,
		}
		if p.TenantID.Valid {
			shown.TenantID, shown.TenantName = new(ids.Tenant.Format(p.TenantID.UUID)), &p.TenantName
		}
		return shown
	}), err
}

func (r billingAPI) PaymentProblemDismiss(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.payments.DismissProblem(ctx, ids.PaymentProblem.Parse(id)))
}
