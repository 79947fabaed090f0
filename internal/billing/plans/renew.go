package plans

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Warning is how long before a plan is dropped its admins hear that it cannot be paid.
const Warning = 3 * 24 * time.Hour

// Renew pays for the months that are due. A plan that cannot be paid gets a warning, and then falls back to paying as
// it goes.
func (s *Service) Renew(ctx context.Context) error {
	due, err := store.Rows[struct {
		Payer     uuid.UUID
		Name      string
		Suspended bool
	}](access.AcrossTenants(ctx), s.Store, `
		SELECT tenant_id, name, suspended_at IS NOT NULL FROM subscriptions JOIN tenants t ON t.id = tenant_id
		WHERE ends_at <= $1`, s.Now().Add(Warning))
	for _, tenant := range due {
		inside := access.InTenant(access.AsPlatform(ctx), tenant.Payer)
		err = errors.Join(err, s.change(inside, func(ctx context.Context, one step) error {
			return one.renew(ctx, tenant.Name, tenant.Suspended)
		}))
	}
	return err
}

func (s step) renew(ctx context.Context, tenantName string, suspended bool) error {
	p, now := s.current, s.Now()
	if p == nil || p.EndsAt.Sub(now) > Warning {
		return nil
	}
	over, stopping := !now.Before(p.EndsAt), p.Ending || suspended || s.wallet.PerThousand() == 0
	affordable := s.wallet.Balance.Amount >= p.Plan.Price
	tell := func(subject, text string) error {
		return s.Mail.EnqueueToAdmins(ctx, s.tx, s.wallet.Payer, mail.Message{
			Subject: subject, Paragraphs: []string{text, "Existing links keep working, whatever happens."},
			Button: "Open billing", Path: wallet.BillingPath(s.wallet.Payer),
		})
	}
	drop := func() error {
		return cmp.Or(s.end(ctx),
			s.Audit.Record(ctx, s.tx, audit.Event{Action: audit.PlanEnd, Label: p.Plan.Name, Over: s.wallet.Payer}))
	}
	switch {
	case !over && (stopping || affordable):
		return nil
	case stopping:
		return drop()
	case affordable:
		if now.Sub(p.EndsAt) > time.Hour { // Nobody pays for time that they did not have.
			p.Since, p.Months = now, 0
		}
		return s.pay(ctx, *p)
	case over && p.WarnedAt != nil && now.Sub(*p.WarnedAt) >= Warning:
		return cmp.Or(drop(), tell("Your plan has ended", fmt.Sprintf(
			"The wallet of “%s” could not pay for the plan “%s”, so it now pays for each link.", tenantName,
			p.Plan.Name)))
	}
	if over {
		s.tx.Queue(ctx, `UPDATE wallets SET plan_links = 0 WHERE plan_links > 0`)
	}
	if p.WarnedAt != nil {
		return nil
	}
	s.tx.Queue(ctx, `UPDATE subscriptions SET warned_at = $1`, now)
	return tell("Your plan cannot be renewed", fmt.Sprintf(
		"The plan “%s” costs %s, and the wallet of “%s” has %s. "+
			"Add funds by %s (UTC), or you will pay for each link instead.",
		p.Plan.Name, s.Wallets.Money(p.Plan.Price), tenantName, s.wallet.Balance,
		now.Add(Warning).UTC().Format("2 January, 15:04")))
}
