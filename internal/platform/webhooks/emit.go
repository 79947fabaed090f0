package webhooks

import (
	"bytes"
	"context"
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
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
	LinkCreated, LinkUpdated, LinkDeleted, LinkExpired, LinkBlocked, LinkBroken, ClicksCounted, LeadCreated,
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
}

func (e Event) payload(at time.Time) (string, error) {
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // A URL reads better with its & intact.
	err := encoder.Encode(struct {
		Type      Type      `json:"type"`
		Timestamp time.Time `json:"timestamp"`
		Data      any       `json:"data"`
	}{e.Type, at.UTC().Truncate(time.Microsecond), e.Data})
	return string(bytes.TrimSpace(body.Bytes())), err
}

// Emit queues one tenant's events for each of its endpoints that wants them, enabled or not, in the transaction
// of the change itself. It is one statement, which reads nothing back and waits for no lock.
func Emit(ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, events ...Event) (err error) {
	if len(events) == 0 || tenant == access.PlatformTenant {
		return nil
	}
	types, keys, payloads := make([]string, len(events)), make([]string, len(events)), make([]string, len(events))
	for i, event := range events {
		types[i], keys[i] = string(event.Type), event.Key
		if payloads[i], err = event.payload(at); err != nil {
			return err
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
	return nil
}

// SubscribersSQL selects those of the tenants in $1 that want events of the type in $2, so that
// work over many tenants need build no event for the rest.
const SubscribersSQL = `
	SELECT DISTINCT tenant_id FROM webhook_endpoints
	WHERE tenant_id = ANY($1) AND $2 = ANY(events) AND deleted_at IS NULL`
