package wallet

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	maxNoteChars = 1000
	maxKeyChars  = 255
)

var errNoTenant = fault.At("tenantId", fault.NotFound, "There is no such tenant.")

// Credit is money that an operator adds by hand.
type Credit struct {
	TenantID       uuid.UUID
	Amount         int64
	Note           string
	IdempotencyKey string
}

func (s *Service) errOutOfRange(amount, least int64) error {
	if amount < least {
		return fault.At("amount", fault.InvalidInput, "The amount must be at least %s.", s.Money(least))
	}
	return fault.At("amount", fault.InvalidInput, "The amount can be at most %s.", s.Money(MaxAmount))
}

func (s *Service) checkCredit(c Credit) error {
	if c.Amount <= 0 || c.Amount > MaxAmount {
		return s.errOutOfRange(c.Amount, 1)
	}
	return cmp.Or(fault.RequireText("note", c.Note, maxNoteChars),
		fault.RequireText("idempotencyKey", c.IdempotencyKey, maxKeyChars))
}

// Credit adds to a tenant's balance, once per idempotency key.
func (s *Service) Credit(ctx context.Context, credit Credit) (Wallet, error) {
	return s.operate(ctx, credit.TenantID, func(ctx context.Context, tx *store.Tx, payer uuid.UUID) error {
		if err := s.checkCredit(credit); err != nil {
			return err
		}
		if err := refuseOwn(ctx, tx); err != nil {
			return err
		}
		earlier, err := tx.Ent.LedgerTransaction.Query().
			Where(ledgertransaction.IdempotencyKey(credit.IdempotencyKey)).Only(ctx)
		if err == nil {
			return sameCredit(ctx, tx, earlier, credit)
		} else if !ent.IsNotFound(err) {
			return err
		}
		err = s.Move(ctx, tx, Movement{
			Kind: ledgertransaction.KindCredit, From: ledgerentry.AccountGrants, Amount: credit.Amount,
			Note: credit.Note, IdempotencyKey: &credit.IdempotencyKey,
		})
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.WalletCredit, Detail: s.Money(credit.Amount).String(), Over: payer,
		})
	})
}

func sameCredit(ctx context.Context, tx *store.Tx, earlier *ent.LedgerTransaction, credit Credit) error {
	same, err := tx.Ent.LedgerEntry.Query().
		Where(ledgerentry.TransactionID(earlier.ID), ledgerentry.AccountEQ(ledgerentry.AccountGrants),
			ledgerentry.Amount(-credit.Amount)).Exist(ctx)
	if err == nil && (!same || earlier.Note != credit.Note) {
		return fault.At("idempotencyKey", fault.IdempotencyConflict,
			"This key was already used for a different credit.")
	}
	return err
}

// Reverse corrects a credit or a charge with an equal and opposite transaction, once. Money that
// came through a provider goes back through it.
func (s *Service) Reverse(ctx context.Context, tenant, transaction uuid.UUID, note string) (Wallet, error) {
	return s.operate(ctx, tenant, func(ctx context.Context, tx *store.Tx, payer uuid.UUID) error {
		if err := fault.RequireText("note", note, maxNoteChars); err != nil {
			return err
		}
		if err := refuseOwn(ctx, tx); err != nil {
			return err
		}
		original, err := tx.Ent.LedgerTransaction.Get(ctx, transaction)
		if ent.IsNotFound(err) {
			return fault.At("transactionId", fault.NotFound, "There is no such transaction.")
		} else if err != nil {
			return err
		}
		if !reversible(original.Kind) || original.Price != nil && *original.Price == 0 {
			return fault.At("transactionId", fault.InvalidInput,
				"Only a credit or a link's charge can be reversed. Refund a top-up at the payment provider.")
		}
		back := Movement{Kind: ledgertransaction.KindReversal, Note: note, Reverses: &transaction}
		err = tx.QueryRow(ctx, `
			SELECT account, amount FROM `+AllEntries+` WHERE transaction_id = $1 AND account NOT IN ('wallet', 'debt')`,
			transaction).Scan(&back.From, &back.Amount)
		if err != nil {
			return err
		}
		err = s.Move(ctx, tx, back)
		if store.Violates(err, "ledger_transactions_one_reversal") {
			return fault.At("transactionId", fault.InvalidInput, "This transaction has already been reversed.")
		} else if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.WalletReverse, Detail: s.Money(back.Amount).String(), Over: payer,
		})
	})
}

func reversible(kind ledgertransaction.Kind) bool {
	return kind == ledgertransaction.KindCredit || kind == ledgertransaction.KindSignUpCredit ||
		kind == ledgertransaction.KindLinkCharge || kind == ledgertransaction.KindPromo
}

// operate lets an operator change one tenant's wallet, under its lock, and returns it afterwards.
// The change is made in the payer, which it is given.
func (s *Service) operate(
	ctx context.Context, tenant uuid.UUID, change func(context.Context, *store.Tx, uuid.UUID) error,
) (after Wallet, err error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return after, err
	}
	if tenant == uuid.Nil {
		return after, errNoTenant
	}
	ctx = access.InTenant(ctx, tenant)
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		inPayer, payer, err := LockPayer(ctx, tx)
		if err == nil {
			_, err = s.Read(ctx, tx)
		}
		if err == nil {
			err = change(inPayer, tx, payer)
		}
		if err != nil {
			return err
		}
		after, err = s.Read(ctx, tx)
		return err
	})
	return after, err
}

func refuseOwn(ctx context.Context, tx *store.Tx) error {
	caller, _ := access.Caller(ctx)
	payer, _, _ := access.Reach(ctx)
	var own bool
	err := tx.QueryRow(access.AcrossTenants(ctx), `
		SELECT EXISTS (SELECT FROM memberships WHERE user_id = $1 AND payer_of(tenant_id) = $2)`, caller.UserID,
		payer).Scan(&own)
	if own {
		return fault.New(fault.Forbidden,
			"You are a member of this workspace, so another operator must change its balance or price.")
	}
	return err
}

// GrantSignUpCredit pays the tenant in the context, unless this verified address has ever been paid.
func (s *Service) GrantSignUpCredit(ctx context.Context, tx *store.Tx, email string) error {
	list, err := s.PriceList(ctx, tx)
	if err != nil || s.Welcome(list) == 0 {
		return err
	}
	result, err := tx.Exec(ctx, `
		INSERT INTO sign_up_credits VALUES ($1) ON CONFLICT DO NOTHING`, Mailbox(email))
	if err != nil {
		return err
	}
	if result.RowsAffected() == 0 {
		return nil
	}
	return s.Move(ctx, tx, Movement{
		Kind: ledgertransaction.KindSignUpCredit, From: ledgerentry.AccountGrants, Amount: s.Welcome(list),
	})
}

// Mailbox is a hash of an address, without the parts that its owner can vary at will.
func Mailbox(email string) []byte {
	name, domain, _ := strings.Cut(email, "@")
	name, _, _ = strings.Cut(name, "+")
	if domain == "gmail.com" || domain == "googlemail.com" {
		name, domain = strings.ReplaceAll(name, ".", ""), "gmail.com"
	}
	return keyring.Fingerprint(name + "@" + domain)
}
