// Package plans owns monthly plans, which are paid from the wallet. None can stop an existing link.
package plans

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Service keeps the subscriptions.
type Service struct {
	Store   *store.Store
	Wallets *wallet.Service
	Audit   *audit.Log
	Mail    *mail.Mailer
	Now     func() time.Time
}

// Subscription is a wallet's plan, on the terms that were listed when it was chosen.
type Subscription struct {
	Plan wallet.Plan
	// Months have been paid, of which each ends on an anniversary of Since.
	Since            time.Time
	Months           int
	StartsAt, EndsAt time.Time
	// WarnedAt is when its admins were told that the next month cannot be paid.
	WarnedAt *time.Time
	// Ending is true once it has been cancelled.
	Ending bool
}

func find(ctx context.Context, db store.DB) (found *Subscription, err error) {
	rows, err := store.Rows[Subscription](ctx, db, `
		SELECT plan, since, months, starts_at, ends_at, warned_at, ending FROM subscriptions`)
	if len(rows) > 0 {
		found = &rows[0]
	}
	return found, err
}

// Current returns the plan of the caller's wallet, if it has one, and what a change of plan would now give back.
func (s *Service) Current(ctx context.Context) (current *Subscription, unused int64, err error) {
	if ctx, _, err = s.Wallets.AsPayer(ctx, access.WalletRead); err != nil {
		return nil, 0, err
	}
	w, err := s.Wallets.Read(ctx, s.Store)
	if err == nil {
		current, err = find(ctx, s.Store)
	}
	return current, current.unused(w, s.Now()), err
}

// unused is the smaller of the month's unused time and its unused links, so that nobody takes all the links in a day
// and is repaid for the rest of the month.
func (p *Subscription) unused(w wallet.Wallet, now time.Time) int64 {
	if p == nil || !now.Before(p.EndsAt) {
		return 0
	}
	month := p.EndsAt.Sub(p.StartsAt)
	worth := wallet.Share(p.Plan.Price, int64(min(p.EndsAt.Sub(now), month)), int64(month))
	if p.Plan.Links > 0 {
		worth = min(worth, wallet.Share(p.Plan.Price, min(w.Included, p.Plan.Links), p.Plan.Links))
	}
	return worth
}

// step is a change to one wallet's plan, under the wallet's lock.
type step struct {
	*Service
	tx      *store.Tx
	wallet  wallet.Wallet
	current *Subscription
}

func (s *Service) begin(ctx context.Context, tx *store.Tx) (_ context.Context, one step, err error) {
	one.Service, one.tx = s, tx
	if ctx, _, err = wallet.LockPayer(ctx, tx); err == nil {
		one.wallet, err = s.Wallets.Read(ctx, tx)
	}
	if err == nil {
		one.current, err = find(ctx, tx)
	}
	return ctx, one, err
}

func (s *Service) change(ctx context.Context, work func(context.Context, step) error) error {
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		ctx, one, err := s.begin(ctx, tx)
		if err != nil {
			return err
		}
		return work(ctx, one)
	})
}

// Choose begins a month of a listed plan, at the price that the caller saw, and gives back what is unused of the last.
// Choosing the present plan again only undoes its cancellation.
func (s *Service) Choose(ctx context.Context, name string, price int64) error {
	ctx, payer, err := s.Wallets.AsPayer(ctx, access.WalletWrite)
	if err != nil {
		return err
	}
	return s.change(ctx, func(ctx context.Context, one step) error {
		event := audit.Event{Action: audit.PlanChoose, Label: name, Detail: s.Wallets.Money(price).String(), In: payer}
		if p := one.current; p != nil && p.Plan.Name == name && p.Plan.Price == price && s.Now().Before(p.EndsAt) {
			if !p.Ending {
				return nil
			}
			one.tx.Queue(ctx, `UPDATE subscriptions SET ending = false`)
			return s.Audit.Record(ctx, one.tx, event)
		}
		list, err := s.Wallets.PriceList(ctx, one.tx)
		i := slices.IndexFunc(list.Plans, func(plan wallet.Plan) bool { return plan.Name == name })
		missing := price + one.wallet.Debt.Amount - one.wallet.Balance.Amount - one.current.unused(one.wallet, s.Now())
		switch {
		case err != nil:
			return err
		case i < 0 || one.wallet.PerThousand() == 0:
			return fault.At("name", fault.InvalidInput, "No such plan is offered.")
		case list.Plans[i].Price != price:
			return fault.At("price", fault.InvalidInput, "This plan now costs %s.",
				s.Wallets.Money(list.Plans[i].Price))
		case missing > 0:
			return fault.New(fault.InsufficientFunds, "Your wallet cannot pay for this plan. Add at least %s.",
				s.Wallets.Money(missing))
		}
		if err := one.end(ctx); err != nil {
			return err
		}
		if err := one.pay(ctx, Subscription{Plan: list.Plans[i], Since: s.Now()}); err != nil {
			return err
		}
		return cmp.Or(one.refuseKeepingExtras(ctx, list.Plans[i]), s.Audit.Record(ctx, one.tx, event))
	})
}

