package webhooks

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/webhookendpoint"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const (
	maxEndpoints        = 10
	maxURLChars         = 2000
	maxDescriptionChars = 200
	maxKeyChars         = 255
	// mostCounted keeps the count of a long backlog cheap.
	mostCounted = 10_000
)

// Reason is why an endpoint is disabled. The values are stored.
type Reason string

// Every reason.
const (
	ByHand  Reason = "by_hand"
	Gone    Reason = "gone"
	Failing Reason = "failing"
)

// Endpoint is a tenant's URL, and the events that it gets.
type Endpoint struct {
	ID               uuid.UUID
	URL, Description string
	Events           []Type
	DisabledFor      *Reason
	FailingSince     *time.Time
	// OldSecretUntil is set while the secret before the last rotation still signs.
	OldSecretUntil *time.Time
	CreatedAt      time.Time
	// Held is true while its events wait because of a restore.
	Held bool
	// Waiting counts what is queued for a disabled endpoint, up to mostCounted, and Dropped what has outgrown that
	// queue.
	Waiting *int
	Dropped int
}

var errNoEndpoint = fault.At("id", fault.NotFound, "There is no such webhook.")

// List returns the caller's endpoints, oldest first.
func (s *Service) List(ctx context.Context) ([]Endpoint, error) {
	caller, err := access.Require(ctx, access.WebhooksRead)
	if err != nil {
		return nil, err
	}
	return store.Rows[Endpoint](ctx, s.Store, `
		SELECT id, url, description, events, disabled_for, failing_since,
			CASE WHEN old_secret_until > $2 THEN old_secret_until END, created_at,
			NOT `+isLive+` OR `+isHeld+`,
			CASE WHEN disabled_for IS NOT NULL THEN (SELECT count(*) FROM (
				SELECT FROM webhook_deliveries d WHERE endpoint_id = webhook_endpoints.id AND due_at IS NOT NULL
					AND (skip_until IS NULL OR d.created_at > skip_until) LIMIT $3) some_of_them) END,
			dropped
		FROM webhook_endpoints WHERE tenant_id = $1 AND deleted_at IS NULL ORDER BY created_at, id`, caller.TenantID,
		s.Now(), mostCounted)
}

// Get returns one of the endpoints in List.
func (s *Service) Get(ctx context.Context, id uuid.UUID) (Endpoint, error) {
	all, err := s.List(ctx)
	if i := slices.IndexFunc(all, func(e Endpoint) bool { return e.ID == id }); i >= 0 {
		return all[i], nil
	}
	if err != nil {
		return Endpoint{}, err
	}
	return Endpoint{}, errNoEndpoint
}

// Input is an endpoint to make, or an edit. What is nil is left as it is.
type Input struct {
	URL, Description *string
	Events           []Type
	Enabled          *bool
	// SkipWaiting gives up what was queued for a disabled endpoint, as this edit enables it.
	SkipWaiting bool
}

func (in Input) check() (_ Input, err error) {
	if in.SkipWaiting && (in.Enabled == nil || !*in.Enabled) {
		return in, fault.At("skipWaiting", fault.InvalidInput,
			"Waiting events can be skipped only as a webhook is enabled.")
	}
	if in.URL != nil {
		if err := fault.RequireText("url", *in.URL, maxURLChars); err != nil {
			return in, err
		}
		parsed, err := destination.Parse(*in.URL)
		if err != nil {
			return in, fault.At("url", fault.InvalidURL, "%s",
				strings.Replace(err.Error(), "destination", "endpoint", 1))
		}
		// Browsers forgive more than the client that will send to it does.
		if _, err := url.Parse(parsed.Location); err != nil {
			return in, fault.At("url", fault.InvalidURL, "The endpoint is not a valid URL. Write a %% in it as %%25.")
		}
		in.URL = &parsed.Location
	}
	if in.Events != nil {
		asked := in.Events
		in.Events = slices.DeleteFunc(slices.Clone(Types), func(t Type) bool { return !slices.Contains(asked, t) })
		if len(in.Events) == 0 {
			return in, fault.At("events", fault.InvalidInput, "Choose at least one event.")
		}
	}
	if in.Description != nil {
		err = fault.CheckText("description", *in.Description, maxDescriptionChars)
		in.Description = new(strings.Join(strings.Fields(*in.Description), " "))
	}
	return in, err
}

