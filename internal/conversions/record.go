package conversions

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/platform/store"
)

// Conversion is a stored event.
type Conversion struct {
	ID      uuid.UUID
	Kind    Kind
	Source  Source
	EventID string
	// Customer is nil once erased, and for a refund that names only a sale which has not come yet.
	Customer   *uuid.UUID
	CustomerID *string
	Amount     int64
	Currency   wallet.Currency
	OccurredAt time.Time
	// These are of the click that has the credit, if one does.
	Link       *uuid.UUID
	ShortURL   *string
	ClickedAt  *time.Time
	Traits     *string
	ExternalID *string
}

var conversionColumns = []string{
	"id", "kind", "source", "event_id", "customer_id", "(SELECT name FROM customers WHERE id = customer_id)", "amount",
	"currency", "at", "link_id", "NULL::text", "clicked_at", "traits",
	"(SELECT external_id FROM links WHERE id = link_id)",
}

func findConversions(ctx context.Context, db store.DB, condition string, args ...any) ([]Conversion, error) {
	return store.Rows[Conversion](ctx, db,
		`SELECT `+strings.Join(conversionColumns, ", ")+` FROM conversions WHERE `+condition, args...)
}

// Report is an event with what only Waypost's own ways in can say of it.
type Report struct {
	Event
	Source Source
	// OtherNames are the same customer's. Only a signed webhook may say so.
	OtherNames []string
	// KnowsCustomer puts its customer in the place of an earlier report's, of the same payment.
	KnowsCustomer bool
	// Void undoes a refund that failed, whichever of the two is heard of first.
	Void bool
}

// Receipt is an event as it now stands.
type Receipt struct {
	Conversion
	// Repeated means that it had been counted before.
	Repeated bool
}

var errOtherEvent = fault.At("eventId", fault.IdempotencyConflict,
	"This eventId was already used for another kind, customer or amount.")

// Record counts one of the caller's events, once however often it is sent.
func (s *Service) Record(ctx context.Context, event Event) (Receipt, error) {
	return s.Take(ctx, Report{Event: event, Source: FromAPI})
}

// Take is Record for any source.
func (s *Service) Take(ctx context.Context, r Report) (receipt Receipt, err error) {
	caller, err := access.Require(ctx, access.ConversionsWrite)
	if err == nil {
		err = r.check(s.Now())
	}
	for i, name := range r.OtherNames {
		r.OtherNames[i], err = tidyName(name), cmp.Or(err, fault.RequireText("customerId", name, maxNameChars))
	}
	if err != nil {
		return receipt, err
	}
	err = s.inTurn(ctx, caller.TenantID, func(tx *store.Tx) (err error) {
		receipt, err = s.take(access.Hiding(ctx, nil), tx, caller.TenantID, r)
		return err
	})
	if err != nil {
		return receipt, err
	}
	return receipt, s.nameLinks(ctx, &receipt.Conversion)
}

func (s *Service) take(ctx context.Context, tx *store.Tx, tenant uuid.UUID, r Report) (Receipt, error) {
	id := eventKey(tenant, r.Source, r.EventID)
	earlier, err := findEarlier(ctx, tx, tenant, r)
	if err != nil {
		return Receipt{}, err
	}
	var others []uuid.UUID
	if earlier != nil {
		if id = earlier.ID; r.Void {
			tx.Queue(ctx, `UPDATE conversions SET amount = 0 WHERE id = $1`, id)
		}
		// A repeat must not bring back one who was erased, nor a retry move the credit.
		if earlier.CustomerID == nil || r.Source == FromAPI && earlier.Link != nil {
			return Receipt{*earlier, true}, nil
		}
		if others = append(others, *earlier.Customer); !r.KnowsCustomer {
			r.CustomerID, r.OtherNames = *earlier.CustomerID, nil
		}
	}
	var sale *uuid.UUID
	if r.SaleEventID != "" {
		saleID, known, err := saleOf(ctx, tx, tenant, r)
		if err == nil && known != nil && earlier == nil && r.Source == FromAPI {
			err = checkRefund(ctx, tx, r, known)
		}
		if err != nil {
			return Receipt{}, err
		}
		// A refund has its sale's click, and its sale's customer once that has come.
		if sale, r.ClickID = &saleID, ""; known != nil {
			r.CustomerID = ""
		}
	}
	customer, err := s.meet(ctx, tx, tenant, r, others)
	if err != nil {
		return Receipt{}, err
	}
	if r.Void {
		r.Amount = new(int64)
	}
	if earlier == nil {
		tx.Queue(ctx, `
			INSERT INTO conversions (id, tenant_id, at, amount, kind, currency, source, event_id, customer_id, sale_id)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)`,
			id, tenant, r.OccurredAt, r.Amount, r.Kind, r.Currency, r.Source, r.EventID, customer, sale)
	}
	if customer != nil {
		credit(ctx, tx, *customer)
	}
	if sale != nil {
		tx.Queue(ctx, followSalesSQL+`s.id = $1`, sale)
	}
	stored, err := findConversions(ctx, tx, `id = $1`, id)
	if err != nil {
		return Receipt{}, err
	}
	if earlier == nil && !r.Void {
		err = s.announce(ctx, tx, tenant, stored[0])
	}
	return Receipt{stored[0], earlier != nil}, err
}

