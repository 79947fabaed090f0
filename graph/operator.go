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

func (q query) Tenants(
	ctx context.Context, first *int, after, search *string,
) (*generated.TenantAccountConnection, error) {
	page, err := q.App.Tenants.Directory(ctx, value(search), paging.Request{First: first, After: after})
	if err != nil {
		return nil, err
	}
	standings, err := standingsOf(ctx, q.App, each(page.Items, func(a tenants.Account) uuid.UUID { return a.ID })...)
	return &generated.TenantAccountConnection{
		PageInfo: pageInfo(page, func(a tenants.Account) string { return paging.Cursor(a.CreatedAt, a.ID) }),
		Nodes: each(page.Items, func(a tenants.Account) generated.TenantAccount {
			return generated.TenantAccount{
				ID: ids.Tenant.Format(a.ID), Name: a.Name, CreatedAt: a.CreatedAt, Suspended: a.SuspendedAt != nil,
				Owners: a.Owners, Wallet: &a.Wallet, Usage: &a.Usage,
				Standing: standings[a.ID],
			}
		}),
	}, err
}

func (q query) TenantLedger(
	ctx context.Context, tenant string, first *int, after *string,
) (*generated.LedgerConnection, error) {
	page, err := q.Wallets.LedgerOf(ctx, ids.Tenant.Parse(tenant), paging.Request{First: first, After: after})
	return presentLedger(q.App, page), err
}

func (m mutation) WalletCredit(ctx context.Context, in generated.WalletCreditInput) (*generated.WalletPayload, error) {
	after, err := m.Wallets.Credit(ctx, wallet.Credit{
		TenantID: ids.Tenant.Parse(in.TenantID), Amount: in.Amount, Note: in.Note, IdempotencyKey: in.IdempotencyKey,
	})
	return walletPayload(ctx, after, err)
}

func (m mutation) LedgerReverse(
	ctx context.Context, in generated.LedgerReverseInput,
) (*generated.WalletPayload, error) {
	after, err := m.Wallets.Reverse(ctx, ids.Tenant.Parse(in.TenantID),
		ids.Transaction.Parse(in.TransactionID), in.Note)
	return walletPayload(ctx, after, err)
}

func (m mutation) TenantTermsSet(ctx context.Context, in generated.TenantTermsInput) (*generated.WalletPayload, error) {
	after, err := m.Wallets.SetTerms(ctx, ids.Tenant.Parse(in.TenantID), wallet.Terms{
		PricePerLink: in.PricePerLink, LinkQuota: in.LinkQuota, DomainQuota: in.DomainQuota,
		MemberQuota: in.MemberQuota,
	})
	return walletPayload(ctx, after, err)
}
