package payments

import (
	"cmp"
	"context"
	"fmt"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/ent/topup"
	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// inTurn makes everything that is heard of one payment take turns.
func (s *Service) inTurn(
	ctx context.Context, from, paymentID string, work func(context.Context, *store.Tx) error,
) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "payment "+from+" "+paymentID); err != nil {
			return err
		}
		return work(ctx, tx)
	})
}

// applyPayment credits a top-up the first time that it is said to be paid in full.
func (s *Service) applyPayment(ctx context.Context, from string, payment provider.Payment) error {
	id, _ := uuid.Parse(payment.Reference)
	if referenceOf(id) != payment.Reference || payment.Outcome == provider.Pending {
		return nil // The operator may sell other things through the same account.
	}
	payment.ID = cmp.Or(payment.ID, payment.Reference)
	return s.inTurn(ctx, from, payment.ID, func(ctx context.Context, tx *store.Tx) error {
		// The tenant is locked first, as by its deletion, which therefore comes wholly before or after.
		var payer string
		var deleted bool
		err := tx.QueryRow(ctx, `
			SELECT name, deleted_at IS NOT NULL FROM tenants WHERE id = (SELECT tenant_id FROM top_ups WHERE id = $1)
			FOR SHARE`, id).Scan(&payer, &deleted)
		if err != nil && !store.NoRows(err) {
			return err
		}
		row, err := tx.Ent.TopUp.Query().Where(topup.ID(id), topup.Provider(from), topup.StatusNEQ(topup.StatusPaid)).
			Modify(store.ForNoKeyUpdate).Only(ctx)
		switch {
		case err != nil:
			return ent.MaskNotFound(err)
		case row.CheckoutID != "" && row.CheckoutID != payment.CheckoutID:
			return nil // Anyone can put our reference on another of the account's pages.
		case payment.Outcome == provider.Failed:
			return cmp.Or(s.pauseAfter(ctx, tx, row, payment.Reason), fail(ctx, tx.Ent, id))
		case deleted:
			return s.noteUncredited(ctx, tx, from, id, payment, "Its workspace had been deleted.")
		case payment.Price != priceOf(row):
			return s.noteUncredited(ctx, tx, from, id, payment, "The top-up was for "+priceOf(row).String()+".")
		}
		return s.credit(access.InTenant(ctx, row.TenantID), tx, row, payment.ID, payer)
	})
}

func (s *Service) credit(ctx context.Context, tx *store.Tx, unpaid *ent.TopUp, paymentID, payer string) error {
	var number int64
	if err := tx.QueryRow(ctx, `
		UPDATE installation SET last_receipt = last_receipt + 1 RETURNING last_receipt`).Scan(&number); err != nil {
		return err
	}
	row, err := unpaid.Update().SetStatus(topup.StatusPaid).SetPaymentID(paymentID).SetPaidAt(s.Now()).
		SetReceiptNumber(number).SetSeller(s.Brand.Seller()).SetPayer(payer).SetUncredited("").
		SetEmail("").SetCard("").Save(ctx)
	if err != nil {
		return err
	}
	if unpaid.Email != "" {
		err := s.Mail.Enqueue(ctx, tx, mail.Message{
			To: unpaid.Email, Subject: "Receipt " + ReceiptNumber(row) + " from " + row.Seller.Name,
			Paragraphs: receiptLines(row),
			Button:     "See the receipt",
			Path:       wallet.BillingPath(row.TenantID) + "/receipts/" + ids.TopUp.Format(row.ID),
		})
		if err != nil {
			return err
		}
	}
	tx.Queue(access.AcrossTenants(ctx), `DELETE FROM payment_problems WHERE provider = $1 AND payment_id = $2`,
		row.Provider, paymentID)
	if err := s.move(ctx, tx, row, ledgertransaction.KindTopUp, row.Amount); err != nil {
		return err
	}
	if err := s.move(ctx, tx, row, ledgertransaction.KindBonus, row.Bonus); err != nil {
		return err
	}
	return s.takeBack(ctx, tx, row)
}

// applyClaim keeps the latest word on a refund or dispute, and settles up if the payment is known.
func (s *Service) applyClaim(ctx context.Context, from string, claim provider.Claim) error {
	if claim.PaymentID == "" || claim.Amount <= 0 {
		return nil
	}
	return s.inTurn(ctx, from, claim.PaymentID, func(ctx context.Context, tx *store.Tx) error {
		err := tx.Write(ctx, `
			INSERT INTO payment_claims AS c (provider, payment_id, kind, key, amount, stands, stage, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
			ON CONFLICT (provider, payment_id, kind, key) DO UPDATE SET amount = $5, stands = $6, stage = $7
			WHERE c.stage < $7`,
			from, claim.PaymentID, claim.Kind, claim.Key, min(claim.Amount, MaxTopUp), claim.Stands, claim.Stage,
			s.Now())
		if err != nil {
			return err
		}
		row, err := tx.Ent.TopUp.Query().Where(topup.Provider(from), topup.PaymentID(claim.PaymentID)).Only(ctx)
		if err != nil {
			return ent.MaskNotFound(err)
		}
		return s.takeBack(access.InTenant(ctx, row.TenantID), tx, row)
	})
}