// Cancel lets the caller's plan run out with the month that is paid.
func (s *Service) Cancel(ctx context.Context) error {
	ctx, payer, err := s.Wallets.AsPayer(ctx, access.WalletWrite)
	if err != nil {
		return err
	}
	return s.change(ctx, func(ctx context.Context, one step) error {
		if one.current == nil {
			return fault.New(fault.InvalidInput, "There is no plan to cancel.")
		}
		one.tx.Queue(ctx, `UPDATE subscriptions SET ending = true`)
		return s.Audit.Record(ctx, one.tx, audit.Event{Action: audit.PlanCancel, Label: one.current.Plan.Name,
			In: payer})
	})
}

// End stops the plan of the tenant in the context now, and gives back what is unused.
func (s *Service) End(ctx context.Context, tx *store.Tx) error {
	ctx, one, err := s.begin(ctx, tx)
	if err != nil {
		return err
	}
	return cmp.Or(one.end(ctx), one.refuseKeepingExtras(ctx, wallet.Plan{}))
}

// refuseKeepingExtras stops anyone adding domains or members on a large plan, and being repaid for it at once.
func (s step) refuseKeepingExtras(ctx context.Context, next wallet.Plan) error {
	if s.current.unused(s.wallet, s.Now()) == 0 {
		return nil
	}
	over, err := store.Column[string](access.AcrossTenants(ctx), s.tx, `
		SELECT name FROM tenants t WHERE $1 IN (id, organisation_id) AND deleted_at IS NULL AND (
			$2 AND allowance(id, 'domains') < (SELECT count(*) FROM domains WHERE tenant_id = t.id
				AND removed_at IS NULL)
			OR $3 AND allowance(id, 'members') < (SELECT count(*) FROM memberships WHERE tenant_id = t.id))`,
		s.wallet.Payer, next.Domains < s.current.Plan.Domains, next.Members < s.current.Plan.Members)
	if len(over) > 0 {
		return fault.New(fault.QuotaExceeded,
			"“%s” has more domains or members than it could then have. Remove some, or let its plan run out.", over[0])
	}
	return err
}

func (s step) end(ctx context.Context) error {
	s.tx.Queue(ctx, `WITH ended AS (DELETE FROM subscriptions) UPDATE wallets SET plan_links = 0`)
	if back := s.current.unused(s.wallet, s.Now()); back > 0 {
		return s.move(ctx, *s.current, ledgertransaction.KindPlanRefund, back)
	}
	return nil
}

// pay buys the next month.
func (s step) pay(ctx context.Context, p Subscription) error {
	p.Months++
	s.tx.Queue(ctx, `
		WITH included AS (UPDATE wallets SET plan_links = $6)
		INSERT INTO subscriptions VALUES ($1, $1, $2, $3, $4, $5,
			($3::timestamptz AT TIME ZONE 'UTC' + make_interval(months => $4)) AT TIME ZONE 'UTC', NULL, false)
		ON CONFLICT (tenant_id) DO UPDATE
		SET since = $3, months = $4, starts_at = $5, ends_at = excluded.ends_at, warned_at = NULL`,
		s.wallet.Payer, p.Plan, p.Since, p.Months, s.Now(), p.Plan.Links)
	return s.move(ctx, p, ledgertransaction.KindPlan, -p.Plan.Price)
}

// move has a key, so that the ledger takes each month's payment and each refund once.
func (s step) move(ctx context.Context, p Subscription, kind ledgertransaction.Kind, amount int64) error {
	return s.Wallets.Move(ctx, s.tx, wallet.Movement{
		Kind: kind, From: ledgerentry.AccountRevenue, Amount: amount, Note: p.Plan.Name,
		IdempotencyKey: new(fmt.Sprint(kind, " ", p.Since.UnixMicro(), " ", p.Months)),
	})
}
