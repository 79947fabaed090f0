package payments

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Rule says when a saved card is charged, in minor units.
type Rule struct {
	// Amount is charged when the balance is under Below, or cannot pay for a plan that is about to renew.
	Below, Amount int64
	// MonthlyCeiling bounds the automatic top-ups of a UTC month.
	MonthlyCeiling int64
}

// Automatic is a wallet's rule, and how it is going.
type Automatic struct {
	Rule
	// Card is empty until the first payment has saved one. Paused is the reason, or empty.
	Card, Paused     string
	ConsentedAt      time.Time
	ChargedThisMonth int64
}

// chargedSQL sums the automatic top-ups of the rule a since $1, those in flight included.
const chargedSQL = `(SELECT coalesce(sum(amount), 0)::bigint FROM top_ups
	WHERE tenant_id = a.tenant_id AND automatic AND status <> 'failed' AND created_at >= $1)`

var errNoRule = fault.New(fault.InvalidInput, "Automatic top-up is not set up.")

// Automatic returns the rule of the caller's wallet, if it has one.
func (s *Service) Automatic(ctx context.Context) (found *Automatic, err error) {
	if ctx, _, err = s.Wallets.AsPayer(ctx, access.WalletRead); err != nil {
		return nil, err
	}
	rows, err := store.Rows[Automatic](ctx, s.Store, `
		SELECT below, amount, ceiling, card_label, paused, consented_at, `+chargedSQL+` FROM auto_top_ups a`,
		wallet.MonthOf(s.Now()))
	if len(rows) > 0 {
		found = &rows[0]
	}
	return found, err
}

// checkConsent takes a person's word, and no key's, for charging a card.
func (s *Service) checkConsent(ctx context.Context, rule Rule, consent bool) error {
	_, err := access.Require(ctx, access.WalletWrite)
	_, notPerson := access.SignedIn(ctx)
	switch err := cmp.Or(err, notPerson, s.checkAmount(rule.Amount)); {
	case err != nil:
		return err
	case rule.Below < 1 || rule.Below > MaxTopUp:
		return fault.At("below", fault.InvalidInput, "This must be between %s and %s.", s.Wallets.Money(1),
			s.Wallets.Money(MaxTopUp))
	case rule.MonthlyCeiling < rule.Amount || rule.MonthlyCeiling > wallet.MaxAmount:
		return fault.At("monthlyCeiling", fault.InvalidInput, "The ceiling must allow at least one top-up.")
	case !consent:
		return fault.At("consent", fault.InvalidInput, "Agree to these charges to turn them on.")
	}
	return nil
}

// BeginAutomatic returns a first top-up, whose card the rule then charges. It replaces any earlier rule and card.
func (s *Service) BeginAutomatic(ctx context.Context, rule Rule, consent bool) (*ent.TopUp, error) {
	if err := s.checkConsent(ctx, rule, consent); err != nil {
		return nil, err
	}
	return s.begin(ctx, rule.Amount, "", &rule)
}

func (s *Service) keepRule(ctx context.Context, tx *store.Tx, payer uuid.UUID, rule Rule, first uuid.UUID) error {
	tx.Queue(ctx, `
		INSERT INTO auto_top_ups (id, tenant_id, below, amount, ceiling, first_top_up, provider, email, consented_at)
		SELECT tenant_id, tenant_id, $1, amount, $2, id, provider, email, $3 FROM top_ups WHERE id = $4
		ON CONFLICT (tenant_id) DO UPDATE SET below = $1, amount = excluded.amount, ceiling = $2, consented_at = $3,
			first_top_up = $4, provider = excluded.provider, email = excluded.email, card = '', card_label = '',
				paused = ''`,
		rule.Below, rule.MonthlyCeiling, s.Now(), first)
	return s.recordConsent(ctx, tx, payer, rule)
}

func (s *Service) recordConsent(ctx context.Context, tx *store.Tx, payer uuid.UUID, rule Rule) error {
	money := s.Wallets.Money
	return s.Audit.Record(ctx, tx, audit.Event{Action: audit.AutoTopUpAgree, In: payer, Detail: fmt.Sprintf(
		"%s below %s, and at most %s a month", money(rule.Amount), money(rule.Below), money(rule.MonthlyCeiling))})
}

// ChangeAutomatic replaces the rule, keeps the card, and ends a pause.
func (s *Service) ChangeAutomatic(ctx context.Context, rule Rule, consent bool) error {
	ctx, payer, err := s.Wallets.AsPayer(ctx, access.WalletWrite)
	if err := cmp.Or(err, s.checkConsent(ctx, rule, consent)); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		changed, err := store.Column[int](ctx, tx, `
			UPDATE auto_top_ups SET below = $1, amount = $2, ceiling = $3, consented_at = $4, paused = ''
			WHERE card <> '' RETURNING 1`, rule.Below, rule.Amount, rule.MonthlyCeiling, s.Now())
		if len(changed) == 0 {
			return cmp.Or(err, error(errNoRule))
		}
		return s.recordConsent(ctx, tx, payer, rule)
	})
}

// StopAutomatic forgets the rule and the card. A charge that has begun is finished.
func (s *Service) StopAutomatic(ctx context.Context) error {
	ctx, payer, err := s.Wallets.AsPayer(ctx, access.WalletWrite)
	if err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		stopped, err := store.Column[int](ctx, tx, `DELETE FROM auto_top_ups RETURNING 1`)
		if len(stopped) == 0 {
			return cmp.Or(err, error(errNoRule))
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.AutoTopUpStop, In: payer})
	})
}
