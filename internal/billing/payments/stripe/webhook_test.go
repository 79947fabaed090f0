package stripe

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/billing/payments/provider"
	"waypost/internal/testkit/paymentstest"
)

func TestWebhookOfAnyAPIVersionIsReadWhileItIsFresh(t *testing.T) {
	s, sent := Stripe{WebhookSecret: "whsec_test"}, time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)
	event := paymentstest.Stripe(sent, "charge.dispute.created", paymentstest.Object{
		"id": "dp_1", "payment_intent": "pi_1", "amount": 500, "currency": "usd", "evidence": "once a text",
	})
	notice, err := s.ReadWebhook(event.Header, event.Body, sent)
	require.NoError(t, err)
	require.Equal(t, &provider.Claim{
		PaymentID: "pi_1", Key: "dp_1", Kind: provider.Dispute, Amount: 500, Stands: true, Stage: 1,
	}, notice.Claim)

	signature, later := event.Header.Get("Stripe-Signature"), sent.Add(time.Hour)
	for _, form := range []string{"%[1]s,v0=%[2]d", "%[1]s,t=%[2]d", "t=%[2]d,%[1]s"} {
		event.Header.Set("Stripe-Signature", fmt.Sprintf(form, signature, later.Unix()))
		_, err = s.ReadWebhook(event.Header, event.Body, later)
		require.ErrorIs(t, err, provider.ErrSignature, form)
	}
}
