// Package provider owns the one interface behind which payment providers stand.
package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"waypost/internal/billing/wallet"
)

// Provider takes payments on a page of its own.
type Provider interface {
	// Name is stored with each top-up, and ends the webhook's path.
	Name() string
	// Minimum is the least that it takes of a currency, in minor units, if it takes that one at all.
	Minimum(currency wallet.Currency) (least int64, taken bool)
	// Checkout makes the page on which the customer pays.
	Checkout(ctx context.Context, order Order) (Checkout, error)
	// Look asks what became of an order.
	Look(ctx context.Context, reference, checkoutID string) (Payment, error)
	// SavedCard returns the card of a paid order that had SaveCard. It is empty if that cannot be charged again.
	SavedCard(ctx context.Context, reference, paymentID string) (Card, error)
	// ChargeCard pays an order without its customer, at most once however often it is called within a day.
	// A card that is declined, or that needs its holder, gives a Failed payment and no error.
	ChargeCard(ctx context.Context, order Order, card string) (Payment, error)
	// History lists the checkouts, and the refunds and disputes, that were made from the given times on.
	History(ctx context.Context, checkoutsFrom, claimsFrom time.Time) (History, error)
	// ReadWebhook returns ErrSignature unless the provider signed the body. An event that is of no
	// interest gives an empty notice.
	ReadWebhook(header http.Header, body []byte, now time.Time) (Notice, error)
}

// ErrSignature refuses a webhook that is not from the provider.
var ErrSignature = errors.New("the signature is missing, wrong or too old")

// Order is a payment to ask for. Its reference is letters and digits.
type Order struct {
	Reference, Email, Description, ReturnURL string
	Price                                    wallet.Money
	// Tenant is kept by the provider under TenantField, for a database that has lost the order.
	Tenant   string
	SaveCard bool
}

// Card is the provider's name for a saved card, and one for people, such as "visa 4242".
type Card struct{ Token, Label string }

// NeedsHolder is the Reason of a charge that the bank wants its cardholder to confirm.
const NeedsHolder = "The bank asks the cardholder to confirm the payment."

// TenantField is a key in a checkout's metadata.
const TenantField = "waypost_tenant"

// History is what a provider's lists say, newest first.
type History struct {
	Checkouts []PastCheckout
	Claims    []Claim
}

// PastCheckout is a payment, with enough of its order to record that again.
type PastCheckout struct {
	Payment
	Tenant, URL string
	CreatedAt   time.Time
}

// Checkout is the provider's page for an order.
type Checkout struct{ ID, URL string }

// Outcome is how far a payment has come.
type Outcome int

// Only Paid is final: money can still arrive for a payment that has failed.
const (
	Pending Outcome = iota
	Paid
	Failed
)

// Payment is the provider's word on an order.
type Payment struct {
	Reference string
	// ID is what refunds and disputes will name. CheckoutID is empty where the provider has none.
	ID, CheckoutID string
	Outcome        Outcome
	Price          wallet.Money
	// Email is the payer's, as the provider knows it.
	Email string
	// Reason says why a saved card's charge failed.
	Reason string
}

// ClaimKind is a way in which money goes back. The values are stored.
type ClaimKind string

// RefundTotal is a running total of refunds, from a provider that also sends each by itself.
const (
	Refund      ClaimKind = "refund"
	RefundTotal ClaimKind = "refund_total"
	Dispute     ClaimKind = "dispute"
	// ListedRefund was read from a list, under a key that its webhook may not share.
	ListedRefund ClaimKind = "listed_refund"
)

// Claim is the state of one refund or dispute.
type Claim struct {
	PaymentID, Key string
	Kind           ClaimKind
	Amount         int64
	// Stands is false once a refund has failed or a dispute is won.
	Stands bool
	// Stage orders the events of one claim, which may arrive in any order.
	Stage int
}

// Notice is what a webhook says.
type Notice struct {
	Payment *Payment
	Claim   *Claim
}

// RefusalError is an answer other than 2xx, with the provider's own reason.
type RefusalError struct {
	Status int
	Reason string
}

func (r *RefusalError) Error() string { return fmt.Sprintf("%.300s (status %d)", r.Reason, r.Status) }

// Lasts reports whether asking again would get the same answer.
func (r *RefusalError) Lasts() bool {
	return r.Status/100 == 4 && r.Status != http.StatusTooManyRequests
}

var client = &http.Client{Timeout: 15 * time.Second}

// Call sends a request under a secret key, and decodes the JSON reply.
func Call(request *http.Request, secretKey string, reply any) error {
	request.Header.Set("Authorization", "Bearer "+secretKey)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	if err != nil {
		return err
	}
	if response.StatusCode/100 != 2 {
		return &RefusalError{response.StatusCode, cmp.Or(gjson.GetBytes(body, "message").Str, "No reason was given")}
	}
	return json.Unmarshal(body, reply)
}
