package wallet

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const (
	overdrawn = "wallets_balance_check"
	inDebt    = "wallet_in_debt"
	overQuota = "link_quota"
	overLimit = "monthly_limit"
	repriced  = "price_changed"
)

var errOverQuota = fault.New(fault.QuotaExceeded,
	"This workspace has all the links that its quota allows. Delete one, or ask the operator for more.")

var errOverLimit = fault.New(fault.QuotaExceeded,
	"This workspace has reached its limit for the month. Its organisation can raise that.")

// ErrRepriced refuses a charge at another price than its caller expected.
var ErrRepriced = fault.New(fault.InvalidInput, "The price of a link has just changed. Check it, and try again.")

// Charge queues the price of each link. It should be a transaction's last step, since it locks the wallet.
// A refusal comes from the commit: see Explain. With an expected price, it charges that or nothing.
func (s *Service) Charge(
	ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, expected *int64, links ...uuid.UUID,
) {
	ctx, charges := access.AcrossTenants(ctx), newIDs(len(links))
	tx.Queue(ctx, `SELECT lock_payer($1)`, tenant)
	// The sub-selects hide the arrays' lengths, so that Postgres keeps one plan.
	tx.Queue(ctx, `
		INSERT INTO ledger_transactions (id, tenant_id, kind, link_id, created_at, price, spender_id)
		SELECT charge, tenant_id, 'link_charge', link, $4, coalesce(price_per_link, $5), nullif($2, tenant_id)
		FROM wallets, unnest((SELECT $1::uuid[]), (SELECT $3::uuid[])) made (charge, link)
		WHERE tenant_id = (SELECT payer_of($2)) AND coalesce(price_per_link, $5) > 0`,
		charges, tenant, links, at, s.PricePerLink)
	if expected != nil {
		tx.Queue(ctx, `
			SELECT refuse('`+repriced+`') WHERE coalesce((SELECT price FROM ledger_transactions
				WHERE id = $1), 0) <> $2`,
			charges[0], *expected)
	}
	// The amount is a charge's own, so a change of price in between cannot part the two.
	tx.Queue(ctx, `
		WITH after AS (
			UPDATE wallets SET balance = balance - CASE tenant_id WHEN payer THEN cost ELSE 0 END,
				live_links = live_links + CASE tenant_id WHEN $1 THEN $3 ELSE 0 END,
				month = greatest(month, $4), month_spent = cost + CASE WHEN month >= $4 THEN month_spent ELSE 0 END
			FROM (SELECT payer_of($1) AS payer,
				$3::bigint * coalesce((SELECT price FROM ledger_transactions WHERE id = $2), 0) AS cost) charge
			WHERE tenant_id = ANY(ARRAY[$1, (SELECT payer_of($1))])
			RETURNING CASE WHEN debt > 0 THEN '`+inDebt+`' WHEN live_links > link_quota THEN '`+overQuota+`'
				WHEN month_spent > monthly_limit THEN '`+overLimit+`' END AS broken
		)
		SELECT refuse(broken) FROM after WHERE broken IS NOT NULL`, tenant, charges[0], len(links), monthOf(at))
}

// Room is how many more links the wallet and the quota allow, and what is said of the one after.
type Room struct {
	Links   int64
	Refusal error
	Price   int64
	// Quota is how many more the quota alone allows, or nil if there is none.
	Quota *int64
}

// Cost is the price of so many links, up to MaxAmount.
func (r Room) Cost(links int) int64 {
	if links > 0 && r.Price > MaxAmount/int64(links) {
		return MaxAmount
	}
	return r.Price * int64(links)
}

// KeepTo refuses work whose cost has risen since its caller saw it. A client sees no cost, and so agrees to none.
func (s *Service) KeepTo(ctx context.Context, agreed *int64, cost int64) error {
	if agreed == nil || s.Shown(ctx, cost).Amount <= *agreed {
		return nil
	}
	return fault.At("maxCost", fault.InvalidInput, "This now costs %s, which is more than the %s that was agreed.",
		s.Money(cost), s.Money(*agreed))
}

