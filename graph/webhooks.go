package graph

import (
	"context"
	"strings"

	"waypost/graph/generated"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/platform/webhooks"
)

func presentWebhook(e webhooks.Endpoint) generated.Webhook {
	return generated.Webhook{
		ID: ids.Webhook.Format(e.ID), URL: e.URL, Description: e.Description,
		Events:      each(e.Events, toEnum[generated.WebhookEvent]),
		DisabledFor: toOptionalEnum[generated.WebhookDisabledReason](e.DisabledFor), FailingSince: e.FailingSince,
		OldSecretUntil: e.OldSecretUntil, CreatedAt: e.CreatedAt, Held: e.Held, WaitingEvents: e.Waiting,
		DroppedEvents: e.Dropped,
	}
}

func presentDelivery(d webhooks.Delivery) generated.WebhookDelivery {
	return generated.WebhookDelivery{
		ID: ids.Delivery.Format(d.ID), Type: string(d.Type), Payload: d.Payload,
		Status:    toEnum[generated.WebhookDeliveryStatus](d.Status),
		CreatedAt: d.CreatedAt, Attempts: d.Attempts, AttemptedAt: d.AttemptedAt, NextAttemptAt: d.DueAt,
		DurationMs:     d.DurationMS,
		ResponseStatus: d.ResponseStatus, ResponseBody: d.ResponseBody, Problem: d.Problem,
	}
}

// eventTypes keeps an absent list apart from an empty one.
func eventTypes(events []generated.WebhookEvent) []webhooks.Type {
	if events == nil {
		return nil
	}
	return each(events, func(event generated.WebhookEvent) webhooks.Type {
		return fromEnum[webhooks.Type](strings.Replace(string(event), "_", ".", 1))
	})
}

func (r webhooksAPI) Webhook(ctx context.Context, id string) (*generated.Webhook, error) {
	found, err := r.webhooks.Get(ctx, ids.Webhook.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return new(presentWebhook(found)), nil
}

func (r webhooksOfTenant) Webhooks(ctx context.Context, _ *generated.Tenant) ([]generated.Webhook, error) {
	found, err := r.webhooks.List(ctx)
	return each(found, presentWebhook), err
}

func (r webhooksOfWebhook) Deliveries(
	ctx context.Context, of *generated.Webhook, first *int, after *string, status *generated.WebhookDeliveryStatus,
) (*generated.WebhookDeliveryConnection, error) {
	page, err := r.webhooks.Deliveries(ctx, ids.Webhook.Parse(of.ID), fromEnum[webhooks.Status](value(status)),
		paging.Request{First: first, After: after})
	return &generated.WebhookDeliveryConnection{
		Nodes:    each(page.Items, presentDelivery),
		PageInfo: pageInfo(page, func(d webhooks.Delivery) string { return paging.Cursor(d.CreatedAt, d.ID) }),
	}, err
}

func (r webhooksAPI) WebhookCreate(
	ctx context.Context, in generated.WebhookCreateInput,
) (*generated.WebhookSecretPayload, error) {
	made, secret, err := r.webhooks.Create(ctx, in.URL, value(in.Description), eventTypes(in.Events),
		value(in.IdempotencyKey))
	return secretPayload(ctx, made, secret, err)
}

func (r webhooksAPI) WebhookRotateSecret(ctx context.Context, id string) (*generated.WebhookSecretPayload, error) {
	after, secret, err := r.webhooks.RotateSecret(ctx, ids.Webhook.Parse(id))
	return secretPayload(ctx, after, secret, err)
}

func secretPayload(
	ctx context.Context, endpoint webhooks.Endpoint, secret string, err error,
) (*generated.WebhookSecretPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.WebhookSecretPayload{UserErrors: problems}, err
	}
	return &generated.WebhookSecretPayload{Webhook: new(presentWebhook(endpoint)), Secret: &secret}, nil
}

func (r webhooksAPI) WebhookUpdate(
	ctx context.Context, id string, in generated.WebhookUpdateInput,
) (*generated.WebhookPayload, error) {
	after, err := r.webhooks.Update(ctx, ids.Webhook.Parse(id), webhooks.Input{
		URL: in.URL, Description: in.Description, Events: eventTypes(in.Events),
		Enabled: in.Enabled, SkipWaiting: value(in.SkipWaiting),
	})
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.WebhookPayload{UserErrors: problems}, err
	}
	return &generated.WebhookPayload{Webhook: new(presentWebhook(after))}, nil
}

func (r webhooksAPI) WebhookDelete(ctx context.Context, id string) (*generated.Outcome, error) {
	return outcome(ctx, r.webhooks.Delete(ctx, ids.Webhook.Parse(id)))
}

func (r webhooksAPI) WebhookTest(ctx context.Context, id string) (*generated.WebhookDeliveryPayload, error) {
	sent, err := r.webhooks.SendTest(ctx, ids.Webhook.Parse(id))
	return deliveryPayload(ctx, sent, err)
}

func (r webhooksAPI) WebhookDeliveryResend(ctx context.Context, id string) (*generated.WebhookDeliveryPayload, error) {
	sent, err := r.webhooks.Resend(ctx, ids.Delivery.Parse(id))
	return deliveryPayload(ctx, sent, err)
}

func deliveryPayload(
	ctx context.Context, sent webhooks.Delivery, err error,
) (*generated.WebhookDeliveryPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.WebhookDeliveryPayload{UserErrors: problems}, err
	}
	return &generated.WebhookDeliveryPayload{Delivery: new(presentDelivery(sent))}, nil
}
