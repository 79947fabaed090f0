package links

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/reservation"
	"waypost/internal/access"
	"waypost/internal/aliases"
	"waypost/internal/codes"
	"waypost/internal/fault"
	"waypost/internal/store"
)

const generateAttempts = 10

var errAliasTaken = fault.At("alias", fault.AliasTaken, "This alias is taken. A code is never reused, even after its link is deleted.")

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
	holders, err := holdersOf(ctx, s.Store.Ent, on.Hostname, codes.Fold(alias))
	if len(holders) > 0 {
		return errAliasTaken
	}
	return err
}

// reserve takes the draft's code for ever, or a generated one if it has none.
func (s *Service) reserve(ctx context.Context, tx *store.Tx, d draft) (string, error) {
	if d.code != "" {
		won, err := tryReserve(ctx, tx, d, d.code)
		if err == nil && !won {
			err = errAliasTaken
		}
		return d.code, err
	}
	for range generateAttempts {
		code := codes.Generate(d.domain.CodeLength)
		if aliases.Unsuitable(code) {
			continue
		}
		if won, err := tryReserve(ctx, tx, d, code); won || err != nil {
			return code, err
		}
		s.collisions.Inc()
	}
	return "", fault.New(fault.Exhausted, "%s has too few free codes of %d characters. Choose an alias, or use longer codes.",
		d.domain.Hostname, d.domain.CodeLength)
}

// tryReserve waits for any transaction that is after the same code, so exactly one wins.
func tryReserve(ctx context.Context, tx *store.Tx, d draft, code string) (bool, error) {
	won, err := inserted(ctx, tx, `
		INSERT INTO reservations (id, hostname, folded, variant, code, any_case) VALUES ($1, $2, $3, '', $4, $5)
		ON CONFLICT DO NOTHING`, d.id, d.domain.Hostname, codes.Fold(code), code, d.anyCase)
	if won || err != nil || d.anyCase {
		return won, err
	}
	// An exact code may stand beside other exact codes that differ from it only in case.
	return inserted(ctx, tx, `
		INSERT INTO reservations (id, hostname, folded, variant, code, any_case)
		SELECT $1, hostname, folded, $4, $4, false FROM reservations
		WHERE hostname = $2 AND folded = $3 AND variant = '' AND NOT any_case AND code <> $4
		ON CONFLICT DO NOTHING`, d.id, d.domain.Hostname, codes.Fold(code), code)
}

func inserted(ctx context.Context, tx *store.Tx, statement string, args ...any) (bool, error) {
	result, err := tx.SQL.ExecContext(ctx, statement, args...)
	if err != nil {
		return false, err
	}
	rows, err := result.RowsAffected()
	return rows == 1, err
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
