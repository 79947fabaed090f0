package wallet

import (
	"context"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/ledgertransaction"
	"waypost/internal/core/ids"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// announced is money as webhooks show it, which is as the API does.
func (m Money) announced() map[string]any {
	return map[string]any{"amount": m.Amount, "currency": m.Currency}
}

func (s *Service) announceMovement(
	ctx context.Context, tx *store.Tx, posted *ent.LedgerTransaction, amount, balance, debt int64,
) error {
	kind := webhooks.WalletCredited
	if amount < 0 {
		kind = webhooks.WalletDebited
	}
	// A restored database learns of a payment again, and a caller may repeat a credit to it.
	var key string
	if posted.Kind == ledgertransaction.KindTopUp && posted.TopUpID != nil {
		key = "top-up " + posted.TopUpID.String()
	} else if posted.IdempotencyKey != nil {
		key = "credit " + *posted.IdempotencyKey
	}
	return webhooks.Emit(ctx, tx, posted.TenantID, posted.CreatedAt,
		webhooks.Event{Type: kind, Key: key, Data: map[string]any{
			"transactionId": ids.Transaction.Format(posted.ID), "kind": strings.ToUpper(string(posted.Kind)),
			"amount": s.Money(amount).announced(), "balance": s.Money(balance).announced(),
			"debt": s.Money(debt).announced(),
		}})
}

func (s *Service) announceLowBalance(ctx context.Context, tx *store.Tx, tenant uuid.UUID, w Wallet) error {
	return webhooks.Emit(ctx, tx, tenant, s.Now(), webhooks.Event{Type: webhooks.WalletLowBalance, Data: map[string]any{
		"balance": w.Balance.announced(), "lowBalance": w.LowBalance.announced(), "linksLeft": w.LinksLeft(),
	}})
}
