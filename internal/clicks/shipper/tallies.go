package shipper

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/clicklog"
)

// tallyRests is how long after its day began a tally no longer grows, even if its node never said so.
const tallyRests = 3 * 24 * time.Hour

// shipNode delivers all that a node leaves on its disk.
func (s *shipper) shipNode(ctx context.Context) error {
	if unchanged, err := s.followRestores(ctx, s.dir, s.recall); err != nil {
		return err
	} else if unchanged {
		clicklog.ForgetDelivered(s.dir, s.now())
	}
	if err := s.ship(ctx); err != nil {
		return err
	}
	return s.shipTallies(ctx)
}

// shipTallies delivers those that have grown, and puts aside those that will not grow again.
func (s *shipper) shipTallies(ctx context.Context) (failure error) {
	known := s.tallied
	s.tallied = map[uuid.UUID]int64{}
	for _, tally := range clicklog.Tallies(s.dir) {
		if known[tally.ID] != tally.Served || tally.Final { // A restore may have lost the earlier copy.
			if err := s.api.sendJSON(ctx, clicklog.TallyPath, tally); err != nil {
				s.failures.Inc()
				if failure = err; stopsAll(err) {
					break
				}
				continue
			}
		}
		s.tallied[tally.ID] = tally.Served
		if tally.Final || s.now().Sub(tally.Day) > tallyRests {
			_ = clicklog.KeepDelivered(tally.Path(s.dir), s.now()) // If it stays, it is tried again.
		}
	}
	return failure
}
