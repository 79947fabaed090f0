package graph

import (
	"context"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/billing/revenue"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/identity/tenants"
)

func (r operatorAPI) Tenants(
	ctx context.Context, first *int, after, search *string, only *generated.TenantCondition, sort *generated.TenantSort,
) (*generated.TenantAccountConnection, error) {
	narrowed, err := r.support.Narrow(ctx, value(search))
	if err != nil {
		return nil, err
	}
	listing := tenants.Listing{Search: narrowed, Only: string(value(only)), Sort: string(value(sort))}
	page, err := r.tenants.Directory(ctx, listing, paging.Request{First: first, After: after})
	if err != nil {
		return nil, err
	}
	standings, err := r.standingsOf(ctx, each(page.Items, func(a tenants.Account) uuid.UUID { return a.ID })...)
	return &generated.TenantAccountConnection{
		PageInfo: pageInfo(page, listing.Cursor),
		Nodes: each(page.Items, func(a tenants.Account) generated.TenantAccount {
			return generated.TenantAccount{
				ID: ids.Tenant.Format(a.ID), Name: a.Name, CreatedAt: a.CreatedAt, Suspended: a.SuspendedAt != nil,
				Owners: a.Owners, Wallet: &a.Wallet, Usage: &a.Usage,
				Standing: standings[a.ID], IsOrganisation: a.IsOrganisation,
			}
		}),
	}, err
}

func (r operatorAPI) TenantLedger(
	ctx context.Context, tenant string, first *int, after *string, withCharges bool,
) (*generated.LedgerConnection, error) {
	page, err := r.wallets.LedgerOf(ctx, ids.Tenant.Parse(tenant), withCharges, paging.Request{First: first,
		After: after})
	return presentLedger(r.wallets, page), err
}

func (r operatorAPI) TenantStatement(ctx context.Context, tenant string, month *string) (*generated.Statement, error) {
	return presentStatement(r.wallets.StatementOf(ctx, ids.Tenant.Parse(tenant), value(month)))
}

func (r operatorAPI) Revenue(ctx context.Context, months int) (*generated.RevenueReport, error) {
	report, err := r.revenue.Report(ctx, months)
	largest := each(report.Largest, func(c revenue.Customer) generated.LargeCustomer {
		return generated.LargeCustomer{
			TenantID: ids.Tenant.Format(c.ID), Name: c.Name, Revenue: c.Revenue, MoneyIn: c.MoneyIn,
		}
	})
	return &generated.RevenueReport{Months: report.Months, Largest: largest}, err
}

func (r operatorAPI) WalletCredit(
	ctx context.Context, in generated.WalletCreditInput,
) (*generated.WalletPayload, error) {
	after, err := r.wallets.Credit(ctx, wallet.Credit{
		TenantID: ids.Tenant.Parse(in.TenantID), Amount: in.Amount, Note: in.Note, IdempotencyKey: in.IdempotencyKey,
	})
	return walletPayload(ctx, after, err)
}

func (r operatorAPI) LedgerReverse(
	ctx context.Context, in generated.LedgerReverseInput,
) (*generated.WalletPayload, error) {
	after, err := r.wallets.Reverse(ctx, ids.Tenant.Parse(in.TenantID),
		ids.Transaction.Parse(in.TransactionID), in.Note)
	return walletPayload(ctx, after, err)
}

func (r operatorAPI) TenantTermsSet(
	ctx context.Context, in generated.TenantTermsInput,
) (*generated.WalletPayload, error) {
	after, err := r.wallets.SetTerms(ctx, ids.Tenant.Parse(in.TenantID), wallet.Terms{
		PricePerLink: in.PricePerLink, LinkQuota: in.LinkQuota, DomainQuota: in.DomainQuota,
		MemberQuota: in.MemberQuota, PricePerThousand: in.PricePerThousand,
	})
	return walletPayload(ctx, after, err)
}
