package links

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/reservation"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
)

const codeIsTaken = "reservations_pkey"

var errAliasTaken = fault.At("alias", fault.AliasTaken,
	"This alias is taken. A code is never reused, even after its link is deleted.")

// CheckAlias says what a creation with this alias would be told now.
func (s *Service) CheckAlias(ctx context.Context, alias, hostname string) error {
	if _, err := access.Require(ctx, access.LinksWrite); err != nil {
		return err
	}
	on, err := s.Domains.ForNewLink(ctx, hostname)
	if err != nil {
		return err
	}
	if alias, err = checkAlias(alias, on); err != nil {
		return err
	}
	if err := s.refuseHeldAlias(ctx, on); err != nil {
		return err
	}
	holders, err := holdersOf(ctx, s.Store.Ent, on.Hostname, codes.Fold(alias))
	if len(holders) > 0 {
		return errAliasTaken
	}
	return err
}

// reserve takes a code for ever. It waits for any transaction that is after the same one, so exactly
// one wins. An exact code may stand beside other exact codes that differ from it only in case.
func reserve(batch *store.Batch, row *ent.Link) {
	batch.Add(`
		INSERT INTO reservations (id, hostname, folded, code, any_case, variant) VALUES ($1, $2, $3, $4, $5, coalesce((
			SELECT $4::text FROM reservations
			WHERE hostname = $2 AND folded = $3 AND variant = '' AND NOT any_case AND NOT $5 AND code <> $4
		), ''))`, row.ID, row.Hostname, codes.Fold(row.Code), row.Code, row.AnyCase)
}

// holdersOf returns the reservations of every spelling of a code.
func holdersOf(ctx context.Context, db *ent.Client, hostname, folded string) ([]*ent.Reservation, error) {
	return db.Reservation.Query().Where(reservation.Hostname(hostname), reservation.Folded(folded)).All(ctx)
}

// matching returns the ID of the link that this spelling reaches, or uuid.Nil.
func matching(holders []*ent.Reservation, code string) uuid.UUID {
	for _, holder := range holders {
		if holder.AnyCase || holder.Code == code {
			return holder.ID
		}
	}
	return uuid.Nil
}