// Quote is what so many new links would cost the caller's workspace now.
func (s *Service) Quote(ctx context.Context, links int) (Money, error) {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return Money{}, err
	}
	room, err := s.Room(ctx)
	return s.Shown(ctx, room.Cost(max(0, links))), err
}

// Room is for the tenant in the context.
func (s *Service) Room(ctx context.Context) (Room, error) {
	w, err := s.read(ctx, s.Store)
	room := Room{
		Links: *cmp.Or(w.LinksLeft(), new(int64(math.MaxInt64))), Refusal: s.errTooPoor(w),
		Price: w.PricePerLink.Amount,
	}
	if w.Debt.Amount > 0 {
		room.Links = 0
	}
	if w.MonthlyLimit != nil && room.Price > 0 {
		if left := max(0, w.MonthlyLimit.Amount-w.SpentThisMonth.Amount) / room.Price; left < room.Links {
			room.Links, room.Refusal = left, errOverLimit
		}
	}
	if room.Quota = w.QuotaLeft(); room.Quota != nil && *room.Quota < room.Links {
		room.Links, room.Refusal = *room.Quota, errOverQuota
	}
	return room, err
}

// Explain puts the refusal of a Charge in words. Any other error passes through.
func (s *Service) Explain(ctx context.Context, refusal error) error {
	switch {
	case store.Violates(refusal, repriced):
		return ErrRepriced
	case store.Violates(refusal, overQuota):
		return errOverQuota
	case store.Violates(refusal, overLimit):
		return errOverLimit
	case store.Violates(refusal, overdrawn), store.Violates(refusal, inDebt):
		w, err := s.read(ctx, s.Store)
		return cmp.Or(err, s.errTooPoor(w))
	}
	return refusal
}

func (s *Service) errTooPoor(w Wallet) error {
	if w.IsPooled() { // A client may read this.
		return fault.New(fault.InsufficientFunds,
			"The organisation's wallet cannot pay for another link. Its admins can add funds.")
	}
	missing := s.Money(max(1, s.LeastTopUp, w.PricePerLink.Amount+w.Debt.Amount-w.Balance.Amount))
	if w.Debt.Amount > 0 {
		return fault.New(fault.InsufficientFunds,
			"A link costs %s, and you owe %s after a refund or dispute. Add at least %s.", w.PricePerLink, w.Debt,
			missing)
	}
	return fault.New(fault.InsufficientFunds, "A link costs %s and your balance is %s. Add at least %s.",
		w.PricePerLink, w.Balance, missing)
}

// ReleaseLink gives a deleted link's place in the quota back.
func ReleaseLink(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	return tx.Write(ctx, `UPDATE wallets SET live_links = greatest(live_links - 1, 0) WHERE tenant_id = $1`, tenant)
}

// ReclaimLink undoes ReleaseLink, if the quota has room.
func ReclaimLink(ctx context.Context, tx *store.Tx, tenant uuid.UUID) error {
	room, err := store.Column[int](ctx, tx, `
		UPDATE wallets SET live_links = live_links + 1 WHERE tenant_id = $1 AND (live_links < link_quota) IS NOT FALSE
		RETURNING 1`, tenant)
	if err == nil && len(room) == 0 {
		return errOverQuota
	}
	return err
}

// HandOverLinks moves links' places in the quota from one workspace to another.
func HandOverLinks(ctx context.Context, tx *store.Tx, from, to uuid.UUID, links int) {
	tx.Queue(ctx, `SELECT FROM wallets WHERE tenant_id IN ($1, $2) ORDER BY id FOR NO KEY UPDATE`, from, to)
	tx.Queue(ctx, `
		UPDATE wallets SET live_links = greatest(live_links + CASE tenant_id WHEN $1 THEN -$3::bigint ELSE $3 END, 0)
		WHERE tenant_id IN ($1, $2)`, from, to, links)
}

func newIDs(count int) []uuid.UUID {
	made := make([]uuid.UUID, count)
	for i := range made {
		made[i] = uuid.Must(uuid.NewV7())
	}
	return made
}
