// Package promos owns promo codes, each of which adds a fixed amount to a limited number of wallets.
package promos

import (
	"cmp"
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent/ledgerentry"
	"waypost/ent/ledgertransaction"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// Service keeps the codes.
type Service struct {
	Store   *store.Store
	Wallets *wallet.Service
	Audit   *audit.Log
	Limits  *ratelimit.Limiter
	Now     func() time.Time
}

// Code is a promo code, as an operator sees it.
type Code struct {
	ID                    uuid.UUID
	Code                  string
	Amount, MaxUses, Uses int64
	ExpiresAt             *time.Time
	CreatedAt             time.Time
}

var (
	wellFormed = regexp.MustCompile(`^[A-Z0-9-]{4,40}$`)
	guesses    = ratelimit.Rule{Name: "promo codes", Count: 20, Burst: 20, Period: time.Hour}
	errUnknown = fault.At("code", fault.InvalidInput, "This code is unknown, has expired or is used up.")
)

func plain(typed string) string { return strings.ToUpper(strings.TrimSpace(typed)) }

// List returns a page of the codes, newest first.
func (s *Service) List(ctx context.Context, request paging.Request) (page paging.Page[Code], err error) {
	_, refusal := access.Require(ctx, access.Operate)
	window, err := request.Window(false)
	if err := cmp.Or(refusal, err); err != nil {
		return page, err
	}
	query, arguments := window.Query("promo_codes", []string{
		"id, code, amount, max_uses, (SELECT count(*) FROM promo_uses WHERE code_id = promo_codes.id)",
		"expires_at, created_at",
	})
	found, err := store.Rows[Code](access.AcrossTenants(ctx), s.Store, query, arguments...)
	return paging.Cut(window, found), err
}

// Create makes a code. One that has ever been used cannot be made again.
func (s *Service) Create(ctx context.Context, c Code) error {
	_, err := access.Require(ctx, access.Operate)
	switch c.Code = plain(c.Code); {
	case err != nil:
		return err
	case !wellFormed.MatchString(c.Code):
		return fault.At("code", fault.InvalidInput, "A code is 4 to 40 letters, digits and hyphens.")
	case c.Amount < 1 || c.Amount > wallet.MaxAmount:
		return fault.At("amount", fault.InvalidInput, "The amount must be at least %s.", s.Wallets.Money(1))
	case c.MaxUses < 1 || c.MaxUses > wallet.MaxAmount:
		return fault.At("maxUses", fault.InvalidInput, "Allow at least one use.")
	case c.ExpiresAt != nil && !c.ExpiresAt.After(s.Now()):
		return fault.At("expiresAt", fault.InvalidInput, "This time has passed.")
	}
	return s.operate(ctx, audit.PromoCreate, fault.At("code", fault.InvalidInput, "There is such a code already."), `
		INSERT INTO promo_codes VALUES ($1, $2, $3, $4, $5, $6) ON CONFLICT DO NOTHING RETURNING code`,
		uuid.Must(uuid.NewV7()), c.Code, c.Amount, c.MaxUses, c.ExpiresAt, s.Now())
}

// End makes a code expire now. What it has given stays.
func (s *Service) End(ctx context.Context, id uuid.UUID) error {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return err
	}
	return s.operate(ctx, audit.PromoEnd, fault.At("id", fault.NotFound, "There is no such code."), `
		UPDATE promo_codes SET expires_at = least(expires_at, $2) WHERE id = $1 RETURNING code`, id, s.Now())
}

func (s *Service) operate(ctx context.Context, action audit.Action, ifNone error, statement string, args ...any) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		changed, err := store.Column[string](ctx, tx, statement, args...)
		if len(changed) == 0 {
			return cmp.Or(err, ifNone)
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: action, Label: changed[0], Over: access.PlatformTenant})
	})
}

// Redeem adds a code's amount to the caller's wallet: once for each wallet, and once for each person.
func (s *Service) Redeem(ctx context.Context, typed string) error {
	ctx, _, err := s.Wallets.AsPayer(ctx, access.WalletWrite)
	caller, notPerson := access.SignedIn(ctx)
	if err := cmp.Or(err, notPerson); err != nil {
		return err
	}
	code := plain(typed)
	if err := s.Limits.Take(ctx, guesses, caller.UserID.String()); err != nil {
		return err
	} else if !wellFormed.MatchString(code) {
		return errUnknown
	} else if caller.Holds(access.Operate) {
		return fault.At("code", fault.InvalidInput, "An operator cannot use a promo code.")
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		ctx, payer, err := wallet.LockPayer(ctx, tx)
		if err != nil {
			return err
		}
		amount, err := s.spend(access.AcrossTenants(ctx), tx, code, payer, caller.UserID)
		if err != nil {
			return err
		}
		return cmp.Or(s.Wallets.Move(ctx, tx, wallet.Movement{
			Kind: ledgertransaction.KindPromo, From: ledgerentry.AccountGrants, Amount: amount, Note: code,
			IdempotencyKey: new("promo " + code),
		}), s.Audit.Record(ctx, tx, audit.Event{Action: audit.PromoRedeem, Label: code, In: payer}))
	})
}

// spend takes one of a code's uses.
func (s *Service) spend(ctx context.Context, tx *store.Tx, code string, payer, user uuid.UUID) (int64, error) {
	var id uuid.UUID
	var amount int64
	var email string
	// The lock comes in a statement of its own, so that the count sees every use before this one.
	tx.Queue(ctx, `SELECT FROM promo_codes WHERE code = $1 FOR NO KEY UPDATE`, code)
	err := tx.QueryRow(ctx, `
		SELECT id, amount, (SELECT email FROM users WHERE id = $3) FROM promo_codes c
		WHERE code = $1 AND coalesce(expires_at > $2, true)
			AND max_uses > (SELECT count(*) FROM promo_uses WHERE code_id = c.id)`,
		code, s.Now(), user).Scan(&id, &amount, &email)
	if store.NoRows(err) {
		return 0, errUnknown
	} else if err != nil {
		return 0, err
	}
	taken, err := store.Column[int](ctx, tx, `
		INSERT INTO promo_uses VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1`,
		uuid.Must(uuid.NewV7()), id, payer, wallet.Mailbox(email))
	if err == nil && len(taken) == 0 {
		err = fault.At("code", fault.InvalidInput, "You or this wallet have used this code already.")
	}
	return amount, err
}
