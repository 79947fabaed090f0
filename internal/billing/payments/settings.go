package payments

import (
	"errors"
	"fmt"

	"waypost/internal/billing/payments/paystack"
	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/payments/stripe"
)

// MaxTopUp is the most that both providers take at once, in minor units.
const MaxTopUp = 99_999_999

// Settings choose the provider. One with a secret key has its webhook served, even when new top-ups
// go to the other, so that a change of provider loses no refund.
type Settings struct {
	Paystack paystack.Paystack
	Stripe   stripe.Stripe
	Provider string `env:"PAYMENT_PROVIDER"`
	MinTopUp int64  `env:"MIN_TOP_UP" envDefault:"100"`
}

// Check refuses half a provider, and a choice that is not clear.
func (s Settings) Check() error {
	switch configured := s.providers(); {
	case s.MinTopUp < 1 || s.MinTopUp > MaxTopUp:
		return fmt.Errorf("WAYPOST_MIN_TOP_UP must be between 1 and %d minor units", MaxTopUp)
	case (s.Stripe.SecretKey == "") != (s.Stripe.WebhookSecret == ""):
		return errors.New("WAYPOST_STRIPE_SECRET_KEY and WAYPOST_STRIPE_WEBHOOK_SECRET must be set together")
	case s.Current() == nil && (s.Provider != "" || len(configured) > 1):
		return errors.New(
			"WAYPOST_PAYMENT_PROVIDER must be paystack or stripe, and that provider's secret key must be set")
	}
	return nil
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
