package pgclicks

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

// Erase implements clicks.Writer.
func (s *Store) Erase(ctx context.Context, tenant uuid.UUID) error {
	days, err := s.partitionDays(ctx)
	for i := 0; i < len(days) && err == nil; i++ {
		err = s.counter.Locked(ctx, func(tx *store.Tx) error { return eraseDay(ctx, tx, tenant, days[i]) })
	}
	if err != nil {
		return err
	}
	return s.counter.Locked(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, `DELETE FROM click_rollups WHERE tenant_id = $1`, tenant)
		return clicks.EraseTotals(ctx, tx, tenant)
	})
}

// eraseDay moves a day's clicks into erased_clicks in one step, so that the day adds up throughout.
// It deletes from the partition itself, since `clicks` refuses every change.
func eraseDay(ctx context.Context, tx *store.Tx, tenant uuid.UUID, utcDay time.Time) error {
	_, err := tx.Exec(ctx, `
		WITH raw AS (
			DELETE FROM `+partitionOf(utcDay)+` WHERE tenant_id = $1 RETURNING 1
		), rollups AS (
			DELETE FROM click_rollups WHERE tenant_id = $1 AND kind IN (0, 1, 2) AND starts_at >= $2 AND starts_at < $3
		)
		INSERT INTO erased_clicks AS e (day, clicks) SELECT $4::date, count(*) FROM raw HAVING count(*) > 0
		ON CONFLICT (day) DO UPDATE SET clicks = e.clicks + excluded.clicks`, tenant, utcDay, utcDay.Add(day), utcDay)
	return err
}

// EraseDeleted erases what deleted tenants still have, such as clicks that arrived after their erasure.
func (s *Store) EraseDeleted(ctx context.Context) error {
	var tenants []uuid.UUID
	err := s.db.QueryRow(ctx, `
		SELECT array_agg(id) FROM tenants t WHERE deleted_at IS NOT NULL AND (
			EXISTS (SELECT FROM click_rollups WHERE tenant_id = t.id OFFSET 0)
			OR EXISTS (SELECT FROM clicks WHERE tenant_id = t.id OFFSET 0))`).Scan(&tenants)
	for i := 0; i < len(tenants) && err == nil; i++ {
		err = s.Erase(ctx, tenants[i])
	}
	return err
}