// paidOutAsRefund is true of a dispute c that Paystack has settled by refunding its amount, and so reports twice.
const paidOutAsRefund = `(c.provider = 'paystack' AND c.stage > 0 AND EXISTS (
	SELECT FROM payment_claims r WHERE (r.provider, r.payment_id, r.amount) = (c.provider, c.payment_id, c.amount)
		AND r.kind IN ('refund', 'listed_refund')))`

// refundsOf is SQL for the sum of a payment's refunds. One that was listed and one that was heard of are the same if
// their amounts are.
func refundsOf(provider, paymentID string) string {
	return `(SELECT coalesce(sum(amount * times), 0) FROM (
		SELECT amount,
			greatest(count(*) FILTER (WHERE kind = 'refund'), count(*) FILTER (WHERE kind = 'listed_refund')) AS times
		FROM payment_claims WHERE provider = ` + provider + ` AND payment_id = ` + paymentID + ` AND stands
		GROUP BY amount) refunds)`
}

// takeBack moves the difference between what the claims now come to and what has been taken. So the
// result depends on neither the order of events nor their repetition, and never passes what was paid.
func (s *Service) takeBack(ctx context.Context, tx *store.Tx, row *ent.TopUp) error {
	var refunded, disputed, takenForRefunds int64
	err := tx.QueryRow(access.AcrossTenants(ctx), `
		SELECT greatest(
				`+refundsOf("$1", "$2")+`,
				coalesce(max(amount) FILTER (WHERE kind = 'refund_total'),
					0) - coalesce(sum(amount) FILTER (WHERE kind = 'refund' AND NOT stands), 0)),
			coalesce(sum(amount) FILTER (WHERE kind = 'dispute' AND stands AND NOT `+paidOutAsRefund+`), 0),
			(SELECT coalesce(sum(e.amount), 0) FROM ledger_transactions t
				JOIN ledger_entries e ON e.transaction_id = t.id
				WHERE t.top_up_id = $3 AND t.kind = 'refund' AND e.account = 'provider')
		FROM payment_claims c WHERE provider = $1 AND payment_id = $2`, row.Provider, row.PaymentID, row.ID).
		Scan(&refunded, &disputed, &takenForRefunds)
	if err != nil {
		return err
	}
	refunded = min(refunded, row.Amount)
	disputed = min(disputed, row.Amount-refunded)
	if err := s.move(ctx, tx, row, ledgertransaction.KindDispute, row.TakenBack-takenForRefunds-disputed); err != nil {
		return err
	}
	if err := s.move(ctx, tx, row, ledgertransaction.KindRefund, takenForRefunds-refunded); err != nil {
		return err
	}
	kept := func(takenBack int64) int64 { return wallet.Share(row.Bonus, row.Amount-takenBack, row.Amount) }
	if err := s.move(ctx, tx, row, ledgertransaction.KindBonus,
		kept(refunded+disputed)-kept(row.TakenBack)); err != nil {
		return err
	}
	if refunded+disputed > row.TakenBack { // Or it would charge the card for what has just gone back to it.
		if err := s.pause(ctx, tx, row.TenantID, "A payment was refunded or disputed."); err != nil {
			return err
		}
	}
	return row.Update().SetTakenBack(refunded + disputed).Exec(ctx)
}

func (s *Service) move(
	ctx context.Context, tx *store.Tx, row *ent.TopUp, kind ledgertransaction.Kind, amount int64,
) error {
	if amount == 0 {
		return nil
	}
	from := ledgerentry.AccountProvider
	if kind == ledgertransaction.KindBonus {
		from = ledgerentry.AccountGrants
	}
	return s.Wallets.Move(ctx, tx, wallet.Movement{
		Kind: kind, From: from, Amount: amount, TopUp: &row.ID,
		Note: "Receipt " + ReceiptNumber(row),
	})
}

func priceOf(row *ent.TopUp) wallet.Money {
	return wallet.Money{Amount: row.Amount, Currency: wallet.Currency(row.Currency)}
}

// ReceiptNumber is a paid top-up's number as it is printed.
func ReceiptNumber(row *ent.TopUp) string { return fmt.Sprintf("%06d", *row.ReceiptNumber) }

func receiptLines(row *ent.TopUp) []string {
	seller, tax := row.Seller, priceOf(row)
	lines := []string{fmt.Sprintf("Thank you. %s was paid on %s (UTC), and added to your wallet.", priceOf(row),
		row.PaidAt.UTC().Format("2 January 2006"))}
	if tax.Amount = seller.TaxIn(row.Amount); seller.TaxPercent > 0 {
		lines = append(lines, fmt.Sprintf("It includes %s of %s at %g%%.", tax, seller.TaxName, seller.TaxPercent))
	}
	if seller.TaxID != "" {
		lines = append(lines, fmt.Sprintf("The tax ID of %s is %s.", seller.Name, seller.TaxID))
	}
	return lines
}
