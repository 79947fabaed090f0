package webhooks

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"waypost/ent/webhookendpoint"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// What is kept for each endpoint. The backlog has room for the largest import.
const (
	keptFor    = 7 * day
	maxLogged  = 10_000
	maxWaiting = 5_000_000

	purgeChunk = 5000
	// deletionGrace outlasts any transaction that saw an endpoint before it was deleted, and may still emit to it.
	deletionGrace = 10 * time.Minute
)

// Purge keeps each endpoint's log and backlog within their bounds, and removes what deleted endpoints have left.
func (s *Service) Purge(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	now := s.Now()
	if err := s.Store.Ent.WebhookEndpoint.Update().Where(webhookendpoint.OldSecretUntilLTE(now)).
		ClearPreviousSecret().ClearOldSecretUntil().Exec(ctx); err != nil {
		return err
	}
	endpoints, err := store.Rows[struct {
		ID      uuid.UUID
		Deleted bool
	}](ctx, s.Store, `
		SELECT id, deleted_at IS NOT NULL FROM webhook_endpoints e
		WHERE EXISTS (SELECT FROM webhook_deliveries WHERE endpoint_id = e.id) ORDER BY deleted_at`)
	for i := 0; i < len(endpoints) && err == nil; i++ {
		if e := endpoints[i]; e.Deleted {
			_, err = s.remove(ctx, e.ID, `true`)
		} else {
			err = s.trim(ctx, e.ID, now)
		}
	}
	if err != nil {
		return err
	}
	_, err = s.Store.Ent.WebhookEndpoint.Delete().Where(webhookendpoint.DeletedAtLT(now.Add(-deletionGrace))).Exec(ctx)
	return err
}

// trim drops the oldest first.
func (s *Service) trim(ctx context.Context, endpoint uuid.UUID, now time.Time) error {
	_, logErr := s.trimTo(ctx, endpoint, `due_at IS NULL`, s.maxLogged, now)
	dropped, backlogErr := s.trimTo(ctx, endpoint, `due_at IS NOT NULL`, s.maxWaiting, now)
	s.abandoned.Add(float64(dropped))
	if dropped == 0 {
		return errors.Join(logErr, backlogErr)
	}
	err := s.Store.Ent.WebhookEndpoint.Update().
		Where(webhookendpoint.ID(endpoint), webhookendpoint.DisabledForNotNil()).AddDropped(dropped).Exec(ctx)
	return errors.Join(logErr, backlogErr, err)
}

func (s *Service) trimTo(
	ctx context.Context, endpoint uuid.UUID, which string, most int, now time.Time,
) (int64, error) {
	aged, err := s.remove(ctx, endpoint, which+` AND created_at < $3`, now.Add(-keptFor))
	if err != nil {
		return aged, err
	}
	var at time.Time
	var id uuid.UUID
	err = s.Store.QueryRow(ctx, `
		SELECT created_at, id FROM webhook_deliveries
		WHERE endpoint_id = $1 AND `+which+` ORDER BY created_at DESC, id DESC OFFSET $2 LIMIT 1`,
		endpoint, most).Scan(&at, &id)
	if store.NoRows(err) {
		return aged, nil
	} else if err != nil {
		return aged, err
	}
	surplus, err := s.remove(ctx, endpoint, which+` AND (created_at, id) <= ($3, $4)`, at, id)
	return aged + surplus, err
}

// remove deletes an endpoint's deliveries that meet a condition, whose values are $3 onwards, a chunk at a time.
func (s *Service) remove(
	ctx context.Context, endpoint uuid.UUID, condition string, values ...any,
) (removed int64, _ error) {
	for {
		done, err := s.Store.Exec(ctx, `
			DELETE FROM webhook_deliveries WHERE id = ANY(ARRAY(
				SELECT id FROM webhook_deliveries
				WHERE endpoint_id = $1 AND `+condition+` LIMIT $2 FOR UPDATE SKIP LOCKED))`,
			append([]any{endpoint, purgeChunk}, values...)...)
		if removed += done.RowsAffected(); err != nil || done.RowsAffected() < purgeChunk {
			return removed, err
		}
	}
}
