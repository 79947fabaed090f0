package payments_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/ent"
	"waypost/ent/topup"
	"waypost/internal/billing/payments"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
	stand "waypost/internal/testkit/paymentstest"
)

type shop struct {
	*apptest.Fixture
	t        *testing.T
	provider *stand.Server
}

func newShop(t *testing.T, provider string, settings ...string) shop {
	t.Helper()
	server := stand.Start(t)
	s := shop{apptest.New(t, append(server.Settings(provider), settings...)...), t, server}
	t.Cleanup(func() { require.NoError(t, s.Wallets.Prove(context.Background())) })
	return s
}

func (s shop) begin(owner apptest.Tenant, amount int64) *ent.TopUp {
	s.t.Helper()
	row, err := s.Payments.Begin(owner, amount, "payer@example.com")
	require.NoError(s.t, err)
	return row
}

func (s shop) status(hook stand.Webhook) int {
	mux, response := http.NewServeMux(), httptest.NewRecorder()
	mux.HandleFunc(payments.WebhookPattern, s.Payments.ServeWebhook)
	mux.ServeHTTP(response, hook.Request(s.t, ""))
	return response.Code
}

func (s shop) deliver(hooks ...stand.Webhook) {
	for _, hook := range hooks {
		assert.Equal(s.t, http.StatusOK, s.status(hook))
	}
}

func (s shop) stripe(event string, object stand.Object) stand.Webhook {
	return stand.Stripe(s.Now(), event, object)
}

func (s shop) paid(provider string, order stand.Order) stand.Webhook {
	if provider == "stripe" {
		return s.stripe("checkout.session.completed", order.Session())
	}
	return stand.Paystack("charge.success", order.Transaction())
}

func with(object stand.Object, field string, value any) stand.Object {
	object[field] = value
	return object
}

func TestWebhooksAndChecksTogetherCreditOnce(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"paystack", "stripe"} {
		s := newShop(t, provider, "TAX_PERCENT=15", "TAX_ID=C001")
		owner := s.Tenant(0)
		row := s.begin(owner, 2300)
		unpaid, err := s.Payments.Check(owner, row.ID)
		require.NoError(t, err)
		require.Equal(t, topup.StatusPending, unpaid.Status)

		order := s.provider.Pay(row.CheckoutURL)
		var group sync.WaitGroup
		for range 8 {
			group.Go(func() { s.deliver(s.paid(provider, order)) })
			group.Go(func() { _, _ = s.Payments.Check(owner, row.ID) })
		}
		group.Wait()
		require.EqualValues(t, 2300, s.Balance(owner))
		receipts := s.Mails("payer@example.com")
		require.Len(t, receipts, 1)
		require.Equal(t, "Receipt 000001 from Waypost", receipts[0].Subject)
		require.Contains(t, receipts[0].Paragraphs, "It includes "+row.Currency+" 3.00 of VAT at 15%.")
	}
}

func TestAJobSettlesWhatNoWebhookReports(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"paystack", "stripe"} {
		s := newShop(t, provider)
		owner := s.Tenant(0)
		settle := func(row *ent.TopUp) time.Duration {
			again, err := s.Payments.Settle(t.Context(), payments.Settlement{TopUpID: row.ID})
			require.NoError(t, err)
			return again
		}
		prompt, late := s.begin(owner, 100), s.begin(owner, 200)
		require.EqualValues(t, 2, s.Count(`SELECT count(*) FROM river_job WHERE kind = 'settle_top_up'`))
		require.Positive(t, settle(prompt))
		s.provider.Pay(prompt.CheckoutURL)
		require.Zero(t, settle(prompt))
		require.EqualValues(t, 100, s.Balance(owner))

		s.Advance(4 * 24 * time.Hour)
		require.Zero(t, settle(late))
		require.Equal(t, topup.StatusFailed, s.Store.Ent.TopUp.GetX(owner, late.ID).Status)
		s.deliver(s.paid(provider, s.provider.Pay(late.CheckoutURL)))
		require.EqualValues(t, 300, s.Balance(owner))
	}
}

func TestPaystackCreditsOnlyASignedMatch(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack")
	owner := s.Tenant(0)
	order := s.provider.Pay(s.begin(owner, 1000).CheckoutURL)
	forged := s.paid("paystack", order)
	forged.Body = append(forged.Body, ' ')
	require.Equal(t, http.StatusUnauthorized, s.status(forged))
	forged.Header = http.Header{}
	require.Equal(t, http.StatusUnauthorized, s.status(forged))
	require.Equal(t, http.StatusNotFound, s.status(s.paid("stripe", order)))
	for field, value := range map[string]any{
		"amount": 999, "requested_amount": 900, "currency": "NGN", "reference": "another-shop", "status": "failed",
	} {
		s.deliver(stand.Paystack("charge.success", with(order.Transaction(), field, value)))
	}
	s.deliver(stand.Paystack("transfer.success", order.Transaction()))
	require.Zero(t, s.Balance(owner))

	s.deliver(stand.Paystack("charge.success", with(order.Transaction(), "amount", "1020")))
	require.EqualValues(t, 1000, s.Balance(owner), "the customer bore a fee")
}

