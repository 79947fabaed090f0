package links

import (
	"context"
	"time"

	"waypost/ent/link"
	"waypost/ent/reservation"
	"waypost/internal/core/access"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
)

// probeLifetime outlasts a probe's own jobs, which could otherwise write its record back.
const probeLifetime = 15 * time.Minute

// CreateProbe makes a link that belongs to the platform, costs nothing and counts no click.
// In all else it takes a customer's path.
func (s *Service) CreateProbe(ctx context.Context, location string) (Result, error) {
	ctx = access.AsPlatform(ctx)
	row := s.draft(access.PlatformTenant, s.Domains.Shared())
	row.Code, row.URL = codes.ProbePrefix+codes.Generate(16), location
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		reserve(ctx, tx, newLink{Link: row})
		if err := insert(ctx, tx, row); err != nil {
			return err
		}
		return tx.Enqueue(ctx, changeTo(row))
	})
	if err != nil {
		return Result{}, err
	}
	return s.deliver(ctx, row, changeTo(row))
}

// PurgeProbes removes old probe links without trace.
func (s *Service) PurgeProbes(ctx context.Context) error {
	ctx = access.AsPlatform(ctx)
	old, err := s.Store.Ent.Link.Query().
		Where(link.DeletedAtIsNil(), link.CreatedAtLT(s.Now().Add(-probeLifetime)),
			link.CodeHasPrefix(codes.ProbePrefix)).All(ctx)
	if err != nil {
		return err
	}
	for _, row := range old {
		err := s.Store.InTx(ctx, func(tx *store.Tx) error {
			if err := tx.Ent.Link.DeleteOneID(row.ID).Exec(ctx); err != nil {
				return err
			}
			_, err := tx.Ent.Reservation.Delete().
				Where(reservation.Hostname(row.Hostname), reservation.Folded(codes.Fold(row.Code))).Exec(ctx)
			if err != nil {
				return err
			}
			return s.Publisher.Withdraw(ctx, row.Hostname, row.Code, row.AnyCase)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
