package shops_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"hash"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/conversions"
	"waypost/internal/conversions/shops"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var secrets = map[conversions.Source]string{
	"stripe": "whsec_0123456789abcdef", "paystack": "sk_test_0123456789abcdef", "shopify": "0123456789abcdef0123",
}

// account stands in for a provider, and signs as it does.
type account struct {
	*apptest.Fixture
	shops.Connection
	t             *testing.T
	owner         apptest.Tenant
	secret, click string
}

func connect(t *testing.T, f *apptest.Fixture, provider conversions.Source) *account {
	t.Helper()
	a := &account{Fixture: f, t: t, owner: f.Tenant(100), secret: secrets[provider]}
	var err error
	a.Connection, err = f.Shops.Connect(a.owner, provider)
	require.NoError(t, err)
	require.Equal(t, 503, a.send("", "{}"), "it is sent again once there is a secret")
	require.NoError(t, f.Shops.SetSecret(a.owner, a.ID, " "+a.secret+"\n"))
	a.click = f.Click(f.TrackedLink(a.owner, "poster"))
	return a
}

func (a *account) send(kind, object string) int {
	sign := func(algorithm func() hash.Hash, text string) []byte {
		mac := hmac.New(algorithm, []byte(a.secret))
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	body, header, now := strings.ReplaceAll(object, "CLICK", a.click), http.Header{}, a.Now().Unix()
	switch a.Provider {
	case "stripe":
		body = fmt.Sprintf(`{"type": %q, "created": %d, "data": {"object": %s}}`, kind, now, body)
		header.Set("Stripe-Signature", fmt.Sprintf("t=%d,v1=%x", now, sign(sha256.New, fmt.Sprint(now, ".", body))))
	case "paystack":
		body = fmt.Sprintf(`{"event": %q, "data": %s}`, kind, body)
		header.Set("X-Paystack-Signature", fmt.Sprintf("%x", sign(sha512.New, body)))
	default:
		header.Set("X-Shopify-Topic", kind)
		header.Set("X-Shopify-Hmac-Sha256", base64.StdEncoding.EncodeToString(sign(sha256.New, body)))
	}
	request := httptest.NewRequestWithContext(a.t.Context(), http.MethodPost, a.URL, strings.NewReader(body))
	answer, routes := httptest.NewRecorder(), http.NewServeMux()
	request.Header = header
	routes.HandleFunc(shops.WebhookPattern, a.Shops.ServeWebhook)
	routes.ServeHTTP(answer, request)
	return answer.Code
}

func (a *account) total() conversions.Results {
	reading, err := a.Conversions.Read(a.owner, clicks.Query{Scope: clicks.Scope{Tenant: a.owner.ID}}, false)
	require.NoError(a.t, err)
	return reading.Total
}

type event struct{ kind, object string }

// requireInAnyOrder sends each event twice: forwards, backwards, and from the middle.
func requireInAnyOrder(
	t *testing.T, provider conversions.Source, want conversions.Results, customer string, events ...event,
) {
	t.Helper()
	t.Parallel()
	f, backwards := apptest.New(t), slices.Clone(events)
	slices.Reverse(backwards)
	for _, order := range [][]event{events, backwards, slices.Concat(events[len(events)/2:], events[:len(events)/2])} {
		a := connect(t, f, provider)
		balance := f.Balance(a.owner)
		for range 2 {
			for _, e := range order {
				require.Equal(t, 200, a.send(e.kind, e.object), e)
			}
			require.Equal(t, want, a.total())
		}
		customers, err := f.Conversions.Customers(a.owner, "", paging.Request{})
		require.NoError(t, err)
		require.Len(t, customers.Items, 1)
		require.Equal(t, customer, customers.Items[0].CustomerID)
		require.Equal(t, balance, f.Balance(a.owner))
	}
}

func revenue(amount int64, currency wallet.Currency) []wallet.Money {
	return []wallet.Money{{Amount: amount, Currency: currency}}
}

func TestAStripePaymentCountsOnceOverItsEvents(t *testing.T) {
	const buyer = `"customer": "cus_1", "billing_details": {"email": "Ama@example.com"}, "currency": "usd"`
	requireInAnyOrder(t, "stripe", conversions.Results{Sales: 2, Converted: 1, Revenue: revenue(5800, "USD")}, "42",
		event{"charge.succeeded", `{"id": "ch_1", "payment_intent": "pi_1", "captured": true, "amount": 5000,
			"amount_captured": 5000, ` + buyer + `}`},
		event{"checkout.session.completed", `{"id": "cs_1", "mode": "payment", "payment_intent": "pi_1",
			"payment_status": "paid", "amount_total": 5000, "currency": "usd", "client_reference_id": "CLICK",
			"metadata": {"wp_customer": "42"}, "customer": "cus_1", "customer_details": {"email": "ama@example.com"}}`},
		event{"refund.created", `{"id": "re_1", "payment_intent": "pi_1", "amount": 200, "currency": "usd",
			"status": "succeeded"}`},
		event{"refund.created", `{"id": "re_2", "payment_intent": "pi_1", "amount": 999, "currency": "usd",
			"status": "pending"}`},
		event{"refund.failed", `{"id": "re_2", "payment_intent": "pi_1", "amount": 999, "currency": "usd",
			"status": "failed"}`},
		event{"charge.succeeded", `{"id": "ch_2", "payment_intent": "pi_2", "captured": false, "amount": 1500,
			"amount_captured": 0, ` + buyer + `}`},
		event{"charge.captured", `{"id": "ch_2", "payment_intent": "pi_2", "captured": true, "amount": 1500,
			"amount_captured": 1000, ` + buyer + `}`},
		event{"customer.created", `{"id": "cus_1"}`})
}

func TestAnOlderStripeAPIsRefundOfWhatWasNotCapturedIsNotTakenOffTwice(t *testing.T) {
	requireInAnyOrder(t, "stripe", conversions.Results{Sales: 1, Converted: 1, Revenue: revenue(600, "USD")}, "cus_1",
		event{"charge.captured", `{"id": "ch_1", "payment_intent": "pi_1", "captured": true, "amount": 1000,
			"amount_captured": 600, "amount_refunded": 400, "currency": "usd", "customer": "cus_1",
			"metadata": {"wp_click": "CLICK"}}`},
		event{"refund.created", `{"id": "re_1", "payment_intent": "pi_1", "amount": 400, "currency": "usd",
			"status": "succeeded"}`})
}

func TestAStripeSubscriptionsRenewalsFollowItsCheckout(t *testing.T) {
	charge := func(n int) event {
		return event{"charge.succeeded", fmt.Sprintf(`{"id": "ch_%[1]d", "payment_intent": "pi_%[1]d", "captured": true,
			"amount_captured": 900, "currency": "jpy", "customer": "cus_1", "billing_details": {"email": null}}`, n)}
	}
	requireInAnyOrder(t, "stripe", conversions.Results{Leads: 1, Sales: 2, Converted: 1, Revenue: revenue(1800, "JPY")},
		"ama@example.com", charge(1),
		event{"checkout.session.completed", `{"id": "cs_1", "mode": "subscription", "payment_intent": null,
			"payment_status": "paid", "amount_total": 900, "currency": "jpy", "client_reference_id": "CLICK",
			"customer": "cus_1", "customer_details": {"email": "ama@example.com"}}`}, charge(2))
}

func TestPaystackBringsMobileMoney(t *testing.T) {
	charge := func(reference, metadata string) event {
		return event{"charge.success", `{"reference": "` + reference + `", "status": "success", "amount": 4590,
			"requested_amount": 4500, "currency": "GHS", "channel": "mobile_money", "metadata": ` + metadata + `,
			"customer": {"email": "ama@example.com", "customer_code": "CUS_1"}}`}
	}
	for name, metadata := range map[string]string{
		"an object": `{"wp_click": "CLICK"}`, "a string": `"{\"wp_click\": \"CLICK\"}"`,
		"a custom field": `{"custom_fields": [{"variable_name": "wp_click", "value": "CLICK"}]}`,
		"a payment page": `{"referrer": "https://paystack.com/pay/shop?a=1&wp_click=CLICK"}`,
	} {
		t.Run(name, func(t *testing.T) {
			requireInAnyOrder(t, "paystack", conversions.Results{Sales: 2, Converted: 1, Revenue: revenue(8000, "GHS")},
				"ama@example.com", charge("a", metadata), charge("b", "0"),
				event{"refund.processed", `{"transaction_reference": "b", "refund_reference": "r", "amount": "1000",
					"currency": "GHS"}`})
		})
	}
}

func TestShopifyCountsInTheCurrencyThatWasPaid(t *testing.T) {
	order := func(id, more string) event {
		return event{"orders/paid", `{"id": ` + id + `, "email": "ama@example.com", "customer": {"id": 7},
			"currency": "USD", "total_price": "30.15",
			"total_price_set": {"presentment_money": {"amount": "4500.00", "currency_code": "JPY"}}, ` + more + `}`}
	}
	requireInAnyOrder(t, "shopify", conversions.Results{Sales: 2, Converted: 1, Revenue: revenue(8500, "JPY")},
		"ama@example.com", order("820982911946154508", `"landing_site": "/?utm_source=poster&wp_click=CLICK"`),
		order("820982911946154509", `"note_attributes": [{"name": "wp_click", "value": "CLICK"}]`),
		order("3", `"test": true`), event{"refunds/create", `{"id": 8, "order_id": 3, "transactions": []}`},
		event{"refunds/create", `{"id": 9, "order_id": 820982911946154509, "transactions": [
			{"kind": "refund", "status": "success", "amount": "500.00", "currency": "JPY"},
			{"kind": "refund", "status": "failure", "amount": "77.00", "currency": "JPY"}]}`})
}

func TestOnlyASignedEventIsRead(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	for provider := range secrets {
		a := connect(t, f, provider)
		require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Shops.SetSecret(a.owner, a.ID, "short")))
		a.secret += "x"
		require.Equal(t, 401, a.send("orders/paid", `{}`))
		found, err := f.Shops.List(a.owner)
		require.NoError(t, err)
		require.Contains(t, found[0].Heard, "signature")
		require.Zero(t, f.Count(`SELECT count(*) FROM shop_connections WHERE position($1 IN secret) > 0`,
			[]byte(secrets[provider])))
		require.NoError(t, f.Shops.Disconnect(a.owner, a.ID))
		require.Equal(t, 404, a.send("orders/paid", `{}`))
	}
}
