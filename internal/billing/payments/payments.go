// Package payments owns top-ups: sending a customer to a provider, and crediting or taking back
// exactly what the provider says was paid.
package payments

import (
	"context"
	"encoding/hex"
	"errors"
	"log/slog"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/ent"
	"waypost/ent/topup"
	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/brand"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/core/settings"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// Options are what a Service needs.
type Options struct {
	Settings
	Brand   brand.Settings
	App     settings.Origin
	Store   *store.Store
	Wallets *wallet.Service
	Audit   *audit.Log
	Mail    *mail.Mailer
	Limits  *ratelimit.Limiter
	Now     func() time.Time
	Log     *slog.Logger
	Metrics prometheus.Registerer
}

// Service keeps the top-ups.
type Service struct {
	Options
	uncredited prometheus.Counter
}

// New returns the service.
func New(o Options) *Service {
	return &Service{Options: o, uncredited: promauto.With(o.Metrics).NewCounter(prometheus.CounterOpts{
		Name: "waypost_payment_mismatches_total",
		Help: "Payments that were not credited, since they match no top-up that is waiting.",
	})}
}

var (
	errNoTopUp = fault.At("id", fault.NotFound, "There is no such top-up.")
	// Card testers use any checkout that they can open at will.
	checkouts = ratelimit.Rule{Name: "top-ups", Count: 60, Burst: 60, Period: time.Hour}
)

// Begin records a top-up, and returns it with the page on which to pay.
func (s *Service) Begin(ctx context.Context, amount int64, email string) (*ent.TopUp, error) {
	return s.begin(ctx, amount, email, nil)
}

// begin asks the provider to save the card, if there is a rule to charge it by.
func (s *Service) begin(ctx context.Context, amount int64, email string, rule *Rule) (*ent.TopUp, error) {
	caller, _ := access.Caller(ctx)
	ctx, payer, err := s.Wallets.AsPayer(ctx, access.WalletWrite)
	if err != nil {
		return nil, err
	}
	through := s.Current()
	if through == nil {
		return nil, fault.New(fault.InvalidInput,
			"Payments are not taken here. Ask the operator to credit your wallet.")
	}
	if billed, err := s.Wallets.IsBilled(ctx); err != nil {
		return nil, err
	} else if !billed {
		return nil, fault.New(fault.InvalidInput, "Links are free for this workspace, so there is nothing to pay.")
	}
	if err := s.checkAmount(amount); err != nil {
		return nil, err
	}
	if email, err = s.receiptAddress(ctx, caller, email); err != nil {
		return nil, err
	}
	if err := s.Limits.Take(ctx, checkouts, payer.String()); err != nil {
		return nil, err
	}
	// The row and its job come first, so that no webhook can be early and no payment can be forgotten.
	var id uuid.UUID
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		id, err = s.record(ctx, tx, tx.Ent.TopUp.Create().SetProvider(through.Name()).SetEmail(email), amount)
		if err == nil && rule != nil {
			err = s.keepRule(ctx, tx, payer, *rule, id)
		}
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.TopUpBegin, Detail: s.Wallets.Money(amount).String(),
			In: payer})
	})
	if err != nil {
		return nil, err
	}
	return s.checkout(ctx, through, id, provider.Order{
		Reference: referenceOf(id), Email: email, Price: s.Wallets.Money(amount),
		Description: s.Brand.ServiceName + " credit",
		ReturnURL:   s.App.String() + wallet.BillingPath(caller.TenantID) + "?topUp=" + ids.TopUp.Format(id),
		Tenant:      payer.String(), SaveCard: rule != nil,
	})
}

func (s *Service) checkAmount(amount int64) error {
	if least := s.LeastTopUp(s.Wallets.Currency); amount < least || amount > MaxTopUp {
		return fault.At("amount", fault.InvalidInput, "A top-up must be between %s and %s.",
			s.Wallets.Money(least), s.Wallets.Money(MaxTopUp))
	}
	return nil
}

