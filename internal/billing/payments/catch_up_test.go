package payments_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	stand "waypost/internal/testkit/paymentstest"
)

func TestCatchingUpFindsWhatARestoreLostAndDoublesNothing(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"paystack", "stripe"} {
		s := newShop(t, provider)
		owner, since := s.Tenant(0), s.Now()
		refunded := func(order stand.Order, id string, amount int64) stand.Webhook {
			if provider == "stripe" {
				return s.stripe("refund.created", stand.Object{
					"id": id, "payment_intent": order.PaymentIntent(), "amount": amount, "currency": "usd",
				})
			}
			return stand.Paystack("refund.processed", stand.Object{
				"refund_reference": id, "transaction_reference": order.Reference, "amount": amount, "currency": "GHS",
			})
		}
		known := s.provider.Pay(s.begin(owner, 1000).CheckoutURL)
		s.provider.Refund(known, 100)
		s.deliver(s.paid(provider, known), refunded(known, "re_1", 100))

		lost := s.provider.Pay(s.begin(owner, 2000).CheckoutURL)
		unpaid := s.begin(owner, 400)
		for range 50 { // so that the others are on a second page
			s.begin(owner, 100)
		}
		s.provider.Refund(known, 200)
		s.provider.Dispute(lost, 500)
		stranger := s.Tenant(0)
		s.provider.Pay(s.begin(stranger, 700).CheckoutURL)
		_, err := s.Store.Unscoped.Exec(t.Context(), `
			WITH lost AS (DELETE FROM top_ups WHERE status = 'pending') DELETE FROM wallets WHERE tenant_id = $1`,
			stranger.ID)
		require.NoError(t, err)

		report, err := s.Payments.CatchUp(t.Context(), since)
		require.NoError(t, err)
		require.Equal(t, []int{52, 1, 700}, []int{report.Begun, report.Credited, int(report.TakenBack)})
		require.Len(t, report.Unplaced, 1)
		require.EqualValues(t, 2200, s.Balance(owner))

		_, err = s.Payments.CatchUp(t.Context(), since)
		require.NoError(t, err)
		s.deliver(s.paid(provider, lost), refunded(known, "re_2", 200))
		require.EqualValues(t, 2200, s.Balance(owner), "a repeat and late webhooks change nothing")

		s.deliver(s.paid(provider, s.provider.Pay(unpaid.CheckoutURL)), refunded(known, "re_3", 50))
		require.EqualValues(t, 2550, s.Balance(owner), "what happens later still counts")
	}
}
