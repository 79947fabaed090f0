package payments

import (
	"errors"
	"fmt"

	"waypost/internal/billing/payments/paystack"
	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/payments/stripe"
	"waypost/internal/billing/wallet"
)

const (
	// MaxTopUp is the most that both providers take at once, in minor units.
	MaxTopUp      = 99_999_999
	usualMinTopUp = 100
)

// Settings choose the provider. One with a secret key has its webhook served, even when new top-ups
// go to the other, so that a change of provider loses no refund.
type Settings struct {
	Paystack paystack.Paystack
	Stripe   stripe.Stripe
	Provider string `env:"PAYMENT_PROVIDER"`
	MinTopUp *int64 `env:"MIN_TOP_UP"`
}

// Check refuses half a provider, a choice that is not clear, and what the provider would refuse at each top-up.
func (s Settings) Check(currency wallet.Currency) error {
	switch configured := s.providers(); {
	case s.MinTopUp != nil && (*s.MinTopUp < 1 || *s.MinTopUp > MaxTopUp):
		return fmt.Errorf("WAYPOST_MIN_TOP_UP must be between 1 and %d minor units", MaxTopUp)
	case (s.Stripe.SecretKey == "") != (s.Stripe.WebhookSecret == ""):
		return errors.New("WAYPOST_STRIPE_SECRET_KEY and WAYPOST_STRIPE_WEBHOOK_SECRET must be set together")
	case s.Current() == nil && (s.Provider != "" || len(configured) > 1):
		return errors.New(
			"WAYPOST_PAYMENT_PROVIDER must be paystack or stripe, and that provider's secret key must be set")
	case s.Current() == nil:
		return nil
	}
	name := s.Current().Name()
	switch least, taken := s.Current().Minimum(currency); {
	case !taken:
		return fmt.Errorf("WAYPOST_CURRENCY is %s, which %s does not take: choose one that it does, such as USD, "+
			"or use the other provider if wallets already hold %[1]s", currency, name)
	case s.LeastTopUp(currency) < least:
		return fmt.Errorf("WAYPOST_MIN_TOP_UP must be at least %d, since %s takes nothing under %s",
			least, name, wallet.Money{Amount: least, Currency: currency})
	}
	return nil
}

// LeastTopUp is MinTopUp, whose default rises to the provider's own minimum.
func (s Settings) LeastTopUp(currency wallet.Currency) (least int64) {
	if s.MinTopUp != nil {
		return *s.MinTopUp
	}
	if through := s.Current(); through != nil {
		least, _ = through.Minimum(currency)
	}
	return max(least, usualMinTopUp)
}

func (s Settings) providers() map[string]provider.Provider {
	configured := map[string]provider.Provider{}
	if s.Paystack.SecretKey != "" {
		configured[s.Paystack.Name()] = s.Paystack
	}
	if s.Stripe.SecretKey != "" {
		configured[s.Stripe.Name()] = s.Stripe
	}
	return configured
}

// Current returns the provider of new top-ups, or nil.
func (s Settings) Current() provider.Provider {
	configured := s.providers()
	for _, only := range configured {
		if len(configured) == 1 && s.Provider == "" {
			return only
		}
	}
	return configured[s.Provider]
}
