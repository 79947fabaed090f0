// Package wallet owns tenants' money: balances, the double-entry ledger behind them, and the price
// and quotas that each tenant buys on.
package wallet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/ent"
	"waypost/ent/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

// Settings are the operator's choices. Amounts are in minor units.
type Settings struct {
	// A PricePerLink of 0 turns billing off.
	PricePerLink int64 `env:"PRICE_PER_LINK" envDefault:"5"`
	// PricePerThousand replaces it. The price list replaces both, once an operator has saved one.
	PricePerThousand *int64   `env:"PRICE_PER_THOUSAND_LINKS"`
	Currency         Currency `env:"CURRENCY" envDefault:"GHS"`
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
		"PRICE_PER_THOUSAND_LINKS": s.PricePerThousand,
		"QUOTA_LINKS":              s.LinkQuota, "QUOTA_DOMAINS": s.DomainQuota, "QUOTA_MEMBERS": s.MemberQuota,
	} {
		if !inRange(number) {
			err = errors.Join(err, fmt.Errorf("WAYPOST_%s must be between 0 and %d", name, MaxAmount))
		}
	}
	return err
}

// PerThousand is the price of a thousand links, by the settings.
func (s Settings) PerThousand() int64 { return *cmp.Or(s.PricePerThousand, new(s.PricePerLink*1000)) }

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

// Wallet is what a tenant can spend and what a link costs it. The money and the price are its Payer's.
type Wallet struct {
	// Payer is the tenant's organisation, or else itself.
	Tenant, Payer                           uuid.UUID
	Balance, Debt, PricePerLink, LowBalance Money
	Terms                                   Terms
	// MonthlyLimit bounds SpentThisMonth, which is the tenant's own part.
	MonthlyLimit   *Money
	SpentThisMonth Money
	// DomainsAllowed and MembersAllowed are the quotas with the price list and the plan applied.
	DomainsAllowed, MembersAllowed *int64
	Tariff

	liveLinks int64
}

// QuotaLeft is how many more links the quota allows, or nil if there is none.
func (w Wallet) QuotaLeft() *int64 {
	if w.Terms.LinkQuota == nil {
		return nil
	}
	return new(max(0, *w.Terms.LinkQuota-w.liveLinks))
}

// IsPooled reports whether the money is an organisation's.
func (w Wallet) IsPooled() bool { return w.Payer != w.Tenant }

// LinksLeft is how many links the balance buys, or nil if they are free.
func (w Wallet) LinksLeft() *int64 { return w.Buys(w.Balance.Amount) }

// Get returns the wallet of the tenant in the context.
func (s *Service) Get(ctx context.Context) (Wallet, error) {
	if _, err := access.Require(ctx, access.WalletRead); err != nil {
		return Wallet{}, err
	}
	return s.Read(ctx, s.Store)
}

// IsBilled reports whether the tenant in the context has a price, or a debt.
func (s *Service) IsBilled(ctx context.Context) (bool, error) {
	w, err := s.Read(ctx, s.Store)
	return w.PricePerLink.Amount > 0 || w.Debt.Amount > 0, err
}

// Read returns the wallet of the tenant in the context. The caller must have checked the right to see it.
func (s *Service) Read(ctx context.Context, db store.DB) (Wallet, error) {
	tenant, _, _ := access.Reach(ctx)
	found, err := s.Of(ctx, db, tenant)
	if err == nil && len(found) == 0 {
		err = errNoTenant
	}
	return found[tenant], err
}

// Of returns any tenants' wallets. The caller must have checked the right to see them.
func (s *Service) Of(ctx context.Context, db store.DB, tenants ...uuid.UUID) (map[uuid.UUID]Wallet, error) {
	rows, _ := db.Query(access.AcrossTenants(ctx), `
		SELECT own.tenant_id, p.tenant_id, p.balance, p.debt, p.low_balance, p.price_per_link, p.price_per_thousand,
			own.link_quota, own.domain_quota, own.member_quota, own.live_links, own.monthly_limit,
			CASE WHEN own.month >= $2 THEN own.month_spent ELSE 0 END,
			allowance(own.tenant_id, 'domains'), allowance(own.tenant_id, 'members'),
			tiers_of(p.price_per_thousand, p.price_per_link, $3), CASE WHEN p.month >= $2 THEN p.month_links ELSE 0 END,
			p.plan_links, p.prepaid
		FROM wallets own JOIN wallets p ON p.tenant_id = payer_of(own.tenant_id) WHERE own.tenant_id = ANY($1)`,
		tenants, MonthOf(s.Now()), s.PerThousand())
	found := map[uuid.UUID]Wallet{}
	_, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (w Wallet, err error) {
		var balance, debt, low, spent int64
		var limit *int64
		t := &w.Terms
		err = row.Scan(&w.Tenant, &w.Payer, &balance, &debt, &low, &t.PricePerLink, &t.PricePerThousand, &t.LinkQuota,
			&t.DomainQuota, &t.MemberQuota, &w.liveLinks, &limit, &spent, &w.DomainsAllowed, &w.MembersAllowed,
			&w.Tiers, &w.Made, &w.Included, &w.Prepaid)
		w.Balance, w.Debt, w.LowBalance = s.Money(balance), s.Money(debt), s.Money(low)
		w.SpentThisMonth, w.PricePerLink = s.Money(spent), s.Money((w.PerThousand()+999)/1000)
		if limit != nil {
			w.MonthlyLimit = new(s.Money(*limit))
		}
		found[w.Tenant] = w
		return w, err
	})
	return found, err
}

// Allowance is how many "domains" or "members" the tenant in the context may have, or nil for any number.
func Allowance(ctx context.Context, db store.DB, what string) (most *int64, err error) {
	tenant, _, _ := access.Reach(ctx)
	return most, db.QueryRow(access.AcrossTenants(ctx), `SELECT allowance($1, $2)`, tenant, what).Scan(&most)
}

// MonthOf is the start of the UTC month that a time is in.
func MonthOf(at time.Time) time.Time { return calendar.Month.Floor(at, time.UTC).UTC() }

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