// findEarlier returns the event that a report repeats, or nil. A lead may come from both the script and the server.
func findEarlier(ctx context.Context, tx *store.Tx, tenant uuid.UUID, r Report) (earlier *Conversion, err error) {
	id := eventKey(tenant, r.Source, r.EventID)
	twin, byTenant := map[Source]Source{FromAPI: FromScript, FromScript: FromAPI}[r.Source]
	found, err := findConversions(ctx, tx, `id = $1 OR id = $2 AND kind = 'lead' AND $3 ORDER BY id = $1 DESC`,
		id, eventKey(tenant, twin, r.EventID), byTenant && r.Kind == Lead)
	if err != nil || len(found) == 0 {
		return earlier, err
	}
	if earlier = &found[0]; !byTenant { // A provider tells of one payment in several ways.
		return earlier, nil
	}
	sameCustomer := earlier.CustomerID == nil || r.SaleEventID != "" || *earlier.CustomerID == r.CustomerID
	if !sameCustomer {
		err = tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM customers WHERE id = $1 AND same_as = $2)`,
			customerKey(tenant, r.CustomerID), earlier.Customer).Scan(&sameCustomer)
	}
	if !sameCustomer || earlier.Kind != r.Kind || earlier.Amount != *r.Amount ||
		string(earlier.Currency) != r.Currency {
		return nil, cmp.Or(err, error(errOtherEvent))
	}
	return earlier, err
}

// Public is a conversion as webhooks, REST and exports give it.
type Public struct {
	ID         string     `json:"id" doc:"Also the ID of its event, in the feed."`
	Kind       string     `json:"kind" enum:"LEAD,SALE,REFUND" doc:"What happened."`
	EventID    string     `json:"eventId" doc:"Empty once its customer has been erased."`
	Source     string     `json:"source" enum:"API,SCRIPT,STRIPE,PAYSTACK,SHOPIFY" doc:"Who reported it."`
	CustomerID *string    `json:"customerId" doc:"Null once the customer has been erased."`
	Amount     *int64     `json:"amount" doc:"In minor units. Null for a lead."`
	Currency   *string    `json:"currency" doc:"Null for a lead."`
	OccurredAt time.Time  `json:"occurredAt" doc:"When."`
	LinkID     *string    `json:"linkId" doc:"The link that has the credit. Null while no click is known for it."`
	ExternalID *string    `json:"externalId" doc:"That link's."`
	ClickedAt  *time.Time `json:"clickedAt" doc:"When that link was clicked."`
	UTM        SentUTM    `json:"utm" doc:"The parameters that the visitor was sent on with."`
}

// SentUTM has a name of its own in the OpenAPI document.
type SentUTM routing.UTM

// Public leaves out what only Waypost needs.
func (c Conversion) Public() Public {
	p := Public{
		Kind: strings.ToUpper(string(c.Kind)), EventID: c.EventID, Source: strings.ToUpper(string(c.Source)),
		CustomerID: c.CustomerID, OccurredAt: c.OccurredAt.UTC(), ID: ids.Event.Format(c.ID), ExternalID: c.ExternalID,
	}
	if c.Kind != Lead {
		p.Amount, p.Currency = &c.Amount, new(string(c.Currency))
	}
	if c.Link != nil {
		p.LinkID, p.ClickedAt, p.UTM = new(ids.Link.Format(*c.Link)), new(c.ClickedAt.UTC()), SentUTM(utmIn(*c.Traits))
	}
	return p
}

// nameLinks fills in the short URLs.
func (s *Service) nameLinks(ctx context.Context, all ...*Conversion) error {
	var wanted []uuid.UUID
	for _, c := range all {
		if c.Link != nil {
			wanted = append(wanted, *c.Link)
		}
	}
	named, err := s.Links.DescribeAll(ctx, wanted)
	for _, c := range all {
		if c.Link == nil {
			continue
		}
		link, shown := named[*c.Link]
		if c.ShortURL = new(cmp.Or(link.ShortURL, links.Gone)); !shown && len(access.Hidden(ctx)) > 0 {
			c.Link, c.ShortURL, c.ClickedAt, c.Traits, c.ExternalID = nil, nil, nil, nil, nil
		}
	}
	return err
}
