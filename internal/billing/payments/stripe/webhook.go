package stripe

import (
	"encoding/json"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v85"
	"github.com/tidwall/gjson"

	"waypost/internal/billing/payments/provider"
)

const signatureTolerance = 5 * time.Minute

// usedFields are alike in every API version. Others have changed their type, and would fail the event.
const usedFields = "data.object.{id,status,payment_status,payment_intent,client_reference_id,currency," +
	"amount,amount_total,amount_refunded}"

// ReadWebhook implements provider.Provider.
func (s Stripe) ReadWebhook(header http.Header, body []byte, now time.Time) (notice provider.Notice, err error) {
	if !IsSigned(header, body, s.WebhookSecret, now) {
		return notice, provider.ErrSignature
	}
	if !gjson.ValidBytes(body) {
		return notice, errors.New("it is not JSON")
	}
	object := []byte(gjson.GetBytes(body, usedFields).Raw)
	switch kind := gjson.GetBytes(body, "type").Str; {
	case strings.HasPrefix(kind, "checkout.session."):
		var session stripe.CheckoutSession
		err = json.Unmarshal(object, &session)
		if notice.Payment = new(paymentOf(&session)); kind == "checkout.session.async_payment_failed" {
			notice.Payment.Outcome = provider.Failed
		}
	case strings.HasPrefix(kind, "refund."):
		var refund stripe.Refund
		err = json.Unmarshal(object, &refund)
		notice.Claim = refundOf(&refund)
	case kind == "charge.refunded":
		var charge stripe.Charge
		err = json.Unmarshal(object, &charge)
		notice.Claim = claimOn(charge.PaymentIntent, provider.RefundTotal,
			strconv.FormatInt(charge.AmountRefunded, 10), Money(charge.AmountRefunded, charge.Currency))
	case strings.HasPrefix(kind, "charge.dispute."):
		var dispute stripe.Dispute
		err = json.Unmarshal(object, &dispute)
		notice.Claim = disputeOf(&dispute, kind)
	}
	return notice, err
}

// IsSigned reports whether Stripe has just signed an event with an endpoint's secret.
func IsSigned(header http.Header, body []byte, secret string, now time.Time) bool {
	signature := header.Get("Stripe-Signature")
	return fresh(signature, now) && stripe.ValidatePayload(body, signature, secret, stripe.WithIgnoreTolerance()) == nil
}

// fresh goes by our clock, which the library cannot be given. Like the library, it takes the last time.
func fresh(signature string, now time.Time) bool {
	var seconds int64
	for field := range strings.SplitSeq(signature, ",") {
		if digits, isTime := strings.CutPrefix(field, "t="); isTime {
			seconds, _ = strconv.ParseInt(digits, 10, 64) // Zero is too old.
		}
	}
	return now.Sub(time.Unix(seconds, 0)).Abs() <= signatureTolerance
}
