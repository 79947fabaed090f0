package wallet

import (
	"cmp"
	"context"
	"math"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const (
	overdrawn = "wallets_balance_check"
	inDebt    = "wallet_in_debt"
	overQuota = "link_quota"
	repriced  = "price_changed"
)

var errOverQuota = fault.New(fault.QuotaExceeded,
	"This workspace has all the links that its quota allows. Delete one, or ask the operator for more.")

// ErrRepriced refuses a charge at another price than its caller expected.
var ErrRepriced = fault.New(fault.InvalidInput, "The price of a link has just changed. Check it, and try again.")

// Charge queues the price of each link. It should be a transaction's last step, since it locks the wallet.
// A refusal comes from the commit: see Explain. With an expected price, it charges that or nothing.
func (s *Service) Charge(
	ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, expected *int64, links ...uuid.UUID,
) {
	charges := newIDs(len(links))
	// The sub-selects hide the arrays' lengths, so that Postgres keeps one plan.
	tx.Queue(ctx, `
		INSERT INTO ledger_transactions (id, tenant_id, kind, link_id, created_at, price)
		SELECT charge, $2, 'link_charge', link, $4, coalesce(price_per_link, $5)
		FROM wallets, unnest((SELECT $1::uuid[]), (SELECT $3::uuid[])) made (charge, link)
		WHERE tenant_id = $2 AND coalesce(price_per_link, $5) > 0`, charges, tenant, links, at, s.PricePerLink)
	if expected != nil {
		tx.Queue(ctx, `
			SELECT refuse('`+repriced+`') WHERE coalesce((SELECT price FROM ledger_transactions
				WHERE id = $1), 0) <> $2`,
			charges[0], *expected)
	}
	// The amount is a charge's own, so a change of price in between cannot part the two.
	tx.Queue(ctx, `
		WITH after AS (
			UPDATE wallets SET live_links = live_links + $3,
				balance = balance - $3 * coalesce((SELECT price FROM ledger_transactions WHERE id = $2), 0)
			WHERE tenant_id = $1 RETURNING debt, live_links, link_quota
		)
		SELECT refuse(CASE WHEN debt > 0 THEN '`+inDebt+`' ELSE '`+overQuota+
		`' END) FROM after WHERE debt > 0 OR live_links > link_quota`,
		tenant, charges[0], len(links))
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

// ErrCostsMore refuses work whose cost has risen since its caller saw it.
func (s *Service) ErrCostsMore(cost, agreed int64) error {
	return fault.At("maxCost", fault.InvalidInput, "This now costs %s, which is more than the %s that was agreed.",
		s.Money(cost), s.Money(agreed))
}

// Room is for the tenant in the context.
func (s *Service) Room(ctx context.Context) (Room, error) {
	row, err := s.Store.Ent.Wallet.Query().Only(ctx)
	if err != nil {
		return Room{}, err
	}
	w := s.Describe(row)
	room := Room{
		Links: *cmp.Or(w.LinksLeft(), new(int64(math.MaxInt64))), Refusal: s.errTooPoor(w),
		Price: w.PricePerLink.Amount,
	}
	if row.Debt > 0 {
		room.Links = 0
	}
	if row.LinkQuota != nil {
		if room.Quota = new(max(0, *row.LinkQuota-row.LiveLinks)); *room.Quota < room.Links {
			room.Links, room.Refusal = *room.Quota, errOverQuota
		}
	}
	return room, nil
}

// Explain puts the refusal of a Charge in words. Any other error passes through.
func (s *Service) Explain(ctx context.Context, refusal error) error {
	if store.Violates(refusal, repriced) {
		return ErrRepriced
	}
	if !store.Violates(refusal, overdrawn) && !store.Violates(refusal, inDebt) && !store.Violates(refusal, overQuota) {
		return refusal
	}
	w, err := s.read(ctx, s.Store.Ent)
	switch {
	case err != nil:
		return err
	case store.Violates(refusal, overQuota):
		return errOverQuota
	default:
		return s.errTooPoor(w)
	}
}

func (s *Service) errTooPoor(w Wallet) error {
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

func newIDs(count int) []uuid.UUID {
	made := make([]uuid.UUID, count)
	for i := range made {
		made[i] = uuid.Must(uuid.NewV7())
	}
	return made
}
