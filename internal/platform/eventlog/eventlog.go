// Package eventlog owns each tenant's recent events, in an order that never changes once it has been read.
//
// A writer adds a batch with no position, so it waits for nobody. A reader first gives the next positions to the
// batches that have committed. One that commits late therefore comes late, and never behind a cursor.
package eventlog

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/klauspost/compress/s2"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// Settings are the operator's choices.
type Settings struct {
	Days int `env:"EVENT_DAYS" envDefault:"7"`
}

// Check refuses a log that would be of no use, or never trimmed.
func (s Settings) Check() error {
	if s.Days < 1 || s.Days > 90 {
		return errors.New("WAYPOST_EVENT_DAYS must be between 1 and 90")
	}
	return nil
}

// Kept is how long a batch stays after it was stored.
func (s Settings) Kept() time.Duration { return time.Duration(s.Days) * 24 * time.Hour }

// Log is safe for concurrent use, also by several processes.
type Log struct {
	Settings
	Store *store.Store
	Now   func() time.Time
}

// Event is what a reader gets.
type Event[Data any] struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Timestamp time.Time `json:"timestamp"`
	Data      Data      `json:"data"`
}

// Untyped lets events of several types share a list.
func (e Event[Data]) Untyped() Event[any] { return Event[any]{e.ID, e.Type, e.Timestamp, e.Data} }

// Form says what a batch's data is. The values are stored, and docs/formats.md describes each.
type Form int16

// Every form.
const (
	Changes Form = iota
	Clicks
	Conversion
)

// Append adds a batch, in the transaction of what it tells of. It costs no round trip.
func Append(ctx context.Context, tx *store.Tx, tenant uuid.UUID, at time.Time, form Form, data []byte) {
	if _, all, _ := access.Reach(ctx); !all {
		ctx = access.InTenant(ctx, tenant)
	}
	tx.Queue(ctx, `INSERT INTO event_batches (tenant_id, stored_at, form, data) VALUES ($1, $2, $3, $4)`,
		tenant, at, int16(form), s2.EncodeSnappy(nil, data))
}

func lock(ctx context.Context, tx *store.Tx, tenant uuid.UUID) {
	tx.Queue(ctx, store.LockSQL, "events "+tenant.String())
	tx.Queue(ctx, `INSERT INTO event_logs (tenant_id) VALUES ($1) ON CONFLICT DO NOTHING`, tenant)
}

const purgeChunk = 5000

// Purge drops old batches, and notes for each tenant which cursors have missed them.
func (l *Log) Purge(ctx context.Context) error {
	before := l.Now().Add(-l.Kept())
	tenants, err := store.Column[uuid.UUID](access.AcrossTenants(ctx), l.Store,
		`SELECT DISTINCT tenant_id FROM event_batches WHERE stored_at < $1`, before)
	for i := 0; i < len(tenants) && err == nil; i++ {
		err = l.drop(ctx, tenants[i], before)
	}
	return err
}

// Erase drops all of a deleted tenant's.
func (l *Log) Erase(ctx context.Context, tenant uuid.UUID) error {
	return l.drop(ctx, tenant, l.Now().AddDate(1, 0, 0))
}

// drop takes a position for any batches that never got one, so that every earlier cursor is known to have missed them.
func (l *Log) drop(ctx context.Context, tenant uuid.UUID, before time.Time) (err error) {
	ctx = access.InTenant(ctx, tenant)
	for dropped := purgeChunk; dropped == purgeChunk && err == nil; {
		err = l.Store.InTx(ctx, func(tx *store.Tx) error {
			lock(ctx, tx, tenant)
			return tx.QueryRow(ctx, `
				WITH gone AS (
					DELETE FROM event_batches WHERE ctid = ANY(ARRAY(
						SELECT ctid FROM event_batches WHERE tenant_id = $1 AND stored_at < $2 LIMIT $3
					)) RETURNING position
				), sum AS (SELECT count(*), max(position) AS last, count(*) > count(position) AS unread FROM gone)
				UPDATE event_logs SET last_position = last_position + unread::integer,
					dropped_through = CASE WHEN unread THEN last_position + 1 ELSE greatest(dropped_through, last) END
				FROM sum WHERE tenant_id = $1 RETURNING count`, tenant, before, purgeChunk).Scan(&dropped)
		})
	}
	return err
}
