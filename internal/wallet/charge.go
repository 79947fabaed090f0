package wallet

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/ent/wallet"
	"waypost/internal/fault"
	"waypost/internal/store"
)

// ChargeForLink takes the price of a link from the tenant in the context. It locks the wallet, so
// it must be the last thing before the commit.
func (s *Service) ChargeForLink(ctx context.Context, tx *store.Tx, linkID uuid.UUID, at time.Time) error {
	price := s.settings.PricePerLink
	if price == 0 {
		return nil
	}
	charge, err := tx.Ent.LedgerTransaction.Create().SetKind(ledgertransaction.KindLinkCharge).SetLinkID(linkID).SetCreatedAt(at).Save(ctx)
	if err != nil {
		return err
	}
	if err := post(ctx, tx, charge.ID, ledgerentry.AccountWallet, ledgerentry.AccountRevenue, price); err != nil {
		return err
	}
	debited, err := tx.Ent.Wallet.Update().Where(wallet.BalanceGTE(price)).AddBalance(-price).Save(ctx)
	if err != nil || debited == 1 {
		return err
	}
	current, err := s.read(ctx, tx.Ent)
	if err != nil {
		return err
	}
	return fault.New(fault.InsufficientFunds, "A link costs %s and your balance is %s. Add at least %s.",
		current.PricePerLink, current.Balance, s.money(max(1, price-current.Balance.Amount)))
}

// post writes both sides of a movement in one statement, which is where the database checks them.
func post(ctx context.Context, tx *store.Tx, transaction uuid.UUID, from, to ledgerentry.Account, amount int64) error {
	return tx.Ent.LedgerEntry.CreateBulk(
		tx.Ent.LedgerEntry.Create().SetTransactionID(transaction).SetAccount(from).SetAmount(-amount),
		tx.Ent.LedgerEntry.Create().SetTransactionID(transaction).SetAccount(to).SetAmount(amount),
	).Exec(ctx)
}
