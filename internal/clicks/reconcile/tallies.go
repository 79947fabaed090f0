package reconcile

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/store"
)

// Record keeps a node's tally. A repeated or older copy changes nothing.
func (s *Service) Record(ctx context.Context, tally clicklog.Tally) error {
	_, err := s.Store.Exec(ctx, `INSERT INTO served_tallies AS t (day, id, served) VALUES ($1, $2, $3)
		ON CONFLICT (day, id) DO UPDATE SET served = $3 WHERE t.served < $3`, tally.Day.UTC(), tally.ID, tally.Served)
	return err
}

// AddServed counts clicks that no node tallied, by their times, in the transaction that stores them.
func AddServed(ctx context.Context, tx *store.Tx, events []clicklog.Event) error {
	times := make([]time.Time, len(events))
	for i := range events {
		times[i] = events[i].At
	}
	_, err := tx.Exec(ctx, `INSERT INTO served_tallies AS t (day, id, served)
		SELECT (at AT TIME ZONE 'UTC')::date, $2, count(*) FROM unnest($1::timestamptz[]) at GROUP BY 1 ORDER BY 1
		ON CONFLICT (day, id) DO UPDATE SET served = t.served + excluded.served`, times, uuid.Nil)
	return err
}

// Purge forgets old tallies and comparisons.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Exec(ctx, `WITH tallies AS (DELETE FROM served_tallies WHERE day < $1)
		DELETE FROM click_reconciliations WHERE day < $1`, s.Now().UTC().Add(-keptFor))
	return err
}
