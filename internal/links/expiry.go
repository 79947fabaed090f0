package links

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

const expiriesAtOnce = 500

// AnnounceExpiries emits link.expired for each expiry that has passed. The database notes every
// expiry in link_expiries, and the transaction that takes a note is the one that announces it.
func (s *Service) AnnounceExpiries(ctx context.Context) (err error) {
	ctx = access.AcrossTenants(ctx)
	for more := true; more && err == nil; {
		err = s.Store.InTx(ctx, func(tx *store.Tx) error {
			due, err := store.Column[uuid.UUID](ctx, tx, `
				DELETE FROM link_expiries WHERE link_id = ANY(ARRAY(
					SELECT link_id FROM link_expiries WHERE at <= $1 ORDER BY at LIMIT $2 FOR UPDATE SKIP LOCKED
				)) RETURNING link_id`, s.now(), expiriesAtOnce)
			if more = len(due) == expiriesAtOnce; err != nil || len(due) == 0 {
				return err
			}
			// One that reached its cap first has had its event.
			rows, err := tx.Ent.Link.Query().Where(link.IDIn(due...), link.DeletedAtIsNil(), link.CapReached(false)).
				All(ctx)
			if err != nil {
				return err
			}
			return s.announce(ctx, tx, linkLapsed, rows...)
		})
	}
	return err
}

// settleExpiry announces an expiry that AnnounceExpiries has yet to find, before a change can hide it.
func (s *Service) settleExpiry(ctx context.Context, tx *store.Tx, row *ent.Link, now time.Time) error {
	if !hasLapsed(row, now) {
		return nil
	}
	taken, err := store.Column[int](ctx, tx, `DELETE FROM link_expiries WHERE link_id = $1 RETURNING 1`, row.ID)
	if err != nil || len(taken) == 0 || row.DeletedAt != nil || row.CapReached {
		return err
	}
	return s.announce(ctx, tx, linkLapsed, row)
}

func hasLapsed(row *ent.Link, now time.Time) bool {
	return row.ExpiresAt != nil && !now.Before(*row.ExpiresAt)
}
