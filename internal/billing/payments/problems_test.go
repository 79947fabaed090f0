package payments_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/billing/payments"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/fault"
	stand "waypost/internal/testkit/paymentstest"
)

func (s shop) problems() []payments.Problem {
	s.t.Helper()
	found, err := s.Payments.Problems(s.Platform)
	require.NoError(s.t, err)
	return found
}

func TestSettingsThatTheProviderWouldRefuseStopTheStart(t *testing.T) {
	var viaStripe, viaPaystack payments.Settings
	viaStripe.Stripe.SecretKey, viaStripe.Stripe.WebhookSecret, viaPaystack.Paystack.SecretKey = "a", "b", "c"
	require.ErrorContains(t, viaStripe.Check("GHS"), "WAYPOST_CURRENCY is GHS, which stripe does not take")
	require.ErrorContains(t, viaPaystack.Check("EUR"), "WAYPOST_CURRENCY is EUR, which paystack does not take")
	for currency, least := range map[wallet.Currency]int64{"GHS": 100, "NGN": 5000, "USD": 200} {
		require.NoError(t, viaPaystack.Check(currency))
		require.Equal(t, least, viaPaystack.LeastTopUp(currency))
	}
	viaStripe.MinTopUp = new(int64(100))
	require.NoError(t, viaStripe.Check("USD"))
	require.ErrorContains(t, viaStripe.Check("HUF"), "WAYPOST_MIN_TOP_UP must be at least 17500")
}

func TestTheOperatorIsShownWhyTheProviderRefused(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"paystack", "stripe"} {
		s := newShop(t, provider)
		owner := s.Tenant(0)
		s.Payments.Paystack.SecretKey += s.Payments.Paystack.SecretKey
		s.Payments.Stripe.SecretKey += s.Payments.Stripe.SecretKey
		for range 2 {
			_, err := s.Payments.Begin(owner, 500, "payer@example.com")
			require.ErrorContains(t, err, "refused")
			require.NotContains(t, err.Error(), "key")
		}
		require.Len(t, s.problems(), 1)
		require.Equal(t, "Invalid key (status 401)", s.problems()[0].Reason)

		_, err := s.Payments.Problems(owner)
		require.Equal(t, fault.Forbidden, fault.CodeOf(err))
		require.NoError(t, s.Payments.DismissProblem(s.Platform, s.problems()[0].ID))
		require.Empty(t, s.problems())
	}
}

func TestAPaymentThatWasNotCreditedIsShownUntilItIsRefunded(t *testing.T) {
	t.Parallel()
	s := newShop(t, "stripe")
	owner := s.Tenant(0)
	order := s.provider.Pay(s.begin(owner, 1000).CheckoutURL)
	taxed := s.stripe("checkout.session.completed", with(order.Session(), "amount_total", 1200))
	s.deliver(taxed, taxed)
	require.Zero(t, s.Balance(owner))
	require.Len(t, s.problems(), 1)
	shown := s.problems()[0]
	require.Equal(t, []any{order.PaymentIntent(), int64(1200), owner.ID, "The top-up was for USD 10.00."},
		[]any{shown.PaymentID, shown.Amount, shown.TenantID.UUID, shown.Reason})

	for id, left := range []int{1, 0} {
		s.deliver(s.stripe("refund.created", stand.Object{
			"id": "re_" + string(rune('a'+id)), "payment_intent": order.PaymentIntent(),
			"amount": 600, "currency": "usd",
		}))
		require.Len(t, s.problems(), left)
	}
	s.deliver(s.stripe("refund.failed", stand.Object{
		"id": "re_b", "payment_intent": order.PaymentIntent(), "amount": 600, "currency": "usd", "status": "failed",
	}))
	require.Len(t, s.problems(), 1, "the payer is still owed")
}

func TestReconcilingFindsWhatNoWebhookTold(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"paystack", "stripe"} {
		s := newShop(t, provider)
		owner := s.Tenant(0)
		order := s.provider.Pay(s.begin(owner, 1000).CheckoutURL)
		s.provider.Refund(order, 100)
		s.provider.Refund(order, 100)
		s.provider.Dispute(order, 300)
		if provider == "paystack" {
			withoutID := stand.Paystack("refund.processed",
				stand.Object{"transaction_reference": order.Reference, "amount": "100"})
			s.deliver(withoutID, withoutID)
		}
		require.NoError(t, s.Payments.ReconcileRecent(t.Context()))
		require.EqualValues(t, 500, s.Balance(owner), provider)
		require.NoError(t, s.Payments.ReconcileAll(t.Context()))
		require.EqualValues(t, 500, s.Balance(owner), provider)
		require.Empty(t, s.problems())
	}
}
