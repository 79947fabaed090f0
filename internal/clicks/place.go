package clicks

import (
	"context"
	"errors"
	"time"

	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

// Place is where an installation keeps its clicks. The database decides it, so that all processes agree.
type Place string

// The values are stored.
const (
	InPostgres   Place = "postgres"
	Moving       Place = "moving" // Postgres still answers.
	InClickHouse Place = "clickhouse"
)

// PlaceLock is shared by each transaction that adds clicks. A change of place holds it alone.
const PlaceLock = `hashtext('waypost.click_store')`

// Each of these is shown to callers.
var (
	ErrNoClickHouse = fault.New(fault.Unavailable,
		"Clicks are kept in ClickHouse, and WAYPOST_CLICKHOUSE_URL is not set here.")
	errChangingPlace = fault.New(fault.Unavailable, "Clicks are being moved to ClickHouse. Try again shortly.")
)

// PlaceOf reads the place.
func PlaceOf(ctx context.Context, db store.DB) (place Place, err error) {
	return place, db.QueryRow(ctx, `SELECT place FROM click_store`).Scan(&place)
}

func (s *Service) storeFor(ctx context.Context, db store.DB) (Store, error) {
	switch place, err := PlaceOf(ctx, db); {
	case err != nil:
		return nil, err
	case place != InClickHouse:
		return s.postgres, nil
	case s.clickHouse == nil:
		return nil, ErrNoClickHouse
	}
	return s.clickHouse, nil
}

// holdStore keeps the place as it is until the transaction ends. It does not wait, since a move may take minutes.
func (s *Service) holdStore(ctx context.Context, tx *store.Tx) (Store, error) {
	var held bool
	if err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock_shared(`+PlaceLock+`)`).Scan(&held); err != nil {
		return nil, err
	} else if !held {
		return nil, errChangingPlace
	}
	return s.storeFor(ctx, tx)
}

// Prepare turns ClickHouse on for an installation that has no clicks to move. It needs no ClickHouse to be up.
func (s *Service) Prepare(ctx context.Context) error {
	ctx = everyTenant(ctx)
	place, err := PlaceOf(ctx, s.db)
	switch {
	case err == nil && place == InClickHouse && s.clickHouse == nil:
		return errors.New("this installation keeps its clicks in ClickHouse: set WAYPOST_CLICKHOUSE_URL")
	case err != nil || place != InPostgres || s.clickHouse == nil:
		return err
	}
	return s.db.InTx(ctx, func(tx *store.Tx) error {
		tx.Queue(ctx, `SELECT pg_advisory_xact_lock(`+PlaceLock+`)`)
		return tx.Write(ctx, `
			UPDATE click_store SET place = 'clickhouse'
			WHERE place = 'postgres' AND NOT EXISTS (SELECT FROM clicks) AND NOT EXISTS (SELECT FROM click_rollups)`)
	})
}

// ObjectEvery is how often a process that has no ClickHouse objects to a move.
const ObjectEvery = 2 * time.Second

// ObjectToMoves runs in a process that has no ClickHouse, so that no move switches to a store that it cannot reach.
func (s *Service) ObjectToMoves(ctx context.Context) {
	for ctx.Err() == nil {
		// A failure means that Postgres is down, which stops a move too.
		_, _ = s.db.Exec(everyTenant(ctx), `UPDATE click_store SET unready_at = now() WHERE place = 'moving'`)
		select {
		case <-ctx.Done():
		case <-time.After(ObjectEvery):
		}
	}
}
