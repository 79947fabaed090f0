package screening

import (
	"context"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const sweepChunk = 5000

// Match is a list's entry, and the links and domains that it covers.
type Match struct {
	EntryID uuid.UUID
	Review  Review
	Covered []Covered
}

// Covered is one subject that an entry covers.
type Covered struct {
	Subject, TenantID uuid.UUID
	IsDomain          bool
	// Destination is the subject's own, which is or redirects to the hit's location.
	Destination string
	Hit         Hit
}

func queueSweep(ctx context.Context, tx *store.Tx, entry uuid.UUID) error {
	if err := tx.Write(ctx, `INSERT INTO unswept_entries (entry_id) VALUES ($1)`, entry); err != nil {
		return err
	}
	return tx.Enqueue(ctx, SweepJob{})
}

// SetReview records what has become of an entry that matches many. A confirmed one is swept again.
func SetReview(ctx context.Context, tx *store.Tx, entry uuid.UUID, review Review) error {
	found, err := store.Column[uuid.UUID](ctx, tx, `
		UPDATE list_entries SET review = $2 WHERE id = $1 RETURNING id`, entry, review)
	if err != nil || review != Confirmed {
		return err
	}
	if len(found) == 0 {
		return fault.At("action", fault.InvalidInput,
			"This entry is no longer on its list, so it can block nothing. Dismiss the case.")
	}
	return queueSweep(ctx, tx, entry)
}

// SweepSome gives act the matches of the newest unswept entries, and reports whether there were any
// entries. Newest first, so that an analyst's entry does not wait for a feed's million.
func (s *Screener) SweepSome(ctx context.Context, act func([]Match) error) (swept bool, err error) {
	ctx = access.AcrossTenants(ctx)
	var positions []int64
	var entries []uuid.UUID
	err = s.Store.QueryRow(ctx, `
		SELECT array_agg(position), array_agg(entry_id)
		FROM (SELECT * FROM unswept_entries ORDER BY position DESC LIMIT $1) newest`,
		sweepChunk).Scan(&positions, &entries)
	if err != nil || len(positions) == 0 {
		return false, err
	}
	complete, err := s.awaitWriters(ctx)
	if err != nil {
		return true, err
	}
	matches, err := s.match(ctx, entries)
	if err == nil {
		err = act(matches)
	}
	if err == nil && complete {
		_, err = s.Store.Exec(ctx, `DELETE FROM unswept_entries WHERE position = ANY($1)`, positions)
	}
	return true, err
}

// matchSQL reads one range of the index for each entry. The upper bound is the key with its last byte raised.
const matchSQL = `
	SELECT e.id, e.list, e.entry, e.reason, coalesce(e.review, ''), d.subject_id, d.location,
		coalesce((SELECT location FROM destinations
			WHERE subject_id = d.subject_id AND hop_of = 0 AND digest = d.hop_of), d.location),
		(SELECT tenant_id FROM links WHERE id = d.subject_id), (SELECT tenant_id FROM domains WHERE id = d.subject_id)
	FROM (SELECT DISTINCT unnest($1::uuid[]) AS id) wanted,
		LATERAL (SELECT * FROM list_entries
			WHERE id = wanted.id AND list = ANY($2) AND coalesce(review, '') IN ('', 'confirmed') OFFSET 0) e,
		LATERAL (
			SELECT * FROM destinations
			WHERE place >= e.key
				AND place < set_byte(e.key, length(e.key) - 1, get_byte(e.key, length(e.key) - 1) + 1) OFFSET 0
		) d`

func (s *Screener) match(ctx context.Context, entries []uuid.UUID) (matches []Match, err error) {
	allowed, err := s.allowList(ctx)
	if err != nil {
		return nil, err
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		// The planner cannot know how narrow the ranges are, and would compile the query or scan the table.
		if _, err := tx.Exec(ctx,
			`SELECT set_config(unnest('{jit,enable_seqscan,enable_bitmapscan}'::text[]), 'off', true)`); err != nil {
			return err
		}
		rows, err := tx.Query(ctx, matchSQL, entries, s.activeLists())
		if err != nil {
			return err
		}
		var (
			found                         Match
			covered                       Covered
			list, entry, reason, location string
			ofLink, ofDomain              uuid.NullUUID
			p                             pattern
		)
		targets := []any{
			&found.EntryID, &list, &entry, &reason, &found.Review, &covered.Subject, &location, &covered.Destination,
			&ofLink, &ofDomain,
		}
		_, err = pgx.ForEachRow(rows, targets, func() error {
			if p.text != entry {
				p = storedPattern(entry)
			}
			target := storedPattern(location).place
			if !p.covers(target) || (!IsOperators(list) && len(allowed.covering(target)) > 0) {
				return nil
			}
			if covered.TenantID, covered.IsDomain = ofLink.UUID, ofDomain.Valid; covered.IsDomain {
				covered.TenantID = ofDomain.UUID
			}
			covered.Hit = hitOf(list, entry, reason, location)
			if len(matches) == 0 || matches[len(matches)-1].EntryID != found.EntryID {
				matches = append(matches, found)
			}
			last := &matches[len(matches)-1]
			last.Covered = append(last.Covered, covered)
			return nil
		})
		return err
	})
	return matches, err
}

func (s *Screener) allowList(ctx context.Context) (patterns, error) {
	var entries []string
	err := s.Store.QueryRow(ctx, `SELECT array_agg(entry) FROM list_entries WHERE list = 'allow'`).Scan(&entries)
	allowed := patterns{}
	for _, entry := range entries {
		allowed.add(storedPattern(entry))
	}
	return allowed, err
}
