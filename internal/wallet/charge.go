package wallet

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent/ledgerentry"
	"waypost/internal/access"
	"waypost/internal/fault"
	"waypost/internal/store"
)

// CommitWithCharge adds the price of a link to the batch that makes it, and commits. The debit
// comes last, since it locks the wallet.
func (s *Service) CommitWithCharge(ctx context.Context, batch *store.Batch, linkID uuid.UUID, at time.Time) error {
	tenant, _, err := access.Reach(ctx)
	if err != nil {
		return err
	}
	price := s.settings.PricePerLink
	if price > 0 {
		batch.Add(`
			WITH charge AS (
				INSERT INTO ledger_transactions (id, tenant_id, kind, link_id, created_at) VALUES ($1, $2, 'link_charge', $3, $4)
			)
			INSERT INTO ledger_entries (id, tenant_id, transaction_id, account, amount)
			VALUES ($5, $2, $1, 'wallet', -$7::bigint), ($6, $2, $1, 'revenue', $7)`, newID(), tenant, linkID, at, newID(), newID(), price)
		batch.Add(`UPDATE wallets SET balance = balance - $2 WHERE tenant_id = $1`, tenant, price)
	}
	if err := s.store.Commit(ctx, batch); !store.Violates(err, "wallets_balance_check") {
		return err
	}
	current, err := s.read(ctx, s.store.Ent)
	if err != nil {
		return err
	}
	return fault.New(fault.InsufficientFunds, "A link costs %s and your balance is %s. Add at least %s.",
		current.PricePerLink, current.Balance, s.money(max(1, price-current.Balance.Amount)))
}

func newID() uuid.UUID { return uuid.Must(uuid.NewV7()) }

// post writes both sides of a movement in one statement, which is where the database checks them.
func post(ctx context.Context, tx *store.Tx, transaction uuid.UUID, from, to ledgerentry.Account, amount int64) error {
	return tx.Ent.LedgerEntry.CreateBulk(
		tx.Ent.LedgerEntry.Create().SetTransactionID(transaction).SetAccount(from).SetAmount(-amount),
		tx.Ent.LedgerEntry.Create().SetTransactionID(transaction).SetAccount(to).SetAmount(amount),
	).Exec(ctx)
}
