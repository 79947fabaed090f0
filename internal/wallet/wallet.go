// Package wallet owns tenants' money: balances, the double-entry ledger behind them, and the price of a link.
package wallet

import (
	"context"
	"fmt"
	"time"

	"waypost/ent"
	"waypost/ent/wallet"
	"waypost/internal/access"
	"waypost/internal/audit"
	"waypost/internal/store"
)

// Settings are the operator's choices.
type Settings struct {
	// PricePerLink is in minor units. 0 turns billing off.
	PricePerLink int64    `env:"PRICE_PER_LINK" envDefault:"5"`
	Currency     Currency `env:"CURRENCY" envDefault:"GHS"`
}

// Check refuses a price that no wallet could pay.
func (s Settings) Check() error {
	if s.PricePerLink < 0 || s.PricePerLink > MaxAmount {
		return fmt.Errorf("WAYPOST_PRICE_PER_LINK must be between 0 and %d minor units", MaxAmount)
	}
	return nil
}

// Service keeps the wallets.
type Service struct {
	store    *store.Store
	audit    *audit.Log
	settings Settings
	now      func() time.Time
}

// New returns the service.
func New(db *store.Store, log *audit.Log, settings Settings, now func() time.Time) *Service {
	return &Service{store: db, audit: log, settings: settings, now: now}
}

// Wallet is what a tenant has and what a link costs it.
type Wallet struct {
	Balance, PricePerLink Money
}

// Get returns the wallet of the tenant in the context.
func (s *Service) Get(ctx context.Context) (Wallet, error) {
	if _, err := access.Require(ctx, access.WalletRead); err != nil {
		return Wallet{}, err
	}
	return s.read(ctx, s.store.Ent)
}

func (s *Service) read(ctx context.Context, db *ent.Client) (Wallet, error) {
	row, err := db.Wallet.Query().Only(ctx)
	if err != nil {
		return Wallet{}, err
	}
	return Wallet{Balance: s.money(row.Balance), PricePerLink: s.money(s.settings.PricePerLink)}, nil
}

// Open gives the new tenant in the context an empty wallet.
func (s *Service) Open(ctx context.Context, tx *store.Tx) error {
	return tx.Ent.Wallet.Create().SetCurrency(string(s.settings.Currency)).Exec(ctx)
}

// CheckCurrency refuses a setting that would relabel the money that tenants already hold.
func (s *Service) CheckCurrency(ctx context.Context) error {
	other, err := s.store.Ent.Wallet.Query().Where(wallet.CurrencyNEQ(string(s.settings.Currency))).First(access.AcrossTenants(ctx))
	if err != nil {
		return ent.MaskNotFound(err)
	}
	return fmt.Errorf("WAYPOST_CURRENCY is %s, but this database's wallets hold %s", s.settings.Currency, other.Currency)
}

func (s *Service) money(amount int64) Money {
	return Money{Amount: amount, Currency: s.settings.Currency}
}
