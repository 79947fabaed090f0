// Package audit owns each tenant's append-only log of who did what. People's names are looked
// up when it is read, so that erasing a person erases them here too.
package audit

import (
	"cmp"
	"context"
	"strings"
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
	// Label names a subject whose name can change. It and the Changes are erased with the tenant.
	Label   string
	Changes Changes
	// Over names the tenant when the caller acts by a platform role, rather than as one of its own.
	Over uuid.UUID
	// In names the tenant whose log it goes in, where that is another of the caller's.
	In uuid.UUID
}

// Change is one field's old and new value, in words. An empty value is not set.
type Change struct {
	Field string `json:"field"`
	From  string `json:"from,omitempty"`
	To    string `json:"to,omitempty"`
}

// Changes are what one edit did.
type Changes []Change

// Note adds a field, if it has changed.
func (c *Changes) Note(field, from, to string) {
	if from != to {
		*c = append(*c, Change{Field: field, From: from, To: to})
	}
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
	tenant, kind, actor := cmp.Or(event.In, caller.TenantID), User, caller.UserID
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
	ctx, id := access.InTenant(ctx, tenant), uuid.Must(uuid.NewV7())
	tx.Queue(ctx, `
		INSERT INTO audit_events (id, tenant_id, actor_kind, actor_id, action, subject_id, detail, created_at)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`,
		id, tenant, kind, orNull(actor), event.Action, orNull(event.Subject), event.Detail, l.Now())
	if event.Label != "" || len(event.Changes) > 0 {
		tx.Queue(ctx, `
			INSERT INTO audit_details (event_id, tenant_id, label, changes) VALUES ($1, $2, nullif($3, ''), $4)`,
			id, tenant, event.Label, event.Changes)
	}
	return nil
}

// RecordEach is Record for what a person or a key did to many things of its own tenant.
func (l *Log) RecordEach(ctx context.Context, tx *store.Tx, action Action, subjects []uuid.UUID) {
	caller, _ := access.Caller(ctx)
	kind, events := User, make([]uuid.UUID, len(subjects))
	if caller.UserID == uuid.Nil {
		kind = APIKey
	}
	for i := range events {
		events[i] = uuid.Must(uuid.NewV7())
	}
	tx.Queue(ctx, `
		INSERT INTO audit_events (id, tenant_id, actor_kind, actor_id, action, subject_id, created_at)
		SELECT id, $1, $2, $3, $4, subject, $5 FROM unnest($6::uuid[], $7::uuid[]) e (id, subject)`,
		caller.TenantID, kind, access.Actor(ctx), action, l.Now(), events, subjects)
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
	Changes                Changes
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
			coalesce(d.label, (SELECT hostname || '/' || code FROM links WHERE id = e.subject_id) COLLATE "default",
				(SELECT name FROM api_keys WHERE id = e.subject_id), (SELECT name FROM users WHERE id = e.subject_id),
				(SELECT email FROM invitations WHERE id = e.subject_id),
				(SELECT hostname FROM domains WHERE id = e.subject_id)),
			nullif(e.detail, ''), d.changes
		FROM (`+onePage+`) e LEFT JOIN audit_details d ON d.event_id = e.id
		ORDER BY e.created_at DESC, e.id DESC`, args...)
	if err != nil {
		return page, err
	}
	entries, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Entry])
	for i, entry := range entries {
		if strings.HasPrefix(string(entry.Action), "link.") && !caller.Holds(access.LinksRead) {
			entries[i].Changes = nil
		}
	}
	return paging.Cut(window, entries), err
}

// Erase leaves only the bare events of a deleted tenant.
func (l *Log) Erase(ctx context.Context, tenant uuid.UUID) error {
	_, err := l.Store.Exec(access.InTenant(ctx, tenant), `DELETE FROM audit_details`)
	return err
}

// Purge deletes the events that the database no longer protects: those over two years old.
func (l *Log) Purge(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	_, err := l.Store.Exec(ctx, `DELETE FROM audit_events WHERE created_at < now() - interval '2 years'`)
	return err
}
