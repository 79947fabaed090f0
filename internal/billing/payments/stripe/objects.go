package stripe

import (
	"strings"

	"github.com/stripe/stripe-go/v85"

	"waypost/internal/billing/payments/provider"
	"waypost/internal/billing/wallet"
)

// paymentOf reads payment_status, since a session can be complete and yet unpaid.
func paymentOf(session *stripe.CheckoutSession) provider.Payment {
	payment := provider.Payment{
		Reference: session.ClientReferenceID, ID: idOf(session.PaymentIntent), CheckoutID: session.ID,
		Price: Money(session.AmountTotal, session.Currency), Email: session.CustomerEmail,
	}
	if session.PaymentStatus == stripe.CheckoutSessionPaymentStatusPaid {
		payment.Outcome = provider.Paid
	} else if session.Status == stripe.CheckoutSessionStatusExpired {
		payment.Outcome = provider.Failed
	}
	return payment
}

func claimOn(payment *stripe.PaymentIntent, kind provider.ClaimKind, key string, amount wallet.Money) *provider.Claim {
	return &provider.Claim{PaymentID: idOf(payment), Kind: kind, Key: key, Amount: amount.Amount, Stands: true}
}

func refundOf(refund *stripe.Refund) *provider.Claim {
	claim := claimOn(refund.PaymentIntent, provider.Refund, refund.ID, Money(refund.Amount, refund.Currency))
	if refund.Status == stripe.RefundStatusFailed || refund.Status == stripe.RefundStatusCanceled {
		claim.Stands, claim.Stage = false, 1
	}
	return claim
}

func disputeOf(dispute *stripe.Dispute, event string) *provider.Claim {
	claim := claimOn(dispute.PaymentIntent, provider.Dispute, dispute.ID, Money(dispute.Amount, dispute.Currency))
	switch status := string(dispute.Status); {
	case event == "charge.dispute.funds_reinstated" || status == "won" || status == "prevented":
		claim.Stands, claim.Stage = false, 2
	case strings.HasPrefix(status, "warning_"): // An inquiry, for which no money has moved.
		claim.Stands = false
	default:
		claim.Stage = 1
	}
	return claim
}

func idOf(payment *stripe.PaymentIntent) string {
	if payment == nil {
		return ""
	}
	return payment.ID
}

// Money takes an amount and a currency as Stripe gives them.
func Money[Code ~string](amount int64, code Code) wallet.Money {
	currency := wallet.Currency(strings.ToUpper(string(code)))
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
