// Package stripe owns what is said to Stripe Checkout and heard from it. The library is very large,
// so its types stay out of fields and methods, where every importer would have to load them.
package stripe

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"

	"waypost/internal/billing/payments/provider"
	"waypost/internal/core/fault"
)

// Stripe is the provider, and its settings.
type Stripe struct {
	SecretKey     string `env:"STRIPE_SECRET_KEY"`
	WebhookSecret string `env:"STRIPE_WEBHOOK_SECRET"`
	URL           string `env:"STRIPE_URL" envDefault:"https://api.stripe.com"`
}

// newClient sends the library's own Stripe-Version, so the account's default does not matter.
func newClient(s Stripe) *stripe.Client {
	return stripe.NewClient(s.SecretKey, stripe.WithBackends(stripe.NewBackendsWithConfig(&stripe.BackendConfig{
		URL:             &s.URL,
		HTTPClient:      &http.Client{Timeout: 15 * time.Second},
		EnableTelemetry: new(false),
		// Callers log failures, and jobs try again.
		LeveledLogger:     &stripe.LeveledLogger{Level: stripe.LevelNull},
		MaxNetworkRetries: new(int64(0)),
	})))
}

// Name implements provider.Provider.
func (Stripe) Name() string { return "stripe" }

// Checkout implements provider.Provider.
func (s Stripe) Checkout(ctx context.Context, order provider.Order) (provider.Checkout, error) {
	theirs, ours := units(order.Price.Currency)
	if order.Price.Amount%ours != 0 {
		return provider.Checkout{}, fault.At("amount", fault.InvalidInput, "Choose a whole number of %s.",
			order.Price.Currency)
	}
	params := &stripe.CheckoutSessionCreateParams{
		Params: stripe.Params{IdempotencyKey: &order.Reference},
		Mode:   new("payment"), ClientReferenceID: &order.Reference, CustomerEmail: &order.Email,
		SuccessURL: &order.ReturnURL, CancelURL: &order.ReturnURL,
		// An account's defaults would refuse the session, or make its total or currency differ from the top-up's.
		ManagedPayments: &stripe.CheckoutSessionCreateManagedPaymentsParams{Enabled: new(false)},
		AutomaticTax:    &stripe.CheckoutSessionCreateAutomaticTaxParams{Enabled: new(false)},
		AdaptivePricing: &stripe.CheckoutSessionCreateAdaptivePricingParams{Enabled: new(false)},
		Metadata:        map[string]string{provider.TenantField: order.Tenant},
		LineItems: []*stripe.CheckoutSessionCreateLineItemParams{{
			Quantity: new(int64(1)),
			PriceData: &stripe.CheckoutSessionCreateLineItemPriceDataParams{
				Currency:    new(strings.ToLower(order.Price.CurrencyCode())),
				UnitAmount:  new(order.Price.Amount * theirs / ours),
				ProductData: &stripe.CheckoutSessionCreateLineItemPriceDataProductDataParams{Name: &order.Description},
			},
		}},
	}
	if order.SaveCard {
		params.CustomerCreation, params.PaymentMethodTypes = new("always"), []*string{new("card")}
		params.PaymentIntentData = &stripe.CheckoutSessionCreatePaymentIntentDataParams{
			SetupFutureUsage: new("off_session"),
		}
	}
	session, err := newClient(s).V1CheckoutSessions.Create(ctx, params)
	if refusal, ok := errors.AsType[*stripe.Error](err); ok {
		return provider.Checkout{}, &provider.RefusalError{Status: refusal.HTTPStatusCode, Reason: refusal.Msg}
	} else if err != nil {
		return provider.Checkout{}, err
	}
	return provider.Checkout{ID: session.ID, URL: session.URL}, nil
}

// Look implements provider.Provider.
func (s Stripe) Look(ctx context.Context, reference, checkoutID string) (provider.Payment, error) {
	if checkoutID == "" { // The customer was never given a page.
		return provider.Payment{Reference: reference}, nil
	}
	if strings.HasPrefix(checkoutID, "pi_") {
		intent, err := newClient(s).V1PaymentIntents.Retrieve(ctx, checkoutID, nil)
		if err != nil {
			return provider.Payment{}, err
		}
		return chargeOf(reference, intent), nil
	}
	session, err := newClient(s).V1CheckoutSessions.Retrieve(ctx, checkoutID, nil)
	if err != nil {
		return provider.Payment{}, err
	}
	return paymentOf(session), nil
}

// History implements provider.Provider.
func (s Stripe) History(
	ctx context.Context, checkoutsFrom, claimsFrom time.Time,
) (history provider.History, err error) {
	client, page := newClient(s), stripe.ListParams{Limit: new(int64(50))}
	for session, err := range client.V1CheckoutSessions.List(ctx, &stripe.CheckoutSessionListParams{
		ListParams: page, CreatedRange: &stripe.RangeQueryParams{GreaterThanOrEqual: checkoutsFrom.Unix()},
	}).All(ctx) {
		if err != nil {
			return history, err
		}
		history.Checkouts = append(history.Checkouts, provider.PastCheckout{
			Payment: paymentOf(session), Tenant: session.Metadata[provider.TenantField], URL: session.URL,
			CreatedAt: time.Unix(session.Created, 0),
		})
	}
	since := &stripe.RangeQueryParams{GreaterThanOrEqual: claimsFrom.Unix()}
	refunds := client.V1Refunds.List(ctx, &stripe.RefundListParams{ListParams: page, CreatedRange: since})
	for refund, err := range refunds.All(ctx) {
		if err != nil {
			return history, err
		}
		history.Claims = append(history.Claims, *refundOf(refund))
	}
	disputes := client.V1Disputes.List(ctx, &stripe.DisputeListParams{ListParams: page, CreatedRange: since})
	for dispute, err := range disputes.All(ctx) {
		if err != nil {
			return history, err
		}
		history.Claims = append(history.Claims, *disputeOf(dispute, ""))
	}
	return history, nil
}
