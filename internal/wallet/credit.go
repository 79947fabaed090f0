package wallet

import (
	"cmp"
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/internal/access"
	"waypost/internal/audit"
	"waypost/internal/fault"
	"waypost/internal/store"
)

const (
	maxNoteChars = 1000
	maxKeyChars  = 255
)

// Credit is money that an operator adds by hand.
type Credit struct {
	TenantID       uuid.UUID
	Amount         int64
	Note           string
	IdempotencyKey string
}

func (c Credit) check() error {
	if c.Amount <= 0 || c.Amount > MaxAmount {
		return fault.At("amount", fault.InvalidInput, "The amount must be between 1 and %d minor units.", MaxAmount)
	}
	return cmp.Or(fault.RequireText("note", c.Note, maxNoteChars), fault.RequireText("idempotencyKey", c.IdempotencyKey, maxKeyChars))
}

// Credit adds to a tenant's balance, once per idempotency key.
func (s *Service) Credit(ctx context.Context, credit Credit) (result Wallet, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return result, err
	}
	if err := credit.check(); err != nil {
		return result, err
	}
	ctx = access.InTenant(ctx, credit.TenantID)
	err = s.store.InTx(ctx, func(tx *store.Tx) error {
		if err := s.credit(ctx, tx, credit); err != nil {
			return err
		}
		result, err = s.read(ctx, tx.Ent)
		return err
	})
	return result, err
}

func (s *Service) credit(ctx context.Context, tx *store.Tx, credit Credit) error {
	unknown := fault.At("tenantId", fault.NotFound, "There is no such tenant.")
	if credit.TenantID == uuid.Nil {
		return unknown
	}
	// The lock also makes concurrent repeats take turns.
	row, err := tx.Ent.Wallet.Query().ForUpdate().Only(ctx)
	if ent.IsNotFound(err) {
		return unknown
	} else if err != nil {
		return err
	}
	earlier, err := tx.Ent.LedgerTransaction.Query().Where(ledgertransaction.IdempotencyKey(credit.IdempotencyKey)).Only(ctx)
	if err == nil {
		return sameCredit(ctx, tx, earlier, credit)
	} else if !ent.IsNotFound(err) {
		return err
	}
	if row.Balance > MaxAmount-credit.Amount {
		return fault.At("amount", fault.InvalidInput, "A balance cannot be more than %s.", s.money(MaxAmount))
	}
	transaction, err := tx.Ent.LedgerTransaction.Create().SetKind(ledgertransaction.KindCredit).
		SetIdempotencyKey(credit.IdempotencyKey).SetNote(credit.Note).SetCreatedAt(s.now()).Save(ctx)
	if err != nil {
		return err
	}
	if err := post(ctx, tx, transaction.ID, ledgerentry.AccountGrants, ledgerentry.AccountWallet, credit.Amount); err != nil {
		return err
	}
	if err := s.audit.Record(ctx, tx, audit.Event{Action: audit.WalletCredit, Detail: s.money(credit.Amount).String(), Over: credit.TenantID}); err != nil {
		return err
	}
	return tx.Ent.Wallet.Update().AddBalance(credit.Amount).Exec(ctx)
}

func sameCredit(ctx context.Context, tx *store.Tx, earlier *ent.LedgerTransaction, credit Credit) error {
	same, err := tx.Ent.LedgerEntry.Query().Where(ledgerentry.TransactionID(earlier.ID), ledgerentry.Amount(credit.Amount)).Exist(ctx)
	if err == nil && (!same || earlier.Note != credit.Note) {
		return fault.At("idempotencyKey", fault.IdempotencyConflict, "This key was already used for a different credit.")
	}
	return err
}