// record stores a top-up, with the bonus that is promised now, and queues its settlement.
func (s *Service) record(ctx context.Context, tx *store.Tx, draft *ent.TopUpCreate, amount int64) (uuid.UUID, error) {
	list, err := s.Wallets.PriceList(ctx, tx)
	if err != nil {
		return uuid.Nil, err
	}
	row, err := draft.SetAmount(amount).SetBonus(list.BonusOn(amount)).SetCurrency(string(s.Wallets.Currency)).
		SetStatus(topup.StatusPending).SetCreatedAt(s.Now()).Save(ctx)
	if err != nil {
		return uuid.Nil, err
	}
	return row.ID, tx.Enqueue(ctx, Settlement{TopUpID: row.ID})
}

func (s *Service) checkout(
	ctx context.Context, through provider.Provider, id uuid.UUID, order provider.Order,
) (*ent.TopUp, error) {
	page, err := through.Checkout(ctx, order)
	if err == nil && (strings.HasPrefix(page.URL, "https://") || strings.HasPrefix(page.URL, "http://")) {
		return s.Store.Ent.TopUp.UpdateOneID(id).SetCheckoutID(page.ID).SetCheckoutURL(page.URL).Save(ctx)
	}
	if err := fail(ctx, s.Store.Ent, id); err != nil {
		return nil, err
	}
	if fault.CodeOf(err) == fault.InvalidInput {
		return nil, err
	}
	s.Log.ErrorContext(ctx, "the payment provider gave no checkout page", "provider", through.Name(), "error", err)
	if refusal, ok := errors.AsType[*provider.RefusalError](err); ok && refusal.Lasts() {
		if err := s.noteRefusal(ctx, through.Name(), id, order.Price, refusal.Error()); err != nil {
			return nil, err
		}
		return nil, fault.New(fault.Unavailable,
			"The payment provider refused this top-up, and nothing was charged. Ask the operator, who can see why.")
	}
	return nil, fault.New(fault.Unavailable,
		"The payment provider could not be reached, and nothing was charged. Try again.")
}

// receiptAddress is the one given, or the caller's, or for a key that of the tenant's first owner.
func (s *Service) receiptAddress(ctx context.Context, caller access.Principal, given string) (string, error) {
	if strings.TrimSpace(given) != "" {
		return mail.Address(given)
	}
	err := s.Store.QueryRow(ctx, `
		SELECT coalesce((SELECT email FROM users WHERE id = $1), (
			SELECT u.email FROM memberships m JOIN users u ON u.id = m.user_id
			WHERE m.role = 'owner' ORDER BY m.created_at LIMIT 1), '')`, caller.UserID).Scan(&given)
	if err == nil && given == "" {
		err = fault.At("email", fault.InvalidInput, "Say where the receipt should go.")
	}
	return given, err
}

// topUps are those of the caller's wallet, and its workspace's from before it joined an organisation.
func (s *Service) topUps(ctx context.Context) (*ent.TopUpQuery, error) {
	caller, _ := access.Caller(ctx)
	_, payer, err := s.Wallets.AsPayer(ctx, access.WalletRead)
	return s.Store.Ent.TopUp.Query().Where(topup.TenantIDIn(caller.TenantID, payer)), err
}

// Get returns one of the caller's top-ups.
func (s *Service) Get(ctx context.Context, id uuid.UUID) (*ent.TopUp, error) {
	own, err := s.topUps(ctx)
	if err != nil {
		return nil, err
	}
	row, err := own.Where(topup.ID(id)).Only(access.AcrossTenants(ctx))
	if ent.IsNotFound(err) {
		return nil, errNoTopUp
	}
	return row, err
}

// List returns a page of the caller's top-ups, newest first.
func (s *Service) List(ctx context.Context, request paging.Request) (page paging.Page[*ent.TopUp], err error) {
	own, err := s.topUps(ctx)
	if err != nil {
		return page, err
	}
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	rows, err := own.Modify(window.Apply).All(access.AcrossTenants(ctx))
	return paging.Cut(window, rows), err
}

func referenceOf(id uuid.UUID) string { return hex.EncodeToString(id[:]) }

func fail(ctx context.Context, db *ent.Client, id uuid.UUID) error {
	return db.TopUp.Update().Where(topup.ID(id), topup.StatusEQ(topup.StatusPending)).
		SetStatus(topup.StatusFailed).SetCard("").Exec(ctx)
}
