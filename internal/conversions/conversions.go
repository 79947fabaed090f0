// Package conversions owns leads, sales and refunds: taking each in once, crediting it to a click, and adding them up.
// None of it touches a wallet. docs/conversions.md gives the rules.
package conversions

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

// Service is safe for concurrent use, also by several processes.
type Service struct {
	Store  *store.Store
	Clicks *clicks.Service
	Links  *links.Service
	Audit  *audit.Log
	Limits *ratelimit.Limiter
	Now    func() time.Time
	// BehindCDN means that no stored click has the time that its ID does.
	BehindCDN bool
}

// writes keeps those who wait for a tenant's lock from holding connections.
var writes = &fair.Pool{Name: "conversions", Size: 4, Share: 1, Queue: 1024}

// inTurn runs a tenant's changes one at a time, so that none races another or deadlocks on the tallies.
func (s *Service) inTurn(ctx context.Context, tenant uuid.UUID, work func(*store.Tx) error) error {
	return writes.Do(ctx, tenant.String(), func() error {
		return s.Store.InTx(ctx, func(tx *store.Tx) error {
			tx.Queue(ctx, store.LockSQL, "conversions "+tenant.String())
			return work(tx)
		})
	})
}

// Erase deletes all that a deleted tenant has here.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	const chunk = 5000
	ctx = access.InTenant(ctx, tenant)
	for _, table := range []string{
		"shop_connections", "conversion_settings", "conversions", "customer_clicks", "customers", "conversion_tallies",
	} {
		for more := true; more; {
			deleted, err := s.Store.Exec(ctx, `
				DELETE FROM `+table+` WHERE ctid = ANY(ARRAY(SELECT ctid FROM `+table+` LIMIT $1))`, chunk)
			if err != nil {
				return err
			}
			more = deleted.RowsAffected() == chunk
		}
	}
	return nil
}