// Create adds an endpoint, and returns its secret, which only a repeat with the same idempotency key shows again.
func (s *Service) Create(
	ctx context.Context, location, description string, events []Type, idempotencyKey string,
) (_ Endpoint, secret string, err error) {
	caller, err := access.Require(ctx, access.WebhooksWrite)
	if err != nil {
		return Endpoint{}, "", err
	}
	in, err := Input{URL: &location, Description: &description, Events: append([]Type{}, events...)}.check()
	if err := cmp.Or(err, fault.CheckText("idempotencyKey", idempotencyKey, maxKeyChars)); err != nil {
		return Endpoint{}, "", err
	}
	secret, sealed, err := s.newSecret()
	if err != nil {
		return Endpoint{}, "", err
	}
	made := Endpoint{
		ID: uuid.Must(uuid.NewV7()), URL: *in.URL, Description: *in.Description, Events: in.Events,
		CreatedAt: s.Now().Truncate(time.Microsecond),
	}
	if idempotencyKey != "" {
		made.ID = uuid.NewSHA1(caller.TenantID, []byte(idempotencyKey))
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := tx.Lock(ctx, "webhooks "+caller.TenantID.String()); err != nil {
			return err
		}
		if earlier, err := tx.Ent.WebhookEndpoint.Get(ctx, made.ID); err == nil {
			made.CreatedAt = earlier.CreatedAt
			secret, err = s.secretAgain(earlier, made)
			return err
		} else if !ent.IsNotFound(err) {
			return err
		}
		live := tx.Ent.WebhookEndpoint.Query().Where(webhookendpoint.DeletedAtIsNil())
		if count, err := live.Count(ctx); err != nil {
			return err
		} else if count >= maxEndpoints {
			return fault.New(fault.QuotaExceeded, "A workspace can have %d webhooks. Delete one first.", maxEndpoints)
		}
		err := tx.Ent.WebhookEndpoint.Create().SetID(made.ID).SetURL(made.URL).SetDescription(made.Description).
			SetEvents(namesOf(made.Events)).SetSecret(sealed).SetCreatedAt(made.CreatedAt).Exec(ctx)
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.WebhookCreate, Subject: made.ID,
			Label: hostOf(made.URL)})
	})
	return made, secret, err
}

// Update edits an endpoint. A new URL, or being enabled again, gives it a clean record.
func (s *Service) Update(ctx context.Context, id uuid.UUID, in Input) (_ Endpoint, err error) {
	if _, err := access.Require(ctx, access.WebhooksWrite); err != nil {
		return Endpoint{}, err
	}
	if in, err = in.check(); err != nil {
		return Endpoint{}, err
	}
	action := audit.WebhookUpdate
	if in.Enabled != nil && in.URL == nil && in.Description == nil && in.Events == nil {
		action = map[bool]audit.Action{true: audit.WebhookEnable, false: audit.WebhookDisable}[*in.Enabled]
	}
	err = s.change(ctx, id, action, func(was *ent.WebhookEndpoint, update *ent.WebhookEndpointUpdate) {
		update.SetNillableURL(in.URL).SetNillableDescription(in.Description)
		if in.Events != nil {
			update.SetEvents(namesOf(in.Events))
		}
		revived := in.Enabled != nil && *in.Enabled && was.DisabledFor != nil
		if revived || in.URL != nil && *in.URL != was.URL {
			update.ClearFailingSince().ClearPausedUntil()
		}
		if revived {
			update.ClearDisabledFor().SetDropped(0)
		} else if in.Enabled != nil && !*in.Enabled && was.DisabledFor == nil {
			update.SetDisabledFor(string(ByHand))
		}
		if revived && in.SkipWaiting {
			update.SetSkipUntil(s.Now())
		}
	})
	if err != nil {
		return Endpoint{}, err
	}
	return s.Get(ctx, id)
}

func namesOf(events []Type) (names []string) {
	for _, event := range events {
		names = append(names, string(event))
	}
	return names
}

// erase leaves the row until Purge has removed its deliveries, which may be millions.
func erase(update *ent.WebhookEndpointUpdate, now time.Time) *ent.WebhookEndpointUpdate {
	return update.SetDisabledFor(string(ByHand)).SetURL("").SetDescription("").SetSecret([]byte{}).
		ClearPreviousSecret().ClearOldSecretUntil().SetDeletedAt(now)
}

// Delete ends an endpoint, and its log.
func (s *Service) Delete(ctx context.Context, id uuid.UUID) error {
	return s.change(ctx, id, audit.WebhookDelete, func(_ *ent.WebhookEndpoint, update *ent.WebhookEndpointUpdate) {
		erase(update, s.Now())
	})
}

// DeleteAll is Delete for each endpoint of a tenant that is being deleted.
func DeleteAll(ctx context.Context, tx *store.Tx, tenant uuid.UUID, now time.Time) error {
	return erase(tx.Ent.WebhookEndpoint.Update().Where(webhookendpoint.DeletedAtIsNil()), now).
		Exec(access.InTenant(ctx, tenant))
}

// change locks one of the caller's endpoints, and updates it.
func (s *Service) change(
	ctx context.Context, id uuid.UUID, action audit.Action,
	edit func(was *ent.WebhookEndpoint, update *ent.WebhookEndpointUpdate),
) error {
	if _, err := access.Require(ctx, access.WebhooksWrite); err != nil {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		was, err := tx.Ent.WebhookEndpoint.Query().Where(webhookendpoint.ID(id), webhookendpoint.DeletedAtIsNil()).
			Modify(store.ForNoKeyUpdate).Only(ctx)
		if ent.IsNotFound(err) {
			return errNoEndpoint
		} else if err != nil {
			return err
		}
		update := tx.Ent.WebhookEndpoint.Update().Where(webhookendpoint.ID(id))
		edit(was, update)
		if err := update.Exec(ctx); err != nil {
			return err
		}
		after, err := tx.Ent.WebhookEndpoint.Get(ctx, id)
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, eventOf(action, was, after))
	})
}
