package conversions

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/fault"
)

const (
	// MaxAmount leaves room for millions of such sales in one sum.
	MaxAmount    = 1_000_000_000_000
	maxNameChars = 255
	// maxLead is how far ahead of ours a sender's clock may be.
	maxLead = 5 * time.Minute
)

var earliest = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

// Kind is what happened. The values are stored.
type Kind string

// Every kind.
const (
	Lead   Kind = "lead"
	Sale   Kind = "sale"
	Refund Kind = "refund"
)

// Source is who told of an event. Each has event IDs of its own. The values are stored.
type Source string

// Anyone can send as the script, so it must not be able to take the ID of a sale to come.
const (
	FromAPI    Source = "api"
	FromScript Source = "script"

	FromStripe   Source = "stripe"
	FromPaystack Source = "paystack"
	FromShopify  Source = "shopify"
)

// Event is a lead, a sale or a refund, as it is reported.
type Event struct {
	Kind                Kind
	EventID, CustomerID string
	// ClickID is one ID, or two with nothing between them. One that cannot be opened is passed over.
	ClickID     string
	Amount      *int64
	Currency    string
	OccurredAt  *time.Time
	SaleEventID string
}

func (e *Event) check(now time.Time) error {
	e.EventID, e.CustomerID = strings.TrimSpace(e.EventID), tidyName(e.CustomerID)
	e.SaleEventID, e.ClickID = strings.TrimSpace(e.SaleEventID), strings.TrimSpace(e.ClickID)
	checkCustomer := fault.RequireText
	if e.SaleEventID != "" {
		checkCustomer = fault.CheckText
	}
	at := *cmp.Or(e.OccurredAt, &now)
	e.OccurredAt = new(at.Truncate(time.Microsecond))
	switch {
	case !slices.Contains([]Kind{Lead, Sale, Refund}, e.Kind):
		return fault.At("kind", fault.InvalidInput, "The kind is LEAD, SALE or REFUND.")
	case e.SaleEventID != "" && e.Kind != Refund:
		return fault.At("saleEventId", fault.InvalidInput, "Only a refund names a sale.")
	case at.Before(earliest) || at.After(now.Add(maxLead)):
		return fault.At("occurredAt", fault.InvalidInput, "The time is in the future, or before the year 2000.")
	}
	return cmp.Or(fault.RequireText("eventId", e.EventID, maxNameChars),
		checkCustomer("customerId", e.CustomerID, maxNameChars),
		fault.CheckText("saleEventId", e.SaleEventID, maxNameChars), e.checkMoney())
}

// tidyName knows that people type their e-mail address in either case.
func tidyName(customerID string) string {
	if strings.Contains(customerID, "@") {
		customerID = strings.ToLower(customerID)
	}
	return strings.TrimSpace(customerID)
}

func (e *Event) checkMoney() error {
	var currency wallet.Currency
	switch {
	case e.Kind == Lead && (*cmp.Or(e.Amount, new(int64)) != 0):
		return fault.At("amount", fault.InvalidInput, "A lead has no amount. Report money as a SALE.")
	case e.Kind == Lead:
		e.Amount = new(int64)
	case e.Amount == nil || *e.Amount < 0 || *e.Amount > MaxAmount:
		return fault.At("amount", fault.InvalidInput,
			"Give the amount in whole minor units, from 0 to %d. A refund's is positive too.", int64(MaxAmount))
	case currency.UnmarshalText([]byte(strings.TrimSpace(e.Currency))) != nil || currency == "XXX":
		return fault.At("currency", fault.InvalidInput, "Give the currency's ISO 4217 code, such as GHS or USD.")
	}
	e.Currency = string(currency)
	return nil
}

// These IDs are stored.

func eventKey(tenant uuid.UUID, from Source, eventID string) uuid.UUID {
	return uuid.NewSHA1(tenant, []byte("event "+string(from)+" "+eventID))
}

func customerKey(tenant uuid.UUID, name string) uuid.UUID {
	return uuid.NewSHA1(tenant, []byte("customer "+name))
}
