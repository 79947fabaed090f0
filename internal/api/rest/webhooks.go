package rest

import (
	"context"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/platform/webhooks"
)

var webhooksTag = []string{"Webhooks"}

func (a api) webhookOperations() {
	register(a, huma.Operation{
		OperationID: "createWebhook", Method: http.MethodPost, Path: "/webhooks", Tags: webhooksTag,
		DefaultStatus: http.StatusCreated, Summary: "Add a webhook",
		Description: "Keep its `secret`, which is shown only now. Needs `WEBHOOKS_WRITE`.",
	}, func(ctx context.Context, in *struct {
		IdempotencyKey string `header:"Idempotency-Key" doc:"For an hour, a repeat gives the same webhook and secret."`
		Body           NewWebhook
	}) (*reply[Webhook], error) {
		return withSecret(a.Webhooks.Create(ctx, in.Body.URL, in.Body.Description, typesOf(in.Body.Events),
			in.IdempotencyKey))
	})
	register(a, huma.Operation{
		OperationID: "listWebhooks", Method: http.MethodGet, Path: "/webhooks", Tags: webhooksTag,
		Summary: "List webhooks", Description: "Oldest first. Needs `WEBHOOKS_READ`.",
	}, func(ctx context.Context, _ *struct{}) (*reply[List[Webhook]], error) {
		all, err := a.Webhooks.List(ctx)
		return whole(all, presentWebhook, err)
	})
	register(a, huma.Operation{
		OperationID: "getWebhook", Method: http.MethodGet, Path: "/webhooks/{id}", Tags: webhooksTag,
		Summary: "Read a webhook", Description: "Needs `WEBHOOKS_READ`.",
	}, func(ctx context.Context, in *Identified) (*reply[Webhook], error) {
		found, err := a.Webhooks.Get(ctx, ids.Webhook.Parse(in.ID))
		return withSecret(found, "", err)
	})
	register(a, huma.Operation{
		OperationID: "updateWebhook", Method: http.MethodPatch, Path: "/webhooks/{id}", Tags: webhooksTag,
		Summary: "Edit a webhook", Description: "An absent field is left as it is. Needs `WEBHOOKS_WRITE`.",
	}, func(ctx context.Context, in *struct {
		Identified
		Body WebhookEdit
	}) (*reply[Webhook], error) {
		e := in.Body
		after, err := a.Webhooks.Update(ctx, ids.Webhook.Parse(in.ID), webhooks.Input{
			URL: e.URL, Description: e.Description, Events: typesOf(e.Events), Enabled: e.Enabled,
			SkipWaiting: e.SkipWaiting,
		})
		return withSecret(after, "", err)
	})
	register(a, huma.Operation{
		OperationID: "rotateWebhookSecret", Method: http.MethodPost, Path: "/webhooks/{id}/rotate", Tags: webhooksTag,
		Summary: "Rotate a webhook's secret", Description: "The old one signs too, for a day. Needs `WEBHOOKS_WRITE`.",
	}, func(ctx context.Context, in *Identified) (*reply[Webhook], error) {
		return withSecret(a.Webhooks.RotateSecret(ctx, ids.Webhook.Parse(in.ID)))
	})
	register(a, huma.Operation{
		OperationID: "deleteWebhook", Method: http.MethodDelete, Path: "/webhooks/{id}", Tags: webhooksTag,
		Summary: "Delete a webhook", Description: "Its log goes too. Needs `WEBHOOKS_WRITE`.",
	}, func(ctx context.Context, in *Identified) (*noContent, error) {
		return &noContent{}, a.Webhooks.Delete(ctx, ids.Webhook.Parse(in.ID))
	})
	a.deliveryOperations()
}

func (a api) deliveryOperations() {
	register(a, huma.Operation{
		OperationID: "testWebhook", Method: http.MethodPost, Path: "/webhooks/{id}/test", Tags: webhooksTag,
		Summary: "Send a test event", Description: "The answer says what your server did. Needs `WEBHOOKS_WRITE`.",
	}, func(ctx context.Context, in *Identified) (*reply[Delivery], error) {
		sent, err := a.Webhooks.SendTest(ctx, ids.Webhook.Parse(in.ID))
		return &reply[Delivery]{presentDelivery(sent)}, err
	})
	register(a, huma.Operation{
		OperationID: "listDeliveries", Method: http.MethodGet, Path: "/webhooks/{id}/deliveries", Tags: webhooksTag,
		Summary: "Read a webhook's log", Description: "Newest first. Needs `WEBHOOKS_READ`.",
	}, func(ctx context.Context, in *struct {
		Identified
		Paging
		Status string `query:"status" enum:"PENDING,DELIVERED,FAILED" doc:"Only those."`
	}) (*reply[List[Delivery]], error) {
		status := webhooks.Status(strings.ToLower(in.Status))
		page, err := a.Webhooks.Deliveries(ctx, ids.Webhook.Parse(in.ID), status, in.request())
		next := nextCursor(page, func(d webhooks.Delivery) string { return paging.Cursor(d.CreatedAt, d.ID) })
		return &reply[List[Delivery]]{List[Delivery]{each(page.Items, presentDelivery), next}}, err
	})
	register(a, huma.Operation{
		OperationID: "resendDelivery", Method: http.MethodPost, Path: "/deliveries/{id}/resend", Tags: webhooksTag,
		Summary: "Send a delivery again", Description: "It keeps its `webhook-id`. Needs `WEBHOOKS_WRITE`.",
	}, func(ctx context.Context, in *Identified) (*reply[Delivery], error) {
		sent, err := a.Webhooks.Resend(ctx, ids.Delivery.Parse(in.ID))
		return &reply[Delivery]{presentDelivery(sent)}, err
	})
}

