// Package audit owns each tenant's append-only log of who did what. It stores IDs; names are looked
// up when it is read, so that erasing a person erases them here too.
package audit

import (
	"context"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/core/paging"
	"waypost/internal/platform/store"
)

// ActorKind is what kind of caller did something. The values are stored.
type ActorKind string

// The three kinds.
const (
	User     ActorKind = "user"
	APIKey   ActorKind = "api_key"
	Platform ActorKind = "platform"
)

// Event is something to record.
type Event struct {
	Action Action
	// Subject is the link, domain, key, user or invitation that it was done to, if any.
	Subject uuid.UUID
	// Detail must hold nothing personal.
	Detail string
	// Over names the tenant when the caller acts by a platform role, rather than as one of its own.
	Over uuid.UUID
}

// Log keeps the events.
type Log struct {
	Store *store.Store
	Now   func() time.Time
}

// Record adds an event by the caller, in the transaction of the change itself.
func (l *Log) Record(ctx context.Context, tx *store.Tx, event Event) error {
	caller, err := access.Caller(ctx)
	if err != nil {
		return err
	}
	tenant, kind, actor := caller.TenantID, User, caller.UserID
	if actor == uuid.Nil {
		kind, actor = APIKey, caller.KeyID
	}
	if event.Over != uuid.Nil {
		tenant, kind = event.Over, Platform
	}
	if actor == uuid.Nil {
		if kind = Platform; tenant == access.PlatformTenant {
			return nil // Probes would fill the log.
		}
	}
	tx.Queue(access.InTenant(ctx, tenant), `
		INSERT INTO audit_events (id, tenant_id, actor_kind, actor_id, action, subject_id, detail, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		uuid.Must(uuid.NewV7()), tenant, kind, orNull(actor), event.Action, orNull(event.Subject),
		event.Detail, l.Now())
	return nil
}

// RecordOver is Record for what a platform role did to many tenants' things at once. The slices are parallel.
func (l *Log) RecordOver(ctx context.Context, tx *store.Tx, action Action, tenants, subjects []uuid.UUID) error {
	return tx.Write(access.AcrossTenants(ctx), `
		INSERT INTO audit_events (id, tenant_id, actor_kind, actor_id, action, subject_id, created_at)
		SELECT gen_random_uuid(), tenant, $1, $2, $3, subject, $4
		FROM unnest($5::uuid[], $6::uuid[]) e (tenant, subject)`,
		Platform, access.Actor(ctx), action, l.Now(), tenants, subjects)
}

func orNull(id uuid.UUID) uuid.NullUUID { return uuid.NullUUID{UUID: id, Valid: id != uuid.Nil} }

// Entry is an event, with today's names. One that has been erased is nil.
type Entry struct {
	ID                     uuid.UUID
	At                     time.Time
	ActorKind              ActorKind
	Action                 Action
	Actor, Subject, Detail *string
}

// List returns a page of the caller's tenant's log, newest first.
func (l *Log) List(ctx context.Context, request paging.Request) (page paging.Page[Entry], err error) {
	caller, err := access.Require(ctx, access.AuditRead)
	if err != nil {
		return page, err
	}
	window, err := request.Window(false)
	if err != nil {
		return page, err
	}
	onePage, args := window.Query("audit_events", []string{"*"}, sql.EQ("tenant_id", caller.TenantID))
	rows, err := l.Store.Query(ctx, `
		SELECT e.id, e.created_at, e.actor_kind, e.action,
			CASE e.actor_kind
				WHEN 'user' THEN (SELECT name FROM users WHERE id = e.actor_id)
				WHEN 'api_key' THEN (SELECT name FROM api_keys WHERE id = e.actor_id) END,
			coalesce((SELECT hostname || '/' || code FROM links WHERE id = e.subject_id) COLLATE "default",
				(SELECT name FROM api_keys WHERE id = e.subject_id), (SELECT name FROM users WHERE id = e.subject_id),
				(SELECT email FROM invitations WHERE id = e.subject_id),
					(SELECT hostname FROM domains WHERE id = e.subject_id),
				(SELECT substring(url FROM '//([^/?#]+)') FROM webhook_endpoints WHERE id = e.subject_id)),
			nullif(e.detail, '')
		FROM (`+onePage+`) e ORDER BY e.created_at DESC, e.id DESC`, args...)
	if err != nil {
		return page, err
	}
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
	return paging.Cut(window, entries), err
}

// Purge deletes the events that the database no longer protects: those over two years old.
func (l *Log) Purge(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	_, err := l.Store.Exec(ctx, `DELETE FROM audit_events WHERE created_at < now() - interval '2 years'`)
	return err
}
