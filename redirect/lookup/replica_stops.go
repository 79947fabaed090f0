package lookup

import (
	"context"
	"slices"
	"time"

	"waypost/internal/edge/projection"
)

const (
	stopPollEvery   = time.Second
	stopPollTimeout = 30 * time.Second
)

// pollStops is the second way by which stops arrive. It goes on while Redis seems well, since a Redis that this node
// can read may be one that nothing can write.
func (s *Store) pollStops(ctx context.Context) {
	stops := projection.StopLog{Source: projection.Source{DB: s.replica.pool}}
	for failing, more := false, true; more; more = pause(ctx, stopPollEvery) {
		began := uptime()
		brief, cancel := context.WithTimeout(ctx, stopPollTimeout)
		_, err := s.replica.askProgress(brief)
		if err == nil {
			err = stops.Read(brief, s.takeStops)
		}
		cancel()
		if err == nil {
			s.polledAt.Store(began)
		} else if !failing && ctx.Err() == nil {
			s.options.Log.Warn("cannot read stops from the replica; they arrive only through Redis", "error", err)
		}
		failing = err != nil
	}
}

func (s *Store) takeStops(entries []projection.Entry) {
	for _, entry := range slices.DeleteFunc(entries, s.cache.deny.covers) {
		s.cache.changed(entry, s.options.Now())
	}
}
