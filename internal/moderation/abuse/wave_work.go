package abuse

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

// WaveQueue is the waves' own, so that no block waits behind other work.
const WaveQueue = "waves"

// waveShift is how long a job goes on before it lets other waves have a turn.
const waveShift = 5 * time.Second

// WaveJob blocks or reinstates the links that a wave has left. Any number may run: they take turns.
type WaveJob struct {
	ID uuid.UUID `json:"id"`
}

// Kind implements river.JobArgs.
func (WaveJob) Kind() string { return "wave" }

// InsertOpts implements river.JobArgsWithInsertOpts. The attempts last for hours, and then an operator can retry.
func (WaveJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: WaveQueue, MaxAttempts: 2000}
}

// WorkWave returns how soon it wants to be called again, if at all.
func (s *Service) WorkWave(ctx context.Context, job WaveJob) (again time.Duration, err error) {
	ctx = access.AcrossTenants(ctx)
	for end := time.Now().Add(waveShift); time.Now().Before(end); {
		if more, err := s.advance(ctx, job.ID); err != nil || !more {
			return 0, err
		}
	}
	return time.Millisecond, nil
}

// advance deals with one chunk. Its rulings and the wave's progress commit together.
func (s *Service) advance(ctx context.Context, id uuid.UUID) (more bool, err error) {
	_, err = s.stop(ctx, func(tx *store.Tx) (none publisher.Change, err error) {
		r := ruling{wave: uuid.NullUUID{UUID: id, Valid: true}}
		var reviewer uuid.NullUUID
		var undoing bool
		err = tx.QueryRow(ctx, `
			SELECT reason, note, undo_asked_at IS NOT NULL,
				CASE WHEN undo_asked_at IS NULL THEN reviewer_id ELSE undo_asked_by END
			FROM waves
			WHERE id = $1 AND remaining > 0 FOR NO KEY UPDATE`, id).Scan(&r.Reason, &r.note, &undoing, &reviewer)
		if store.NoRows(err) {
			return none, nil
		} else if err != nil {
			return none, err
		}
		some, err := store.Column[uuid.UUID](ctx, tx, `
			DELETE FROM wave_links WHERE wave_id = $1 AND link_id = ANY(ARRAY(
				SELECT link_id FROM wave_links WHERE wave_id = $1 ORDER BY link_id LIMIT $2
			)) RETURNING link_id`, id, chunk)
		if err != nil {
			return none, err
		}
		err = tx.QueryRow(ctx, `
			UPDATE waves SET remaining = remaining - $2,
				undone_at = CASE WHEN remaining = $2 AND undo_asked_at IS NOT NULL THEN $3::timestamptz END
			WHERE id = $1 RETURNING remaining > 0`, id, len(some), s.Now()).Scan(&more)
		if err != nil {
			return none, err
		}
		if err := lockLinks(ctx, tx, some...); err != nil {
			return none, err
		}
		// The evidence names whoever asked, not the job.
		asker := access.Principal{TenantID: access.PlatformTenant, UserID: reviewer.UUID}
		asked := access.AcrossTenants(access.As(ctx, asker))
		if undoing {
			r.Block, r.note = links.Block{}, "The wave was undone."
			return s.reinstateInWave(asked, tx, some, r)
		}
		return s.blockInWave(asked, tx, some, r)
	})
	return more, err
}

// blockInWave passes over a link that an analyst has reinstated while it waited for its turn.
func (s *Service) blockInWave(ctx context.Context, tx *store.Tx, some []uuid.UUID, r ruling) (publisher.Change, error) {
	some, err := store.Column[uuid.UUID](ctx, tx, `
		SELECT l.id FROM unnest($1::uuid[]) l (id) WHERE NOT EXISTS (
			SELECT FROM evidence WHERE link_id = l.id AND created_at > (SELECT created_at FROM waves WHERE id = $2)
				AND action = 'reinstate' AND wave_id IS NULL AND reviewer_id IS NOT NULL)`, some, r.wave)
	if err != nil {
		return publisher.Change{}, err
	}
	return s.rule(ctx, tx, some, r, link.BlockReasonIsNil())
}

// reinstateInWave passes over a link that has been ruled on since the wave blocked it, or that a list has named since
// and names still. It counts those as left.
func (s *Service) reinstateInWave(
	ctx context.Context, tx *store.Tx, some []uuid.UUID, r ruling,
) (change publisher.Change, err error) {
	free, err := store.Column[uuid.UUID](ctx, tx, `
		SELECT e.link_id FROM evidence e WHERE e.link_id = ANY($1) AND e.wave_id = $2 AND e.action = 'block'
			AND NOT EXISTS (SELECT FROM evidence l
				WHERE l.link_id = e.link_id AND (l.created_at, l.id) > (e.created_at, e.id))
			AND NOT EXISTS (SELECT FROM cases c
				WHERE c.link_id = e.link_id AND coalesce(c.closed_at > e.created_at, true)
					AND coalesce(c.outcome, 'block') = 'block'
					-- Only an analyst's decision has a note.
					AND (c.note IS NOT NULL OR EXISTS (SELECT FROM findings f
						WHERE f.case_id = c.id AND f.source = 'feed'
							AND (f.title <> ALL($3) OR EXISTS (SELECT FROM list_entries WHERE id = f.key)))))`,
		some, r.wave, []string{screening.BlockList, screening.FileList})
	if err != nil {
		return change, err
	}
	if change, err = s.rule(ctx, tx, free, r); err != nil {
		return change, err
	}
	if err := s.closeUnblocked(ctx, tx, free, r.note); err != nil {
		return change, err
	}
	return change, tx.Write(ctx, `
		UPDATE waves SET left_blocked = left_blocked +
			(SELECT count(*) FROM links WHERE id = ANY($2) AND block_reason IS NOT NULL)
		WHERE id = $1`, r.wave, some)
}
