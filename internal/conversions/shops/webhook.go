package shops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/edge/clickid"
	"waypost/internal/platform/problem"
	"waypost/internal/platform/store"
)

const (
	pathPrefix = "/webhooks/shops/"
	// WebhookPattern is the route of ServeWebhook.
	WebhookPattern = "POST " + pathPrefix + "{id}"

	// An order lists every item, at over a kilobyte each.
	maxWebhookBytes = 4 << 20
	// customerField holds the tenant's own name for a customer, in a payment's metadata.
	customerField = "wp_customer"
)

// delivery is one request from a provider.
type delivery struct {
	header http.Header
	body   []byte
	now    time.Time
}

// provider reads one service's events.
type provider struct {
	name, secretPrefix, secretHint string
	isSigned                       func(d delivery, secret string) bool
	// read returns an ignored error for an event that is no sale or refund.
	read func(delivery) (conversions.Report, error)
}

var providers = map[conversions.Source]provider{
	conversions.FromStripe: stripeShop, conversions.FromPaystack: paystackShop, conversions.FromShopify: shopifyShop,
}

// ignoredError says what a sound event was, that is not counted.
type ignoredError string

func (e ignoredError) Error() string { return string(e) }

func ignored(format string, args ...any) (conversions.Report, error) {
	return conversions.Report{}, ignoredError(fmt.Sprintf(format, args...))
}

var errUnsigned = fault.New(fault.Unauthenticated,
	"The signature does not match this connection's secret, or is too old.")

// ServeWebhook answers 200 only once the event is committed, so that the provider sends it again otherwise.
func (s *Service) ServeWebhook(w http.ResponseWriter, r *http.Request) {
	if err := s.serve(w, r); err != nil {
		problem.Write(r.Context(), w, err)
	}
}

func (s *Service) serve(w http.ResponseWriter, r *http.Request) error {
	var (
		id, tenant = ids.Shop.Parse(r.PathValue("id")), uuid.Nil
		source     conversions.Source
		sealed     []byte
		held       bool
	)
	err := s.Store.QueryRow(access.AcrossTenants(r.Context()), `
		SELECT tenant_id, provider, secret, EXISTS (SELECT FROM held_credentials WHERE id = $1)
		FROM shop_connections WHERE id = $1`, id).Scan(&tenant, &source, &sealed, &held)
	switch {
	case store.NoRows(err):
		return errNotFound
	case err != nil:
		return err
	case sealed == nil || held:
		return fault.New(fault.Unavailable, "This connection is waiting for its secret, or for an owner to confirm it.")
	}
	secret, _, err := s.Keys.Open(secretPurpose, sealed)
	if err != nil {
		return err
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
	if err != nil {
		return problem.WithStatus(http.StatusRequestEntityTooLarge,
			fault.New(fault.InvalidInput, "The body is cut short, or over %d MiB.", maxWebhookBytes>>20))
	}
	ctx, err := s.Conversions.ActFor(r.Context(), tenant)
	if err != nil {
		return err
	}
	heard, err := s.take(ctx, source, string(secret), delivery{r.Header, body, s.Now()})
	if known, ok := errors.AsType[*fault.Error](err); ok {
		heard = "Refused: " + known.Message
	} else if err != nil {
		return err
	}
	_, noting := s.Store.Exec(ctx, `UPDATE shop_connections SET heard_at = $2, heard = $3 WHERE id = $1`, id, s.Now(),
		heard)
	return errors.Join(err, noting)
}

func (s *Service) take(ctx context.Context, source conversions.Source, secret string, d delivery) (string, error) {
	if !providers[source].isSigned(d, secret) {
		return "", errUnsigned
	} else if !gjson.ValidBytes(d.body) {
		return "", fault.New(fault.InvalidInput, "The body is not JSON.")
	}
	report, err := providers[source].read(d)
	if what, ok := errors.AsType[ignoredError](err); ok {
		return fmt.Sprintf("Passed over %s.", what), nil
	} else if err != nil {
		return "", err
	}
	report.Source = source
	receipt, err := s.Conversions.Take(ctx, report)
	switch {
	case report.Void:
		return "Undid a refund that failed.", err
	case receipt.Repeated && receipt.Kind == conversions.Refund:
		return "Had heard of this refund already.", err
	case receipt.Link == nil:
		return fmt.Sprintf("Kept a %s, for which no click is known yet.", report.Kind), err
	default:
		return fmt.Sprintf("Counted a %s.", report.Kind), err
	}
}

// sale takes the customer's names with the best first. One with none goes by the payment's ID.
func sale(payment, click string, at time.Time, names ...string) conversions.Report {
	names = slices.DeleteFunc(names, func(name string) bool { return strings.TrimSpace(name) == "" })
	if len(names) == 0 {
		names = []string{payment}
	}
	return conversions.Report{OtherNames: names[1:], Event: conversions.Event{
		Kind: conversions.Sale, EventID: payment, CustomerID: names[0], ClickID: click, OccurredAt: orNow(at),
	}}
}

func refund(id, payment string, at time.Time) conversions.Report {
	return conversions.Report{Event: conversions.Event{
		Kind: conversions.Refund, EventID: "refund " + id, SaleEventID: payment, OccurredAt: orNow(at),
	}}
}

func orNow(at time.Time) *time.Time {
	if at.Unix() <= 0 {
		return nil
	}
	return &at
}

// clickIn returns the click ID in an address's query.
func clickIn(address string) string {
	_, query, _ := strings.Cut(address, "?")
	query, _, _ = strings.Cut(query, "#")
	values, _ := url.ParseQuery(query) // It returns the pairs that are sound.
	return values.Get(clickid.Parameter)
}
