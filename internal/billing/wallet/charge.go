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

// ErrRepriced refuses a charge of more than its caller agreed to.
var ErrRepriced = fault.New(fault.InvalidInput, "The price of a link has just changed. Check it, and try again.")

// Bill adds up the charges of some work, one after another.
type Bill struct {
	// Most bounds the Total, unless it is nil.
	Most  *int64
	Total int64
	// Note is told each charge's amount within its transaction, unless it is nil.
	Note func(tx *store.Tx, amount int64)
}

// NewBill holds work to what its caller agreed to. A client sees no cost, and so agrees to none.
func NewBill(ctx context.Context, agreed *int64) *Bill {
	if caller, _ := access.Caller(ctx); caller.IsClient() {
		agreed = nil
	}
	return &Bill{Most: agreed}
}

// Charge takes the price of each link. It should be a transaction's last step, since it locks the wallet. Without a
// bill it is only queued, and a refusal comes from the commit. Either way, see Explain.
func (s *Service) Charge(
	ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, bill *Bill, links ...uuid.UUID,
) error {
	const charge = `SELECT charge_links($1, $2, $3, $4, $5, $6, $7::bigint - $8::bigint)`
	ctx, arguments := access.AcrossTenants(ctx), []any{tenant, newIDs(len(links)), links, at, MonthOf(at),
		s.PerThousand()}
	if bill == nil {
		tx.Queue(ctx, charge, append(arguments, nil, 0)...)
		return nil
	}
	var amount int64
	if err := tx.QueryRow(ctx, charge, append(arguments, bill.Most, bill.Total)...).Scan(&amount); err != nil {
		return err
	}
	if bill.Note != nil {
		bill.Note(tx, amount)
	}
	tx.AfterCommit(func() { bill.Total += amount })
	return nil
}

// Room is how many more links the wallet and the quota allow, and what is said of the one after.
type Room struct {
	Tariff
	Links   int64
	Refusal error
	// Quota is how many more the quota alone allows, or nil if there is none.
	Quota *int64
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
	return s.Shown(ctx, room.Quote(max(0, links))), err
}

// Room is for the tenant in the context.
func (s *Service) Room(ctx context.Context) (Room, error) {
	w, err := s.Read(ctx, s.Store)
	room := Room{
		Links: *cmp.Or(w.LinksLeft(), new(int64(math.MaxInt64))), Refusal: s.errTooPoor(w),
		Tariff: w.Tariff,
	}
	if w.Debt.Amount > 0 {
		room.Links = 0
	}
	if w.MonthlyLimit != nil && w.PerThousand() > 0 {
		if left := *w.Buys(max(0, w.MonthlyLimit.Amount-w.SpentThisMonth.Amount)); left < room.Links {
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
		w, err := s.Read(ctx, s.Store)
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
	if w.IsFractional() {
		return fault.New(fault.InsufficientFunds, "A thousand links cost %s and your balance is %s. Add at least %s.",
			s.Money(w.PerThousand()), w.Balance, missing)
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
