package payments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/topup"
	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/plans"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// lastCharge is within the day for which Stripe knows a repeated request.
const lastCharge = 20 * time.Hour

// TopUpWhereDue saves the cards of first payments, and begins a top-up for each wallet whose rule asks for one.
func (s *Service) TopUpWhereDue(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	unsaved := s.saveCards(ctx)
	return errors.Join(unsaved, s.Store.InTx(ctx, func(tx *store.Tx) error {
		// One round at a time, so that each sees the last one's top-ups, and a wallet has one in flight at most.
		tx.Queue(ctx, store.LockSQL, "automatic top-ups")
		due, err := store.Rows[struct {
			Payer                 uuid.UUID
			Provider, Email, Card string
			Amount                int64
		}](ctx, tx, `
			SELECT a.tenant_id, provider, email, card, amount
			FROM auto_top_ups a JOIN wallets w USING (tenant_id) JOIN tenants t ON t.id = a.tenant_id
			WHERE card <> '' AND paused = '' AND provider = ANY($3) AND suspended_at IS NULL AND debt = 0
				AND (SELECT live FROM installation) AND amount + `+chargedSQL+` <= ceiling
				AND balance < greatest(below, (SELECT (plan ->> 'price')::bigint FROM subscriptions
					WHERE tenant_id = a.tenant_id AND NOT ending AND ends_at < $2))
				AND NOT EXISTS (SELECT FROM top_ups WHERE tenant_id = a.tenant_id AND automatic AND status = 'pending')
			LIMIT 500 FOR SHARE OF a`,
			// A day before a plan's warning would be sent.
			wallet.MonthOf(s.Now()), s.Now().Add(plans.Warning+24*time.Hour), slices.Collect(maps.Keys(s.providers())))
		for i := 0; i < len(due) && err == nil; i++ {
			draft := tx.Ent.TopUp.Create().SetAutomatic(true).SetProvider(due[i].Provider).SetEmail(due[i].Email).
				SetCard(due[i].Card)
			_, err = s.record(access.InTenant(ctx, due[i].Payer), tx, draft, due[i].Amount)
		}
		return err
	}))
}

func (s *Service) saveCards(ctx context.Context) error {
	paid, err := store.Rows[struct {
		ID, Payer           uuid.UUID
		Provider, PaymentID string
	}](ctx, s.Store, `
		SELECT t.id, a.tenant_id, t.provider, payment_id FROM auto_top_ups a JOIN top_ups t ON t.id = first_top_up
		WHERE a.card = '' AND paused = '' AND status = 'paid' AND t.provider = ANY($1)`,
		slices.Collect(maps.Keys(s.providers())))
	for _, first := range paid {
		card, failure := s.providers()[first.Provider].SavedCard(ctx, referenceOf(first.ID), first.PaymentID)
		if failure == nil {
			failure = s.Store.InTx(ctx, func(tx *store.Tx) error {
				if card.Token == "" {
					return s.pause(ctx, tx, first.Payer, "What you paid with cannot be charged again.")
				}
				return tx.Write(ctx, `
					UPDATE auto_top_ups SET card = $3, card_label = $4 WHERE tenant_id = $1 AND first_top_up = $2`,
					first.Payer, first.ID, card.Token, card.Label)
			})
		}
		err = errors.Join(err, failure)
	}
	return err
}

// chargeCard can be repeated, since the provider knows the top-up's reference. A restored copy charges nobody.
func (s *Service) chargeCard(ctx context.Context, row *ent.TopUp) (*ent.TopUp, error) {
	through, configured := s.providers()[row.Provider]
	var live bool
	if err := s.Store.QueryRow(ctx, `SELECT live FROM installation`).Scan(&live); err != nil || !live || !configured {
		return row, err
	}
	payment, err := through.ChargeCard(ctx, provider.Order{
		Reference: referenceOf(row.ID), Email: row.Email, Price: priceOf(row), Tenant: row.TenantID.String(),
		Description: s.Brand.ServiceName + " credit",
	}, row.Card)
	if err != nil {
		return nil, fmt.Errorf("charge a card at %s: %w", row.Provider, err)
	}
	if err := row.Update().SetCheckoutID(payment.CheckoutID).Exec(ctx); err != nil {
		return nil, err
	}
	if err := s.applyPayment(ctx, row.Provider, payment); err != nil {
		return nil, err
	}
	return s.Store.Ent.TopUp.Get(ctx, row.ID)
}

// pauseAfter is for a top-up that is about to be marked as failed.
func (s *Service) pauseAfter(ctx context.Context, tx *store.Tx, row *ent.TopUp, reason string) error {
	if !row.Automatic || row.Status != topup.StatusPending {
		return nil
	}
	return s.pause(ctx, tx, row.TenantID, fmt.Sprintf("%.200s", cmp.Or(reason, "The card was declined.")))
}

// pause stops a wallet's rule until a person agrees to it again, and tells its admins once.
func (s *Service) pause(ctx context.Context, tx *store.Tx, tenant uuid.UUID, reason string) error {
	paused, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), tx, `
		UPDATE auto_top_ups SET paused = $2 WHERE tenant_id = payer_of($1) AND paused = '' RETURNING tenant_id`,
		tenant, reason)
	if len(paused) == 0 {
		return err
	}
	return s.Mail.EnqueueToAdmins(access.InTenant(ctx, paused[0]), tx, paused[0], mail.Message{
		Subject: "Automatic top-up is paused",
		Paragraphs: []string{
			reason, "No card is charged until you resume it or save another. Existing links keep working.",
		},
		Button: "Open billing", Path: wallet.BillingPath(paused[0]),
	})
}
