package shops

import (
	"cmp"

	"github.com/tidwall/gjson"

	"waypost/internal/billing/payments/paystack"
	"waypost/internal/conversions"
	"waypost/internal/edge/clickid"
)

var paystackShop = provider{
	name: "Paystack", secretPrefix: "sk_",
	secretHint: "Give the secret key that Paystack signs with, which begins with sk_.",
	isSigned:   func(d delivery, secret string) bool { return paystack.IsSigned(d.header, d.body, secret) },
	read:       readPaystack,
}

func readPaystack(d delivery) (report conversions.Report, err error) {
	kind, data := gjson.GetBytes(d.body, "event").Str, gjson.GetBytes(d.body, "data")
	switch kind {
	case "charge.success":
		metadata := gjson.Parse(data.Get("metadata").String()) // It is an object, or one in a string.
		field := func(name string) string {
			return cmp.Or(metadata.Get(name).String(),
				metadata.Get(`custom_fields.#(variable_name=="`+name+`").value`).String())
		}
		// The referrer is the address of the page that the customer paid on.
		payment := paystack.PaymentOf(data)
		report = sale(payment.Reference, cmp.Or(field(clickid.Parameter), clickIn(field("referrer"))),
			data.Get("paid_at").Time(), field(customerField), payment.Email, data.Get("customer.customer_code").Str)
		report.Amount, report.Currency = &payment.Price.Amount, string(payment.Price.Currency)
	case "refund.processed":
		claim := paystack.RefundOf(data)
		report = refund(claim.PaymentID+" "+claim.Key, claim.PaymentID, d.now)
		report.Amount, report.Currency = &claim.Amount, data.Get("currency").Str
	default:
		return ignored("the event %.60q", kind)
	}
	return report, nil
}
