package rescreening

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const (
	// A surge is surgeClicks in a minute, and surgeFactor times the minute before.
	surgeClicks = 30
	surgeFactor = 5
	// Each minute this many of the most clicked links, and as many surges, are brought forward.
	mostPerMinute = 1000
	busyRest      = 5 * time.Minute
)

// NoteClicks has the links that have begun to surge checked at once. Its failure costs no click.
func (s *Service) NoteClicks(ctx context.Context, counts map[uuid.UUID]clicks.Counts) {
	ctx = access.AcrossTenants(ctx)
	surging, err := s.tally(ctx, counts)
	if err == nil && len(surging) > 0 {
		err = s.hastenSurging(ctx, surging)
	}
	if err != nil {
		s.Log.WarnContext(ctx, "surging links could not be brought forward for screening", "error", err)
	}
}

// tally adds to the counts that all processes share, and returns the links that these clicks have made surge.
// For a batch of 2,000 links it is 14 ms of the 89 ms that storing takes.
func (s *Service) tally(ctx context.Context, counts map[uuid.UUID]clicks.Counts) ([]uuid.UUID, error) {
	now := s.Now()
	links, added := s.untallied.take(counts, now)
	return store.Column[uuid.UUID](ctx, s.Store, `
		WITH batch AS (SELECT * FROM unnest($1::uuid[], $2::bigint[]) b (link_id, added)),
		tallied AS (
			INSERT INTO click_rates AS r (link_id, since, this_minute)
			SELECT link_id, $3, added FROM batch ORDER BY link_id
			ON CONFLICT (link_id) DO UPDATE SET
				since = CASE WHEN r.since > $4 THEN r.since ELSE $3 END,
				this_minute = CASE WHEN r.since > $4 THEN r.this_minute ELSE 0 END + excluded.this_minute,
				last_minute = CASE WHEN r.since > $4 THEN r.last_minute WHEN r.since > $5 THEN r.this_minute ELSE 0 END
			RETURNING link_id, this_minute, greatest($6, $7 * last_minute) AS line
		)
		SELECT link_id FROM tallied JOIN batch USING (link_id)
		WHERE this_minute >= line AND this_minute - added < line`,
		links, added, now, now.Add(-time.Minute), now.Add(-2*time.Minute), surgeClicks, surgeFactor)
}

func (s *Service) hastenSurging(ctx context.Context, surging []uuid.UUID) error {
	now := s.Now()
	err := s.Store.InTx(ctx, func(tx *store.Tx) (err error) {
		surging, err = store.Column[uuid.UUID](ctx, tx, `
			UPDATE click_rates SET surged_at = $2 WHERE link_id = ANY(ARRAY(
				SELECT link_id FROM click_rates WHERE link_id = ANY($1) ORDER BY link_id
				LIMIT (SELECT greatest($4 - count(*), 0) FROM click_rates WHERE surged_at > $3) FOR UPDATE
			)) RETURNING link_id`, surging, now, now.Add(-time.Minute), mostPerMinute)
		if err != nil || len(surging) == 0 {
			return err
		}
		tx.Queue(ctx, `
			UPDATE destinations SET urgent = true, due_at = least(due_at, $2) WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM destinations WHERE hop_of = 0 AND subject_id = ANY($1)
				ORDER BY subject_id, digest FOR UPDATE))`, surging, now)
		return tx.Enqueue(ctx, screening.UrgentJob{})
	})
	if err != nil || len(surging) == 0 {
		return err
	}
	return s.Abuse.AlertOfSurge(ctx, surging)
}

// HastenBusy brings forward the checks of the most clicked links, and forgets those that are no longer clicked.
func (s *Service) HastenBusy(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	now := s.Now()
	if s.Screener.LooksOutside() {
		_, err := s.Store.Exec(ctx, `
			UPDATE destinations SET urgent = true, due_at = least(due_at, coalesce(checked_at + $2, $1))
			WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM destinations WHERE hop_of = 0 AND NOT urgent AND subject_id = ANY(ARRAY(
					SELECT link_id FROM click_rates ORDER BY greatest(this_minute, last_minute) DESC LIMIT $3
				)) ORDER BY subject_id, digest FOR UPDATE))`, now, busyRest, mostPerMinute)
		if err != nil {
			return err
		}
	}
	_, err := s.Store.Exec(ctx, `
		DELETE FROM click_rates WHERE link_id = ANY(ARRAY(
			SELECT link_id FROM click_rates WHERE since <= $1 FOR UPDATE SKIP LOCKED))`, now.Add(-2*time.Minute))
	return err
}
