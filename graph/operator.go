package graph

import (
	"context"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/identity/tenants"
)

func (r operatorAPI) Tenants(
	ctx context.Context, first *int, after, search *string,
) (*generated.TenantAccountConnection, error) {
	page, err := r.tenants.Directory(ctx, value(search), paging.Request{First: first, After: after})
	if err != nil {
		return nil, err
	}
	standings, err := r.standingsOf(ctx, each(page.Items, func(a tenants.Account) uuid.UUID { return a.ID })...)
	return &generated.TenantAccountConnection{
		PageInfo: pageInfo(page, func(a tenants.Account) string { return paging.Cursor(a.CreatedAt, a.ID) }),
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
	ctx context.Context, tenant string, first *int, after *string,
) (*generated.LedgerConnection, error) {
	page, err := r.wallets.LedgerOf(ctx, ids.Tenant.Parse(tenant), paging.Request{First: first, After: after})
	return presentLedger(r.wallets, page), err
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
		MemberQuota: in.MemberQuota,
	})
	return walletPayload(ctx, after, err)
}
