// Package wallet owns tenants' money: balances, the double-entry ledger behind them, and the price
// and quotas that each tenant buys on.
package wallet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/ent"
	"waypost/ent/wallet"
	"waypost/internal/core/access"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Settings are the operator's choices. Amounts are in minor units.
type Settings struct {
	// A PricePerLink of 0 turns billing off.
	PricePerLink int64    `env:"PRICE_PER_LINK" envDefault:"5"`
	Currency     Currency `env:"CURRENCY" envDefault:"GHS"`
	// A new address gets the price of FreeLinks, or else SignUpCredit if that is set.
	FreeLinks    int64  `env:"FREE_LINKS" envDefault:"10"`
	SignUpCredit *int64 `env:"SIGN_UP_CREDIT"`
	// The quotas that a workspace starts with when a person makes it.
	LinkQuota   *int64 `env:"QUOTA_LINKS"`
	DomainQuota *int64 `env:"QUOTA_DOMAINS"`
	MemberQuota *int64 `env:"QUOTA_MEMBERS"`
}

// Check refuses a number that no wallet could hold.
func (s Settings) Check() (err error) {
	for name, number := range map[string]*int64{
		"PRICE_PER_LINK": &s.PricePerLink, "FREE_LINKS": &s.FreeLinks, "SIGN_UP_CREDIT": s.SignUpCredit,
		"QUOTA_LINKS": s.LinkQuota, "QUOTA_DOMAINS": s.DomainQuota, "QUOTA_MEMBERS": s.MemberQuota,
	} {
		if !inRange(number) {
			err = errors.Join(err, fmt.Errorf("WAYPOST_%s must be between 0 and %d", name, MaxAmount))
		}
	}
	return err
}

// Welcome is the credit that each verified address gets once.
func (s Settings) Welcome() int64 {
	return *cmp.Or(s.SignUpCredit, new(Room{Price: s.PricePerLink}.Cost(int(s.FreeLinks))))
}

func inRange(number *int64) bool { return number == nil || (*number >= 0 && *number <= MaxAmount) }

// Options are what a Service needs.
type Options struct {
	Settings
	// LeastTopUp is 0 where no payments are taken.
	LeastTopUp int64
	Store      *store.Store
	Audit      *audit.Log
	Mail       *mail.Mailer
	Now        func() time.Time
	Metrics    prometheus.Registerer
}

// Service keeps the wallets.
type Service struct {
	Options
	discrepancies prometheus.Gauge
}

// New returns the service.
func New(o Options) *Service {
	return &Service{Options: o, discrepancies: promauto.With(o.Metrics).NewGauge(prometheus.GaugeOpts{
		Name: "waypost_ledger_discrepancies", Help: "What the last check of the ledger found wrong.",
	})}
}

// Wallet is what a tenant has and what a link costs it.
type Wallet struct {
	Balance, Debt, PricePerLink, LowBalance Money
	Terms                                   Terms
}

// LinksLeft is how many links the balance buys, or nil if they are free.
func (w Wallet) LinksLeft() *int64 {
	if w.PricePerLink.Amount == 0 {
		return nil
	}
	return new(w.Balance.Amount / w.PricePerLink.Amount)
}

// Get returns the wallet of the tenant in the context.
func (s *Service) Get(ctx context.Context) (Wallet, error) {
	if _, err := access.Require(ctx, access.WalletRead); err != nil {
		return Wallet{}, err
	}
	return s.read(ctx, s.Store.Ent)
}

// IsBilled reports whether the tenant in the context has a price, or a debt.
func (s *Service) IsBilled(ctx context.Context) (bool, error) {
	w, err := s.read(ctx, s.Store.Ent)
	return w.PricePerLink.Amount > 0 || w.Debt.Amount > 0, err
}

func (s *Service) read(ctx context.Context, db *ent.Client) (Wallet, error) {
	row, err := db.Wallet.Query().Only(ctx)
	if err != nil {
		return Wallet{}, err
	}
	return s.Describe(row), nil
}

// Describe gives a row its currency and its price.
func (s *Service) Describe(row *ent.Wallet) Wallet {
	return Wallet{
		Balance: s.Money(row.Balance), Debt: s.Money(row.Debt), LowBalance: s.Money(row.LowBalance),
		PricePerLink: s.Money(*cmp.Or(row.PricePerLink, &s.PricePerLink)),
		Terms: Terms{
			PricePerLink: row.PricePerLink, LinkQuota: row.LinkQuota, DomainQuota: row.DomainQuota,
			MemberQuota: row.MemberQuota,
		},
	}
}

// Open gives the new tenant in the context an empty wallet.
func (s *Service) Open(ctx context.Context, tx *store.Tx, terms Terms) error {
	return tx.Ent.Wallet.Create().SetCurrency(string(s.Currency)).SetNillablePricePerLink(terms.PricePerLink).
		SetNillableLinkQuota(terms.LinkQuota).SetNillableDomainQuota(terms.DomainQuota).
		SetNillableMemberQuota(terms.MemberQuota).Exec(ctx)
}

// CheckCurrency refuses a setting that would relabel the money that tenants already hold.
func (s *Service) CheckCurrency(ctx context.Context) error {
	other, err := s.Store.Ent.Wallet.Query().Where(wallet.CurrencyNEQ(string(s.Currency))).
		First(access.AcrossTenants(ctx))
	if err != nil {
		return ent.MaskNotFound(err)
	}
	return fmt.Errorf("WAYPOST_CURRENCY is %s, but this database's wallets hold %s", s.Currency, other.Currency)
}

// Money is an amount of the installation's currency.
func (s Settings) Money(amount int64) Money { return Money{Amount: amount, Currency: s.Currency} }
