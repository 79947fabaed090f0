package paystack

import (
	"context"
	"strings"

	"waypost/internal/billing/payments/provider"
)

// SavedCard implements provider.Provider.
func (p Paystack) SavedCard(ctx context.Context, reference, _ string) (card provider.Card, err error) {
	data, err := p.verify(ctx, reference)
	if given := data.Get("authorization"); given.Get("reusable").Bool() {
		card.Token = given.Get("authorization_code").Str
		card.Label = strings.TrimSpace(given.Get("card_type").Str) + " " + given.Get("last4").String()
	}
	return card, err
}

// ChargeCard implements provider.Provider. The order must have the address with which the card first paid.
func (p Paystack) ChargeCard(ctx context.Context, order provider.Order, card string) (provider.Payment, error) {
	fields := fieldsOf(order)
	fields["authorization_code"] = card
	failed := provider.Payment{Reference: order.Reference, Outcome: provider.Failed}
	data, err := p.post(ctx, "/transaction/charge_authorization", fields)
	if isInvalid(err) { // Paystack takes a reference once, so this may be a repeat.
		if data, err = p.verify(ctx, order.Reference); err == nil && !data.Exists() {
			return failed, nil
		}
	}
	if failed.Reason = provider.NeedsHolder; data.Get("paused").Bool() {
		return failed, err
	}
	return PaymentOf(data), err
}
