package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/identity/tenants"
)

func (r billingOfTenant) Wallet(ctx context.Context, _ *generated.Tenant) (*wallet.Wallet, error) {
	found, err := r.wallets.Get(ctx)
	return &found, err
}

func (r billingOfTenant) IsBilled(ctx context.Context, _ *generated.Tenant) (bool, error) {
	if caller, _ := access.Caller(ctx); !caller.Holds(access.WalletRead) {
		return false, nil
	}
	return r.wallets.IsBilled(ctx)
}

func (r billingOfTenant) LinkCost(ctx context.Context, _ *generated.Tenant, links int) (*wallet.Money, error) {
	cost, err := r.wallets.Quote(ctx, links)
	return &cost, err
}

func (r billingOfTenant) Usage(ctx context.Context, _ *generated.Tenant) (*tenants.Usage, error) {
	usage, err := r.tenants.Usage(ctx)
	return &usage, err
}

func (r billingOfTenant) Statement(
	ctx context.Context, _ *generated.Tenant, month *string,
) (*generated.Statement, error) {
	return presentStatement(r.wallets.Statement(ctx, value(month)))
}

func presentStatement(statement wallet.Statement, err error) (*generated.Statement, error) {
	if err != nil {
		return nil, err
	}
	shown := &generated.Statement{Month: statement.Month, Opening: &statement.Opening, Closing: &statement.Closing}
	shown.Lines = each(statement.Lines, func(line wallet.Line) generated.StatementLine {
		presented := generated.StatementLine{
			At: line.At, Kind: toEnum[generated.TransactionKind](line.Kind), Description: line.Description(),
			Note: line.Note, Amount: &line.Amount, Balance: &line.Balance, Workspace: line.Workspace,
		}
		if line.TopUp != nil {
			presented.TopUpID = new(ids.TopUp.Format(*line.TopUp))
		}
		return presented
	})
	shown.ByWorkspace = each(statement.ByWorkspace, func(s wallet.Spending) generated.Spending {
		return generated.Spending{TenantID: ids.Tenant.Format(s.WorkspaceID), Name: s.Name, Links: s.Links,
			Amount: &s.Amount}
	})
	shown.CSV, err = statement.CSV()
	return shown, err
}

func (r billingOfTenant) Ledger(
	ctx context.Context, _ *generated.Tenant, first *int, after *string,
) (*generated.LedgerConnection, error) {
	page, err := r.wallets.Ledger(ctx, paging.Request{First: first, After: after})
	return presentLedger(r.wallets, page), err
}

func presentLedger(wallets *wallet.Service, page paging.Page[wallet.Transaction]) *generated.LedgerConnection {
	return &generated.LedgerConnection{
		PageInfo: pageInfo(page, func(t wallet.Transaction) string { return paging.Cursor(t.At, t.ID) }),
		Nodes: each(page.Items, func(t wallet.Transaction) generated.LedgerTransaction {
			return generated.LedgerTransaction{
				ID: ids.Transaction.Format(t.ID), At: t.At, Kind: toEnum[generated.TransactionKind](t.Kind),
				Amount: new(wallets.Money(t.Amount)), Note: t.Note, Link: t.Link, Reversible: t.Reversible(),
			}
		}),
	}
}

func (r billingAPI) LowBalanceSet(ctx context.Context, in generated.LowBalanceInput) (*generated.WalletPayload, error) {
	after, err := r.wallets.SetLowBalance(ctx, in.Amount)
	return walletPayload(ctx, after, err)
}

func walletPayload(ctx context.Context, after wallet.Wallet, err error) (*generated.WalletPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.WalletPayload{UserErrors: problems}, err
	}
	return &generated.WalletPayload{Wallet: &after}, nil
}
