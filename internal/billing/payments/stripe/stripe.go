// Package stripe owns what is said to Stripe Checkout and heard from it.
package stripe

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/fault"
)

const signatureTolerance = 5 * time.Minute

// Stripe is the provider, and its settings.
type Stripe struct {
	SecretKey     string `env:"STRIPE_SECRET_KEY"`
	WebhookSecret string `env:"STRIPE_WEBHOOK_SECRET"`
	URL           string `env:"STRIPE_URL" envDefault:"https://api.stripe.com"`
}

// object has the fields that are read of a session, refund, charge or dispute.
type object struct {
	ID             string `json:"id"`
	URL            string `json:"url"`
	Status         string `json:"status"`
	PaymentStatus  string `json:"payment_status"`
	PaymentIntent  string `json:"payment_intent"`
	Reference      string `json:"client_reference_id"`
	Currency       string `json:"currency"`
	Amount         int64  `json:"amount"`
	AmountTotal    int64  `json:"amount_total"`
	AmountRefunded int64  `json:"amount_refunded"`
	Created        int64  `json:"created"`

	Metadata map[string]string `json:"metadata"`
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
	form := url.Values{
		"mode": {"payment"}, "client_reference_id": {order.Reference}, "customer_email": {order.Email},
		"success_url": {order.ReturnURL}, "cancel_url": {order.ReturnURL},
		"metadata[" + provider.TenantField + "]":        {order.Tenant},
		"line_items[0][quantity]":                       {"1"},
		"line_items[0][price_data][currency]":           {strings.ToLower(order.Price.CurrencyCode())},
		"line_items[0][price_data][unit_amount]":        {strconv.FormatInt(order.Price.Amount*theirs/ours, 10)},
		"line_items[0][price_data][product_data][name]": {order.Description},
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.sessions(), strings.NewReader(form.Encode()))
	if err != nil {
		return provider.Checkout{}, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Idempotency-Key", order.Reference)
	var session object
	err = provider.Call(request, s.SecretKey, &session)
	return provider.Checkout{ID: session.ID, URL: session.URL}, err
}

// Look implements provider.Provider.
func (s Stripe) Look(ctx context.Context, reference, checkoutID string) (provider.Payment, error) {
	if checkoutID == "" { // The customer was never given a page.
		return provider.Payment{Reference: reference}, nil
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet,
		s.sessions()+"/"+url.PathEscape(checkoutID), http.NoBody)
	if err != nil {
		return provider.Payment{}, err
	}
	var session object
	err = provider.Call(request, s.SecretKey, &session)
	return session.payment(), err
}

func (s Stripe) sessions() string { return strings.TrimSuffix(s.URL, "/") + "/v1/checkout/sessions" }

// ReadWebhook implements provider.Provider.
func (s Stripe) ReadWebhook(header http.Header, body []byte, now time.Time) (notice provider.Notice, err error) {
	if !s.signed(header.Get("Stripe-Signature"), body, now) {
		return notice, provider.ErrSignature
	}
	var event struct {
		Type string
		Data struct{ Object json.RawMessage }
	}
	if err := json.Unmarshal(body, &event); err != nil {
		return notice, err
	}
	var o object
	switch kind := event.Type; {
	case strings.HasPrefix(kind, "checkout.session."):
		err = json.Unmarshal(event.Data.Object, &o)
		if notice.Payment = new(o.payment()); kind == "checkout.session.async_payment_failed" {
			notice.Payment.Outcome = provider.Failed
		}
	case strings.HasPrefix(kind, "refund."):
		err = json.Unmarshal(event.Data.Object, &o)
		notice.Claim = o.refund()
	case kind == "charge.refunded":
		err = json.Unmarshal(event.Data.Object, &o)
		notice.Claim = o.claim(provider.RefundTotal, strconv.FormatInt(o.AmountRefunded, 10), o.AmountRefunded)
	case strings.HasPrefix(kind, "charge.dispute."):
		err = json.Unmarshal(event.Data.Object, &o)
		notice.Claim = o.dispute(kind)
	}
	return notice, err
}

func (s Stripe) signed(header string, body []byte, now time.Time) bool {
	fields := url.Values{}
	for field := range strings.SplitSeq(header, ",") {
		name, value, _ := strings.Cut(strings.TrimSpace(field), "=")
		fields.Add(name, value)
	}
	seconds, err := strconv.ParseInt(fields.Get("t"), 10, 64)
	if err != nil || now.Sub(time.Unix(seconds, 0)).Abs() > signatureTolerance {
		return false
	}
	mac := hmac.New(sha256.New, []byte(s.WebhookSecret))
	mac.Write([]byte(fields.Get("t") + "."))
	mac.Write(body)
	return slices.ContainsFunc(fields["v1"], func(offered string) bool {
		signature, _ := hex.DecodeString(offered)
		return hmac.Equal(signature, mac.Sum(nil))
	})
}

// payment reads payment_status, since a session can be complete and yet unpaid.
func (o object) payment() provider.Payment {
	payment := provider.Payment{
		Reference: o.Reference, ID: o.PaymentIntent, CheckoutID: o.ID, Price: o.money(o.AmountTotal),
	}
	if o.PaymentStatus == "paid" {
		payment.Outcome = provider.Paid
	} else if o.Status == "expired" {
		payment.Outcome = provider.Failed
	}
	return payment
}

func (o object) claim(kind provider.ClaimKind, key string, amount int64) *provider.Claim {
	return &provider.Claim{
		PaymentID: o.PaymentIntent, Kind: kind, Key: key, Amount: o.money(amount).Amount, Stands: true,
	}
}

func (o object) refund() *provider.Claim {
	claim := o.claim(provider.Refund, o.ID, o.Amount)
	if o.Status == "failed" || o.Status == "canceled" {
		claim.Stands, claim.Stage = false, 1
	}
	return claim
}

func (o object) dispute(event string) *provider.Claim {
	claim := o.claim(provider.Dispute, o.ID, o.Amount)
	switch {
	case event == "charge.dispute.funds_reinstated" || o.Status == "won" || o.Status == "prevented":
		claim.Stands, claim.Stage = false, 2
	case strings.HasPrefix(o.Status, "warning_"): // An inquiry, for which no money has moved.
		claim.Stands = false
	default:
		claim.Stage = 1
	}
	return claim
}

func (o object) money(amount int64) wallet.Money {
	currency := wallet.Currency(strings.ToUpper(o.Currency))
	theirs, ours := units(currency)
	return wallet.Money{Amount: amount * ours / theirs, Currency: currency}
}

// units gives two equal amounts, where Stripe does not count a currency as ISO 4217 does.
func units(currency wallet.Currency) (theirs, ours int64) {
	switch currency {
	case "ISK", "UGX":
		return 100, 1
	case "MGA":
		return 1, 100
	default:
		return 1, 1
	}
}
