package shops

import (
	"cmp"
	"time"

	"github.com/tidwall/gjson"

	"waypost/internal/billing/payments/stripe"
	"waypost/internal/conversions"
	"waypost/internal/edge/clickid"
)

var stripeShop = provider{
	name: "Stripe", secretPrefix: "whsec_",
	secretHint: "Give the endpoint's signing secret, which begins with whsec_. It is not an API key.",
	isSigned:   func(d delivery, secret string) bool { return stripe.IsSigned(d.header, d.body, secret, d.now) },
	read:       readStripe,
}

// readStripe knows a payment by its intent, which its charge, its checkout and its refunds all name.
func readStripe(d delivery) (report conversions.Report, err error) {
	event := gjson.ParseBytes(d.body)
	kind, object, at := event.Get("type").Str, event.Get("data.object"), time.Unix(event.Get("created").Int(), 0)
	text := func(path string) string { return object.Get(path).Str }
	payment, amount := text("payment_intent"), object.Get("amount").Int()
	click, customer := text("metadata."+clickid.Parameter), text("metadata."+customerField)
	switch kind {
	case "charge.succeeded", "charge.captured":
		if !object.Get("captured").Bool() {
			return ignored("a charge that is not captured yet")
		}
		captured := object.Get("amount_captured").Int()
		report = sale(cmp.Or(payment, text("id")), click, at, customer,
			cmp.Or(text("billing_details.email"), text("receipt_email")), text("customer"))
		// Before the Basil API, the part that is not captured comes back as a refund.
		amount = min(max(amount, captured), captured+object.Get("amount_refunded").Int())
	case "checkout.session.completed", "checkout.session.async_payment_succeeded":
		report = sale(cmp.Or(payment, text("id")), cmp.Or(click, text("client_reference_id")), at, customer,
			cmp.Or(text("customer_details.email"), text("customer_email")), text("customer"))
		// A subscription's money, like that of a slow bank, comes as a charge. The checkout only says whose it is.
		report.KnowsCustomer = true
		if amount = object.Get("amount_total").Int(); text("mode") == "subscription" ||
			text("payment_status") != "paid" {
			report.Kind, report.EventID = conversions.Lead, text("id")
			return report, nil
		}
	case "refund.created", "refund.updated", "refund.failed", "charge.refund.updated":
		if text("status") == "requires_action" {
			return ignored("a refund that waits for the customer")
		}
		report = refund(text("id"), cmp.Or(payment, text("charge")), at)
		report.Void = text("status") == "failed" || text("status") == "canceled"
	default:
		return ignored("the event %.60q", kind)
	}
	money := stripe.Money(amount, text("currency"))
	report.Amount, report.Currency = &money.Amount, string(money.Currency)
	return report, nil
}
