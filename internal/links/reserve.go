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
	caller, err := access.Require(ctx, access.LinksWrite)
	if err != nil {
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
	holders, err := holdersOf(ctx, s.Store.Ent, on.Hostname, codes.Fold(codePrefix(ctx, caller.TenantID)+alias))
	if len(holders) > 0 {
		return errAliasTaken
	}
	return err
}

// reserve takes codes for ever. It waits for any transaction that is after the same one, so exactly
// one wins. An exact code may stand beside other exact codes that differ from it only in case.
func reserve(ctx context.Context, tx *store.Tx, fresh ...newLink) {
	type wanted struct {
		ID       uuid.UUID `json:"id"`
		Hostname string    `json:"hostname"`
		Folded   string    `json:"folded"`
		Code     string    `json:"code"`
		AnyCase  bool      `json:"any_case"`
		Variant  *string   `json:"variant"`
	}
	all := make([]wanted, len(fresh))
	for i, one := range fresh {
		all[i] = wanted{one.ID, one.Hostname, codes.Fold(one.Code), one.Code, one.AnyCase, one.variant}
	}
	tx.Queue(ctx, `
		INSERT INTO reservations (id, hostname, folded, code, any_case, variant)
		SELECT id, hostname, folded, code, any_case, coalesce(variant, (
			SELECT w.code FROM reservations r WHERE r.hostname = w.hostname AND r.folded = w.folded AND r.variant = ''
				AND NOT r.any_case AND NOT w.any_case AND r.code <> w.code
		), '') FROM json_populate_recordset(NULL::reservations, $1::json) w`, all)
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