// eventType is the name of one, as payloads have it.
type eventType webhooks.Type

func (eventType) Schema(huma.Registry) *huma.Schema {
	schema := &huma.Schema{Type: huma.TypeString, Enum: each(webhooks.Types,
		func(t webhooks.Type) any { return string(t) })}
	schema.PrecomputeMessages()
	return schema
}

// typesOf keeps an absent list apart from an empty one.
func typesOf(names []eventType) []webhooks.Type {
	if names == nil {
		return nil
	}
	return each(names, func(name eventType) webhooks.Type { return webhooks.Type(name) })
}

// NewWebhook is an endpoint to add.
type NewWebhook struct {
	URL         string      `json:"url" doc:"A public address."`
	Events      []eventType `json:"events" doc:"At least one."`
	Description string      `json:"description,omitempty" doc:"At most 200 characters."`
}

// WebhookEdit changes an endpoint.
type WebhookEdit struct {
	URL         *string     `json:"url,omitempty" doc:"A public address."`
	Events      []eventType `json:"events,omitempty" doc:"In place of the present ones."`
	Description *string     `json:"description,omitempty" doc:"At most 200 characters."`
	Enabled     *bool       `json:"enabled,omitempty" doc:"Events wait while it is false."`
	SkipWaiting bool        `json:"skipWaiting,omitempty" doc:"As it is enabled, give up the events that wait."`
}

// Webhook is an endpoint.
type Webhook struct {
	ID           string      `json:"id" doc:"Opaque."`
	URL          string      `json:"url" doc:"Where its events go."`
	Description  string      `json:"description" doc:"Yours."`
	Events       []eventType `json:"events" doc:"Those that it gets."`
	Enabled      bool        `json:"enabled" doc:"Whether they are being sent."`
	FailingSince *time.Time  `json:"failingSince" doc:"Its first failure after its last success."`
	CreatedAt    time.Time   `json:"createdAt" doc:"When it was made."`
	Secret       string      `json:"secret,omitempty" doc:"Only when it is made or rotated."`
}

func presentWebhook(e webhooks.Endpoint) Webhook {
	return Webhook{
		ID: ids.Webhook.Format(e.ID), URL: e.URL, Description: e.Description, Enabled: e.DisabledFor == nil,
		Events:       each(e.Events, func(t webhooks.Type) eventType { return eventType(t) }),
		FailingSince: inUTC(e.FailingSince), CreatedAt: e.CreatedAt.UTC(),
	}
}

func withSecret(e webhooks.Endpoint, secret string, err error) (*reply[Webhook], error) {
	shown := presentWebhook(e)
	shown.Secret = secret
	return &reply[Webhook]{shown}, err
}

// Delivery is one event for one endpoint, and its last attempt.
type Delivery struct {
	ID             string    `json:"id" doc:"Its webhook-id."`
	Type           string    `json:"type" doc:"The event's."`
	Status         string    `json:"status" enum:"PENDING,DELIVERED,FAILED" doc:"How far it has come."`
	Payload        string    `json:"payload" doc:"The body, as it is sent."`
	CreatedAt      time.Time `json:"createdAt" doc:"When it was queued."`
	Attempts       int       `json:"attempts" doc:"How many there have been."`
	ResponseStatus *int      `json:"responseStatus" doc:"What your server last answered."`
	Problem        *string   `json:"problem" doc:"Why it gave no answer."`
}

func presentDelivery(d webhooks.Delivery) Delivery {
	return Delivery{
		ids.Delivery.Format(d.ID), string(d.Type), strings.ToUpper(string(d.Status)), d.Payload, d.CreatedAt.UTC(),
		d.Attempts, d.ResponseStatus, d.Problem,
	}
}
