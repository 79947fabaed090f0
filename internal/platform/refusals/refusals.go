// Package refusals owns the record of what each tenant was lately refused, for whoever helps them.
package refusals

import (
	"context"
	"fmt"
	"log/slog"
	"time"

	"github.com/google/uuid"
	lru "github.com/hashicorp/golang-lru/v2"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const (
	kept = 30 * 24 * time.Hour
	// rest is between two writes for one tenant and code, so that a flood of refusals is no flood of writes.
	rest         = 10 * time.Second
	writeTimeout = time.Second
	tracked      = 10_000
)

type kind struct {
	tenant uuid.UUID
	code   fault.Code
}

// Log keeps the latest refusal of each kind.
type Log struct {
	store   *store.Store
	now     func() time.Time
	written *lru.Cache[kind, time.Time]
}

// New returns the log.
func New(db *store.Store, now func() time.Time) *Log {
	written, _ := lru.New[kind, time.Time](tracked) // Only a size below 1 fails.
	return &Log{db, now, written}
}

// Refusal is what a caller was told.
type Refusal struct {
	Code, Message string
	At            time.Time
}

// Note records a refusal if it can. The caller's answer does not depend on it.
func (l *Log) Note(ctx context.Context, refusal *fault.Error) {
	caller, _ := access.Caller(ctx)
	key, now := kind{caller.TenantID, refusal.Code}, l.now()
	if last, _ := l.written.Get(key); now.Sub(last) < rest || caller.TenantID == uuid.Nil || caller.Viewing ||
		refusal.Code == fault.Unavailable || refusal.Code == fault.Internal {
		return
	}
	l.written.Add(key, now)
	ctx, cancel := context.WithTimeout(access.InTenant(ctx, caller.TenantID), writeTimeout)
	defer cancel()
	_, err := l.store.Exec(ctx, `
		INSERT INTO refusals SELECT id, $1, $2, $3 FROM tenants WHERE deleted_at IS NULL
		ON CONFLICT (tenant_id, code) DO UPDATE SET message = $2, at = $3`,
		refusal.Code, fmt.Sprintf("%.300s", refusal.Message), now)
	if err != nil {
		slog.DebugContext(ctx, "a refusal was not recorded", "error", err)
	}
}

// Recent returns those of the tenant in the context, newest first.
func (l *Log) Recent(ctx context.Context) ([]Refusal, error) {
	return store.Rows[Refusal](ctx, l.store, `SELECT code, message, at FROM refusals ORDER BY at DESC`)
}

// Purge forgets the old ones.
func (l *Log) Purge(ctx context.Context) error {
	_, err := l.store.Exec(access.AcrossTenants(ctx), `DELETE FROM refusals WHERE at < $1`, l.now().Add(-kept))
	return err
}
