package webhooks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/platform/eventlog"
	"waypost/internal/platform/store"
)

// Type is the stable name of a kind of event. The values are stored.
type Type string

// Every type. Test is sent only by hand, so no endpoint chooses it.
const (
	LinkCreated         Type = "link.created"
	LinkUpdated         Type = "link.updated"
	LinkDeleted         Type = "link.deleted"
	LinkExpired         Type = "link.expired"
	LinkBlocked         Type = "link.blocked"
	LinkBroken          Type = "link.broken"
	LinkClicked         Type = "link.clicked"
	ClicksCounted       Type = "clicks.counted"
	LeadCreated         Type = "lead.created"
	SaleCreated         Type = "sale.created"
	RefundCreated       Type = "refund.created"
	DomainVerified      Type = "domain.verified"
	DomainFailing       Type = "domain.failing"
	DomainLost          Type = "domain.lost"
	DomainRemoved       Type = "domain.removed"
	CertificateIssued   Type = "certificate.issued"
	CertificateFailed   Type = "certificate.failed"
	CertificateExpiring Type = "certificate.expiring"
	WalletCredited      Type = "wallet.credited"
	WalletDebited       Type = "wallet.debited"
	WalletLowBalance    Type = "wallet.low_balance"
	Test                Type = "webhook.test"
)

// Types are those that an endpoint can choose.
var Types = []Type{
	LinkCreated, LinkUpdated, LinkDeleted, LinkExpired, LinkBlocked, LinkBroken, LinkClicked, ClicksCounted,
	LeadCreated,
	SaleCreated, RefundCreated, DomainVerified, DomainFailing, DomainLost, DomainRemoved,
	CertificateIssued, CertificateFailed, CertificateExpiring, WalletCredited, WalletDebited, WalletLowBalance,
}

// Event is something that happened. Data becomes the payload's `data`, as JSON.
type Event struct {
	Type Type
	Data any
	// Key names an occurrence that a restored database could find a second time. Events of one type and key have
	// one ID, so the receiver knows the second for a repeat.
	Key string
	// ID is for an event that has one already.
	ID uuid.UUID
}

func (e Event) payload(at time.Time) (string, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // A URL reads better with its & intact.
	err := encoder.Encode(eventlog.Event[any]{
		ID: ids.Event.Format(cmp.Or(e.ID, uuid.Must(uuid.NewV7()))), Type: string(e.Type),
		Timestamp: at.UTC().Truncate(time.Microsecond), Data: e.Data,
	})
	return string(bytes.TrimSpace(body.Bytes())), err
}

// Emit adds one tenant's events to its log, and queues them for each of its endpoints that wants them, enabled or not,
// in the transaction of the change itself. It reads nothing back and waits for no lock.
func Emit(ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, events ...Event) error {
	payloads, err := queue(ctx, tx, tenant, at, events)
	if len(payloads) > 0 {
		eventlog.Append(ctx, tx, tenant, at, eventlog.Changes, []byte(strings.Join(payloads, "\n")))
	}
	return err
}

// Queue is Emit for what the log has in another form.
func Queue(ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, events ...Event) error {
	_, err := queue(ctx, tx, tenant, at, events)
	return err
}

func queue(ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, events []Event) (_ []string, err error) {
	if len(events) == 0 || tenant == access.PlatformTenant {
		return nil, nil
	}
	types, keys, payloads := make([]string, len(events)), make([]string, len(events)), make([]string, len(events))
	for i, event := range events {
		types[i], keys[i] = string(event.Type), event.Key
		if event.ID == uuid.Nil && event.Key != "" {
			event.ID = uuid.NewSHA1(tenant, []byte(types[i]+" "+event.Key))
		}
		if payloads[i], err = event.payload(at); err != nil {
			return nil, err
		}
	}
	// The inner SELECTs hide the arrays' length, for which Postgres would plan the statement afresh each time.
	tx.Queue(access.InTenant(ctx, tenant), `
		INSERT INTO webhook_deliveries (id, endpoint_id, type, payload, created_at, due_at)
		SELECT CASE event.key WHEN '' THEN gen_random_uuid()
				ELSE left(encode(sha256(convert_to(e.id || event.type || ' ' || event.key, 'UTF8')), 'hex'),
					32)::uuid END,
			e.id, event.type, event.payload, $2, $2
		FROM webhook_endpoints e
			JOIN unnest((SELECT $3::text[]), (SELECT $4::text[]), (SELECT $5::text[])) event (type, key, payload)
				ON event.type = ANY(e.events)
		WHERE e.tenant_id = $1 AND e.deleted_at IS NULL ON CONFLICT (id) DO NOTHING`, tenant, at, types, keys, payloads)
	return payloads, nil
}

// SubscribersSQL selects those of the tenants in $1 that want events of the type in $2, so that
// work over many tenants need build no event for the rest.
const SubscribersSQL = `
	SELECT DISTINCT tenant_id FROM webhook_endpoints
	WHERE tenant_id = ANY($1) AND $2 = ANY(events) AND deleted_at IS NULL`
