package stripe

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/stripe/stripe-go/v85"

	"waypost/internal/billing/payments/provider"
)

// SavedCard implements provider.Provider.
func (s Stripe) SavedCard(ctx context.Context, _, paymentID string) (card provider.Card, err error) {
	intent, err := newClient(s).V1PaymentIntents.Retrieve(ctx, paymentID,
		&stripe.PaymentIntentRetrieveParams{Expand: []*string{new("payment_method")}})
	if err != nil || intent.Customer == nil || intent.PaymentMethod == nil || intent.PaymentMethod.Card == nil {
		return card, err
	}
	method := intent.PaymentMethod
	return provider.Card{
		Token: intent.Customer.ID + " " + method.ID, Label: string(method.Card.Brand) + " " + method.Card.Last4,
	}, nil
}

// ChargeCard implements provider.Provider. The payment's CheckoutID is that of its PaymentIntent.
func (s Stripe) ChargeCard(ctx context.Context, order provider.Order, card string) (provider.Payment, error) {
	customer, method, _ := strings.Cut(card, " ")
	theirs, ours := units(order.Price.Currency)
	intent, err := newClient(s).V1PaymentIntents.Create(ctx, &stripe.PaymentIntentCreateParams{
		Params: stripe.Params{IdempotencyKey: &order.Reference},
		Amount: new(order.Price.Amount * theirs / ours), Currency: new(strings.ToLower(order.Price.CurrencyCode())),
		Customer: &customer, PaymentMethod: &method, PaymentMethodTypes: []*string{new("card")},
		OffSession: new(true), Confirm: new(true), Description: &order.Description,
		Metadata: map[string]string{provider.TenantField: order.Tenant},
	})
	refusal, refused := errors.AsType[*stripe.Error](err)
	switch {
	case err == nil:
		return chargeOf(order.Reference, intent), nil
	case !refused || refusal.Type == stripe.ErrorTypeIdempotency ||
		refusal.HTTPStatusCode != http.StatusPaymentRequired && refusal.HTTPStatusCode != http.StatusBadRequest:
		return provider.Payment{}, err
	}
	failed := provider.Payment{Reference: order.Reference, Outcome: provider.Failed}
	if refusal.Code == stripe.ErrorCodeAuthenticationRequired ||
		refusal.DeclineCode == stripe.DeclineCodeAuthenticationRequired {
		failed.Reason = provider.NeedsHolder
	} else if refusal.Type == stripe.ErrorTypeCard { // Only these messages are meant for customers.
		failed.Reason = refusal.Msg
	}
	return failed, nil
}

func chargeOf(reference string, intent *stripe.PaymentIntent) provider.Payment {
	payment := provider.Payment{
		Reference: reference, ID: intent.ID, CheckoutID: intent.ID, Price: Money(intent.Amount, intent.Currency),
	}
	if intent.Status == stripe.PaymentIntentStatusSucceeded {
		payment.Outcome = provider.Paid
	} else if intent.Status != stripe.PaymentIntentStatusProcessing {
		payment.Outcome = provider.Failed
	}
	if intent.Status == stripe.PaymentIntentStatusRequiresAction {
		payment.Reason = provider.NeedsHolder
	}
	return payment
}
