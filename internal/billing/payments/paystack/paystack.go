// Package paystack owns what is said to Paystack and heard from it.
package paystack

import (
	"bytes"
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/wallet"
)

// Paystack is the provider, and its settings.
type Paystack struct {
	SecretKey string `env:"PAYSTACK_SECRET_KEY"`
	URL       string `env:"PAYSTACK_URL" envDefault:"https://api.paystack.co"`
}

// Name implements provider.Provider.
func (Paystack) Name() string { return "paystack" }

// minimums has every currency that Paystack takes.
var minimums = map[wallet.Currency]int64{
	"GHS": 10, "KES": 300, "NGN": 5000, "USD": 200, "XOF": 1, "ZAR": 100,
	"EGP": 1, "RWF": 1, // It publishes no minimum for these.
}

// Minimum implements provider.Provider.
func (Paystack) Minimum(currency wallet.Currency) (least int64, taken bool) {
	least, taken = minimums[currency]
	return least, taken
}

// Checkout implements provider.Provider. The account's own settings decide which channels are offered.
func (p Paystack) Checkout(ctx context.Context, order provider.Order) (provider.Checkout, error) {
	fields := fieldsOf(order)
	if fields["callback_url"] = order.ReturnURL; order.SaveCard {
		fields["channels"] = []string{"card"}
	}
	data, err := p.post(ctx, "/transaction/initialize", fields)
	return provider.Checkout{URL: data.Get("authorization_url").String()}, err
}

func fieldsOf(order provider.Order) map[string]any {
	return map[string]any{
		"email": order.Email, "amount": order.Price.Amount * scale(order.Price.Currency), "reference": order.Reference,
		"currency": order.Price.Currency, "metadata": map[string]string{provider.TenantField: order.Tenant},
	}
}

func (p Paystack) post(ctx context.Context, path string, fields map[string]any) (gjson.Result, error) {
	body, err := json.Marshal(fields)
	if err != nil {
		return gjson.Result{}, err
	}
	return p.call(ctx, http.MethodPost, path, body)
}

// verify returns a transaction, which does not exist if Paystack has not heard of its reference.
func (p Paystack) verify(ctx context.Context, reference string) (gjson.Result, error) {
	data, err := p.call(ctx, http.MethodGet, "/transaction/verify/"+url.PathEscape(reference), nil)
	if isInvalid(err) {
		return gjson.Result{}, nil
	}
	return data, err
}

func isInvalid(err error) bool {
	refusal, ok := errors.AsType[*provider.RefusalError](err)
	return ok && (refusal.Status == http.StatusBadRequest || refusal.Status == http.StatusNotFound)
}

// Look implements provider.Provider.
func (p Paystack) Look(ctx context.Context, reference, _ string) (provider.Payment, error) {
	data, err := p.verify(ctx, reference)
	payment := PaymentOf(data)
	payment.Reference = cmp.Or(payment.Reference, reference)
	payment.ID = payment.Reference
	return payment, err
}

func (p Paystack) call(ctx context.Context, method, path string, body []byte) (gjson.Result, error) {
	request, err := http.NewRequestWithContext(ctx, method, strings.TrimSuffix(p.URL, "/")+path, bytes.NewReader(body))
	if err != nil {
		return gjson.Result{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	var reply struct {
		Status  bool
		Message string
		Data    json.RawMessage
	}
	if err = provider.Call(request, p.SecretKey, &reply); err == nil && !reply.Status {
		err = fmt.Errorf("the provider refused: %.300s", reply.Message)
	}
	return gjson.ParseBytes(reply.Data), err
}

// ReadWebhook implements provider.Provider. Paystack's amounts are strings in some events and
// numbers in others, so fields are read loosely.
func (p Paystack) ReadWebhook(header http.Header, body []byte, _ time.Time) (notice provider.Notice, err error) {
	if !IsSigned(header, body, p.SecretKey) {
		return notice, provider.ErrSignature
	}
	if !gjson.ValidBytes(body) {
		return notice, errors.New("the body is not JSON")
	}
	data := gjson.GetBytes(body, "data")
	switch event := gjson.GetBytes(body, "event").String(); event {
	case "charge.success":
		notice.Payment = new(PaymentOf(data))
	case "refund.processed":
		notice.Claim = new(RefundOf(data))
	case "charge.dispute.create", "charge.dispute.remind", "charge.dispute.resolve":
		notice.Claim = new(disputeOf(data, event == "charge.dispute.resolve"))
	}
	return notice, nil
}

// IsSigned reports whether Paystack signed an event with an account's secret key.
func IsSigned(header http.Header, body []byte, secretKey string) bool {
	mac := hmac.New(sha512.New, []byte(secretKey))
	mac.Write(body)
	signature, _ := hex.DecodeString(header.Get("X-Paystack-Signature"))
	return hmac.Equal(signature, mac.Sum(nil))
}

// RefundOf reads the data of a refund.processed.
func RefundOf(data gjson.Result) provider.Claim {
	// Without either ID, two equal refunds of one payment look like a repeat until its list is read.
	key := cmp.Or(data.Get("refund_reference").String(), data.Get("id").String(), "amount "+data.Get("amount").String())
	return provider.Claim{
		PaymentID: data.Get("transaction_reference").String(), Kind: provider.Refund, Key: key, Stands: true,
		Amount: data.Get("amount").Int() / scale(currencyOf(data)),
	}
}

func disputeOf(data gjson.Result, resolved bool) provider.Claim {
	amount := cmp.Or(data.Get("refund_amount").Int(), data.Get("transaction.amount").Int(), wallet.MaxAmount)
	claim := provider.Claim{
		PaymentID: data.Get("transaction.reference").String(), Kind: provider.Dispute, Key: data.Get("id").String(),
		Stands: true,
		Amount: amount / scale(currencyOf(data)),
	}
	if resolved {
		claim.Stage, claim.Stands = 1, data.Get("resolution").String() != "declined"
	}
	return claim
}

// PaymentOf reads a transaction.
func PaymentOf(data gjson.Result) provider.Payment {
	reference, amount, currency := data.Get("reference").String(), data.Get("amount").Int(), currencyOf(data)
	// Where the customer bears the fee, it is added to what was asked for.
	if requested := data.Get("requested_amount").Int(); requested > 0 && amount > requested {
		amount = requested
	}
	// "abandoned" only means that the customer has not paid yet.
	outcome := map[string]provider.Outcome{
		"success": provider.Paid, "failed": provider.Failed, "reversed": provider.Failed,
	}[data.Get("status").String()]
	return provider.Payment{
		Reference: reference, ID: reference, Outcome: outcome, Email: data.Get("customer.email").String(),
		Price:  wallet.Money{Amount: amount / scale(currency), Currency: currency},
		Reason: data.Get("gateway_response").Str,
	}
}

func currencyOf(data gjson.Result) wallet.Currency {
	return wallet.Currency(
		strings.ToUpper(cmp.Or(data.Get("currency").String(), data.Get("transaction.currency").String())))
}

// scale is Paystack's units in one of ours: it counts hundredths even of a currency that has none.
func scale(currency wallet.Currency) int64 {
	if currency.Decimals() == 0 {
		return 100
	}
	return 1
}