func TestStripeCreditsOnlyASignedPaidMatch(t *testing.T) {
	t.Parallel()
	s := newShop(t, "stripe", "CURRENCY=UGX")
	owner := s.Tenant(0)
	order := s.provider.Pay(s.begin(owner, 5000).CheckoutURL)
	require.EqualValues(t, 500_000, order.Amount, "Stripe counts hundredths of a shilling")
	require.Equal(t, http.StatusUnauthorized,
		s.status(stand.Stripe(s.Now().Add(-6*time.Minute), "checkout.session.completed", order.Session())))
	for field, value := range map[string]any{
		"payment_status": "unpaid", "amount_total": 5000, "currency": "usd", "id": "cs_other",
	} {
		s.deliver(s.stripe("checkout.session.completed", with(order.Session(), field, value)))
	}
	require.Zero(t, s.Balance(owner))
	s.deliver(s.stripe("checkout.session.async_payment_succeeded", order.Session()))
	require.EqualValues(t, 5000, s.Balance(owner))
}

func TestADisputeBecomesDebtThatTheNextTopUpPays(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack")
	owner := s.Tenant(0)
	order := s.provider.Pay(s.begin(owner, 100).CheckoutURL)
	s.deliver(s.paid("paystack", order))
	existing := s.Link(owner, "menu")
	s.deliver(stand.Paystack("charge.dispute.create", stand.Object{
		"id": 7, "refund_amount": nil, "transaction": order.Transaction(),
	}))

	_, err := s.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: "shop.example"}})
	require.Equal(t, fault.InsufficientFunds, fault.CodeOf(err))
	require.ErrorContains(t, err, "you owe GHS 0.05 after a refund or dispute. Add at least GHS 1.00")
	record, err := s.Projected(existing.Code)
	require.NoError(t, err)
	require.NotEmpty(t, record.Location)

	s.deliver(s.paid("paystack", s.provider.Pay(s.begin(owner, 200).CheckoutURL)))
	require.EqualValues(t, 195, s.Balance(owner))
	s.deliver(stand.Paystack("charge.dispute.resolve", stand.Object{
		"id": 7, "resolution": "declined", "transaction": order.Transaction(),
	}))
	require.EqualValues(t, 295, s.Balance(owner))
}

func TestATopUpThatCannotBegin(t *testing.T) {
	t.Parallel()
	code := func(_ any, err error) fault.Code { return fault.CodeOf(err) }
	none := apptest.New(t)
	_, err := none.Payments.Begin(none.Tenant(0), 1000, "payer@example.com")
	require.ErrorContains(t, err, "Ask the operator")

	s := newShop(t, "paystack", "MIN_TOP_UP=500")
	owner := s.Tenant(0)
	require.Equal(t, fault.InvalidInput, code(s.Payments.Begin(owner, 499, "payer@example.com")))
	require.Equal(t, fault.InvalidInput, code(s.Payments.Begin(owner, payments.MaxTopUp+1, "payer@example.com")))
	require.Equal(t, fault.InvalidInput, code(s.Payments.Begin(owner, 500, "")))
	person := s.SignUp()
	row, err := s.Payments.Begin(person, 500, "")
	require.NoError(t, err)
	require.Equal(t, person.Email, s.provider.Order(row.CheckoutURL).Email)

	s.Payments.Paystack.SecretKey = "revoked"
	require.Equal(t, fault.Unavailable, code(s.Payments.Begin(owner, 500, "payer@example.com")))
}

func TestAnAcceptedPaystackDisputeAndItsPayoutAreTakenOnce(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack")
	owner := s.Tenant(0)
	order := s.provider.Pay(s.begin(owner, 1000).CheckoutURL)
	s.deliver(s.paid("paystack", order),
		stand.Paystack("charge.dispute.resolve", stand.Object{
			"id": 7, "resolution": "merchant-accepted", "refund_amount": 400, "transaction": order.Transaction(),
		}),
		stand.Paystack("refund.processed", stand.Object{"transaction_reference": order.Reference, "amount": "400"}))
	require.EqualValues(t, 600, s.Balance(owner))
}

func TestNothingIsTakenWhereLinksAreFree(t *testing.T) {
	t.Parallel()
	s := newShop(t, "paystack", "PRICE_PER_LINK=0")
	_, err := s.Payments.Begin(s.Tenant(0), 500, "payer@example.com")
	require.ErrorContains(t, err, "nothing to pay")
}
