package graph

import (
	"context"

	"waypost/graph/generated"
	"waypost/internal/ids"
	"waypost/internal/wallet"
)

func (r tenantResolver) Wallet(ctx context.Context, _ *generated.Tenant) (*wallet.Wallet, error) {
	found, err := r.Wallets.Get(ctx)
	return &found, err
}

func (m mutation) WalletCredit(ctx context.Context, in generated.WalletCreditInput) (*generated.WalletPayload, error) {
	credited, err := m.Wallets.Credit(ctx, wallet.Credit{
		TenantID: ids.Tenant.Parse(in.TenantID), Amount: in.Amount, Note: in.Note, IdempotencyKey: in.IdempotencyKey,
	})
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.WalletPayload{UserErrors: problems}, err
	}
	return &generated.WalletPayload{Wallet: &credited}, nil
}
