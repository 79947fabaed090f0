package payments

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Problem is a payment that was not credited or, with no PaymentID, a provider's latest refusal to open a page.
type Problem struct {
	ID                          uuid.UUID
	Provider, PaymentID, Reason string
	Amount                      int64
	Currency                    wallet.Currency
	SeenAt                      time.Time
	// TenantID is null if the payment has no top-up here.
	TenantID   uuid.NullUUID
	TenantName string
}

// Problems returns the hundred oldest that are neither dismissed nor refunded. One whose refund fails comes back.
func (s *Service) Problems(ctx context.Context) ([]Problem, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return store.Rows[Problem](access.AcrossTenants(ctx), s.Store, `
		SELECT p.id, p.provider, p.payment_id, p.reason, p.amount, p.currency, p.seen_at, w.id, coalesce(w.name, '')
		FROM payment_problems p LEFT JOIN top_ups t ON t.id = p.top_up_id LEFT JOIN tenants w ON w.id = t.tenant_id
		WHERE p.settled_at IS NULL AND p.amount > `+refundsOf("p.provider", "p.payment_id")+`
		ORDER BY p.seen_at LIMIT 100`)
}

// DismissProblem is an operator saying that it has been seen to. It moves no money.
func (s *Service) DismissProblem(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return err
	}
	done, err := s.Store.Exec(access.AcrossTenants(ctx), `
		UPDATE payment_problems SET settled_at = coalesce(settled_at, $2) WHERE id = $1`, id, s.Now())
	if err != nil {
		return err
	} else if done.RowsAffected() == 0 {
		return fault.At("id", fault.NotFound, "There is no such payment problem.")
	}
	s.Log.InfoContext(ctx, "an operator dismissed a payment problem", "id", id, "operator", access.Actor(ctx).UUID)
	return nil
}

// noteUncredited alarms once for a payment, however often it is heard of.
func (s *Service) noteUncredited(
	ctx context.Context, tx *store.Tx, from string, topUp uuid.UUID, payment provider.Payment, reason string,
) error {
	noted, err := store.Column[int](ctx, tx, `
		INSERT INTO payment_problems (provider, payment_id, top_up_id, amount, currency, reason, seen_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING RETURNING 1`,
		from, payment.ID, topUp, payment.Price.Amount, string(payment.Price.Currency), reason, s.Now())
	if len(noted) == 0 {
		return err
	}
	s.uncredited.Inc()
	s.Log.ErrorContext(ctx, "a payment was not credited", "provider", from, "reference", payment.Reference,
		"paid", payment.Price.String(), "reason", reason)
	tx.Queue(ctx, `UPDATE top_ups SET uncredited = $2 WHERE id = $1`, topUp, payment.Price.String())
	return s.tellOfUncredited(ctx, tx, payment, reason)
}

// tellOfUncredited takes the payer's address from the provider, since ours is erased with the workspace.
func (s *Service) tellOfUncredited(ctx context.Context, tx *store.Tx, payment provider.Payment, reason string) error {
	what := fmt.Sprintf("A payment of %s, with the reference %s, was not added to any wallet. %s", payment.Price,
		payment.Reference, reason)
	if payer, err := mail.Address(payment.Email); err == nil {
		err := s.Mail.Enqueue(ctx, tx, mail.Message{
			To: payer, Subject: "Your payment could not be credited",
			Paragraphs: []string{what, "The operator has been told, and can refund it. Keep this mail until then."},
		})
		if err != nil {
			return err
		}
	}
	return s.Mail.EnqueueToAdmins(ctx, tx, access.PlatformTenant, mail.Message{
		Subject: "A payment was not credited", Paragraphs: []string{what, "Refund it at the payment provider."},
		Button: "See the payment", Path: "/operator/system",
	})
}

func (s *Service) noteRefusal(ctx context.Context, from string, topUp uuid.UUID, price wallet.Money, why string) error {
	_, err := s.Store.Exec(access.AcrossTenants(ctx), `
		INSERT INTO payment_problems (provider, payment_id, top_up_id, amount, currency, reason, seen_at)
		VALUES ($1, '', $2, $3, $4, $5, $6) ON CONFLICT (provider, payment_id)
		DO UPDATE SET top_up_id = $2, amount = $3, currency = $4, reason = $5, seen_at = $6, settled_at = NULL`,
		from, topUp, price.Amount, string(price.Currency), why, s.Now())
	return err
}
