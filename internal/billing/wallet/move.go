package wallet

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
	"waypost/internal/safety/trust"
)

// Movement is money that goes to a tenant from one of the platform's accounts, or back if Amount is negative.
type Movement struct {
	Kind            ledgertransaction.Kind
	From            ledgerentry.Account
	Amount          int64
	Note            string
	IdempotencyKey  *string
	TopUp, Reverses *uuid.UUID
}

// Move posts a movement for the tenant in the context, or for its organisation. Money
// that comes in pays any debt first, and
// what the balance cannot cover of money that goes out becomes debt.
func (s *Service) Move(ctx context.Context, tx *store.Tx, m Movement) error {
	ctx, _, err := LockPayer(ctx, tx)
	if err != nil {
		return err
	}
	row, err := tx.Ent.Wallet.Query().Only(ctx)
	if err != nil {
		return err
	}
	net := row.Balance - row.Debt + m.Amount
	if net > MaxAmount || net < -MaxAmount {
		return fault.At("amount", fault.InvalidInput, "A balance cannot be more than %s.", s.Money(MaxAmount))
	}
	balance, debt := max(net, 0), max(-net, 0)
	transaction, err := tx.Ent.LedgerTransaction.Create().SetKind(m.Kind).SetNote(m.Note).
		SetNillableIdempotencyKey(m.IdempotencyKey).
		SetNillableTopUpID(m.TopUp).SetNillableReversesID(m.Reverses).SetCreatedAt(s.Now()).Save(ctx)
	if err != nil {
		return err
	}
	var entries []*ent.LedgerEntryCreate
	for account, amount := range map[ledgerentry.Account]int64{
		m.From: -m.Amount, ledgerentry.AccountWallet: balance - row.Balance, ledgerentry.AccountDebt: row.Debt - debt,
	} {
		if amount != 0 {
			entries = append(entries,
				tx.Ent.LedgerEntry.Create().SetTransactionID(transaction.ID).SetAccount(account).SetAmount(amount))
		}
	}
	// One statement, which is where the database checks that the entries sum to zero.
	if err := tx.Ent.LedgerEntry.CreateBulk(entries...).Exec(ctx); err != nil {
		return err
	}
	if err := noteForTrust(ctx, tx, row.TenantID, m); err != nil {
		return err
	}
	if err := s.announceMovement(ctx, tx, transaction, m.Amount, balance, debt); err != nil {
		return err
	}
	if debt > row.Debt {
		if err := s.tellOfDebt(ctx, tx, row.TenantID, m, debt); err != nil {
			return err
		}
	}
	return tx.Ent.Wallet.Update().SetBalance(balance).SetDebt(debt).Exec(ctx)
}

// noteForTrust leaves out what costs a stranger nothing: gifts, a charge given back, and pooling.
func noteForTrust(ctx context.Context, tx *store.Tx, tenant uuid.UUID, m Movement) error {
	if m.Kind == ledgertransaction.KindSignUpCredit || m.Kind == ledgertransaction.KindPromo ||
		m.Kind == ledgertransaction.KindBonus || m.From == ledgerentry.AccountRevenue ||
		m.From == ledgerentry.AccountPool {
		return nil
	}
	if m.Kind == ledgertransaction.KindDispute && m.Amount < 0 {
		if err := trust.Rule(ctx, tx, tenant, trust.Chargeback); err != nil {
			return err
		}
	}
	return trust.NoteFunds(ctx, tx, tenant, m.Amount)
}
