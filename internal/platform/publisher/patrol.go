package publisher

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/projection"
)

const (
	// A patrol checks a page each syncInterval, and rests between passes.
	patrolPage    = 250
	patrolRest    = 5 * time.Second
	patrolTimeout = 10 * time.Second
)

// patrol returns a duty that slowly compares a table with Redis, for losses that leave no trace, such as a key
// deleted by hand.
func (s *syncLoop) patrol(bookmark projection.Bookmark, table pager) func(context.Context) error {
	restUntil := time.Now().Add(patrolRest)
	return func(ctx context.Context) error {
		if !s.whole.Load() || time.Now().Before(restUntil) { // A rebuild writes everything anyway.
			return nil
		}
		ctx, cancel := context.WithTimeout(ctx, patrolTimeout)
		defer cancel()
		after, err := s.writer.Place(ctx, bookmark)
		if err != nil {
			return err
		}
		rows, err := table(ctx, after, patrolPage)
		if err != nil {
			return err
		}
		next := uuid.Nil
		if len(rows) == 0 {
			restUntil = time.Now().Add(patrolRest)
		} else {
			next = rows[len(rows)-1].ID
		}
		if err := s.mend(ctx, rows); err != nil {
			return err
		}
		return s.writer.SetPlace(ctx, bookmark, next)
	}
}

// mend leaves a record that is ahead of its row: after a restore, that may be all that is left of a stop.
func (s *syncLoop) mend(ctx context.Context, rows []projection.Row) error {
	differences, err := s.compare(ctx, rows)
	if err != nil {
		return err
	}
	var behind []projection.Entry
	for _, d := range differences {
		if projection.VersionOf(d.found) <= projection.VersionOf(d.Record) {
			behind = append(behind, d.Entry)
		}
	}
	if len(behind) == 0 {
		return nil
	}
	err = s.writer.Publish(ctx, projection.Changes, behind...)
	if errors.Is(err, projection.ErrRefused) {
		return nil // The partition has lost its marker, so a rebuild will bring them.
	} else if err != nil {
		return err
	}
	s.metrics.mended.Add(float64(len(behind)))
	s.log.InfoContext(ctx, "wrote records that Redis lacked", "records", len(behind), "first", behind[0].Key)
	return nil
}
