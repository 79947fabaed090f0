package rest

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/conversions"
	"waypost/internal/platform/problem"
)

var conversionsTag = []string{"Conversions"}

func (a api) conversionOperations() {
	register(a, huma.Operation{
		OperationID: "recordConversion", Method: http.MethodPost, Path: "/conversions", Tags: conversionsTag,
		Metadata: alsoCreates, Summary: "Report a lead, a sale or a refund",
		Description: "An `eventId` counts once: a repeat gets 200, or 409 if it differs. " +
			"Events may come in any order. Needs `CONVERSIONS_WRITE`.",
	}, a.recordConversion)
	register(a, huma.Operation{
		OperationID: "exportConversions", Method: http.MethodGet, Path: "/exports/conversions", Tags: conversionsTag,
		Summary:     "Export leads, sales and refunds",
		Description: "One row for each, oldest first, with amounts in minor units. Needs `ANALYTICS_READ`.",
		Metadata:    within(problem.DownloadTimeout), Responses: exportResponse(),
	}, a.exportConversions)
}

// NewConversion is an event to count.
type NewConversion struct {
	Kind        string     `json:"kind" enum:"LEAD,SALE,REFUND" doc:"What happened."`
	EventID     string     `json:"eventId" doc:"Your own name for the event, of at most 255 characters."`
	CustomerID  string     `json:"customerId,omitempty" doc:"Your own name for the customer. Only a refund with a saleEventId can do without."`
	ClickID     *string    `json:"clickId,omitempty" nullable:"true" doc:"The value of wp_click, from the address or the script's cookie. It is needed once for a customer."`
	Amount      *int64     `json:"amount,omitempty" doc:"For a sale or a refund, in whole minor units."`
	Currency    string     `json:"currency,omitempty" doc:"The amount's ISO 4217 code."`
	OccurredAt  *time.Time `json:"occurredAt,omitempty" doc:"Now, by default."`
	SaleEventID string     `json:"saleEventId,omitempty" doc:"The sale that a refund is of. By default, the customer's latest before it."`
}

// Conversion is an event as it now stands.
type Conversion struct {
	conversions.Public
	ShortURL *string `json:"shortUrl" doc:"Of the link that has the credit."`
	Repeated bool    `json:"repeated" doc:"Whether it had been counted before."`
}

type conversionReply struct {
	Status int
	Body   Conversion
}

func (a api) recordConversion(ctx context.Context, in *struct{ Body NewConversion }) (*conversionReply, error) {
	e := in.Body
	receipt, err := a.Conversions.Record(ctx, conversions.Event{
		Kind: conversions.Kind(strings.ToLower(e.Kind)), EventID: e.EventID, CustomerID: e.CustomerID,
		ClickID: *cmp.Or(e.ClickID, new("")), Amount: e.Amount, Currency: e.Currency, OccurredAt: e.OccurredAt,
		SaleEventID: e.SaleEventID,
	})
	if err != nil {
		return nil, err
	}
	out := &conversionReply{http.StatusCreated, Conversion{receipt.Public(), receipt.ShortURL, receipt.Repeated}}
	if receipt.Repeated {
		out.Status = http.StatusOK
	}
	return out, nil
}

type conversionsExportRequest struct {
	ExportFormat
	From time.Time `query:"from" doc:"The earliest time, which is included."`
	To   time.Time `query:"to" doc:"The latest time, which is not."`
}

func (a api) exportConversions(ctx context.Context, in *conversionsExportRequest) (*huma.StreamResponse, error) {
	return in.stream(ctx, "conversions", func(to io.Writer) error {
		return a.Conversions.Export(ctx, to, in.Format, in.From, in.To)
	}), nil
}
