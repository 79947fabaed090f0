package abuse

import (
	"context"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const (
	maxWave     = 100_000
	sampleShown = 50
	// longestWait is how long AwaitWave waits, well within what clients and proxies do.
	longestWait = 20 * time.Second
	waitPoll    = 100 * time.Millisecond
)

// WaveFilter picks links of all tenants. Its conditions must all hold.
type WaveFilter struct {
	// Destination is a host or the start of a URL, and Alias is text in the code.
	Destination, Alias          string
	CreatedAfter, CreatedBefore *time.Time
}

// Matches is what a filter finds.
type Matches struct {
	Count, Tenants, TrustedTenants int
	Sample                         []Reviewed
}

// WaveState is how far a wave has come.
type WaveState string

// Every state.
const (
	WaveBlocking WaveState = "blocking"
	WaveBlocked  WaveState = "blocked"
	WaveUndoing  WaveState = "undoing"
	WaveUndone   WaveState = "undone"
)

// Wave is links that are blocked together.
type Wave struct {
	ID                  uuid.UUID
	At                  time.Time
	Description, Reason string
	Count               int
	Reviewer            *string
	UndoneAt            *time.Time
	State               WaveState
	// Total and Remaining count the links of the block or, once that is asked for, of its undoing.
	Total, Remaining int
	// Reinstated counts what all of its undoings have done, and LeftBlocked what the last one passed over.
	Reinstated, LeftBlocked int
}

func (s *Service) matching(ctx context.Context, f WaveFilter) (query *ent.LinkQuery, description string, err error) {
	_, err = access.Require(ctx, access.Moderate)
	if err != nil {
		return nil, "", err
	}
	if err := fault.CheckText("alias", f.Alias, 64); err != nil {
		return nil, "", err
	}
	query = s.Store.Ent.Link.Query().Where(link.DeletedAtIsNil(), link.BlockReasonIsNil(),
		link.TenantIDNEQ(access.PlatformTenant))
	var words []string
	if typed := strings.TrimSpace(f.Destination); typed != "" {
		area, err := screening.ParseArea("filter.destination", typed)
		if err != nil {
			return nil, "", err
		}
		query, words = query.Where(within(area)), append(words, "to "+screening.Defang(typed))
	}
	if alias := strings.TrimSpace(f.Alias); alias != "" {
		query, words = query.Where(links.CodeContains(alias)), append(words, "with “"+alias+"” in the code")
	}
	if f.CreatedAfter != nil {
		query, words = query.Where(link.Or(link.CreatedAtGTE(*f.CreatedAfter), importedSince(*f.CreatedAfter))),
			append(words, "made from "+f.CreatedAfter.UTC().Format(time.DateTime)+" UTC")
	}
	if f.CreatedBefore != nil {
		query, words = query.Where(link.CreatedAtLT(*f.CreatedBefore)),
			append(words, "made before "+f.CreatedBefore.UTC().Format(time.DateTime)+" UTC")
	}
	if len(words) == 0 {
		return nil, "", fault.At("filter", fault.InvalidInput, "Give a destination, an alias or a time.")
	}
	return query, "Links " + strings.Join(words, ", "), nil
}

// SearchWave counts the links that BlockWave would block.
func (s *Service) SearchWave(ctx context.Context, f WaveFilter) (m Matches, err error) {
	ctx = access.AcrossTenants(ctx)
	query, _, err := s.matching(ctx, f)
	if err != nil {
		return m, err
	}
	var shares []struct {
		TenantID uuid.UUID `json:"tenant_id"`
		Count    int       `json:"count"`
	}
	if err := query.Clone().GroupBy(link.FieldTenantID).Aggregate(ent.Count()).
		Scan(access.AcrossTenants(ctx), &shares); err != nil {
		return m, err
	}
	owners := make([]uuid.UUID, len(shares))
	for i, share := range shares {
		owners[i], m.Count = share.TenantID, m.Count+share.Count
	}
	m.Tenants = len(owners)
	if m.TrustedTenants, err = s.Trust.CountTrusted(ctx, owners); err != nil {
		return m, err
	}
	m.Sample, err = s.reviewed(ctx, query.Order(link.ByCreatedAt(sql.OrderDesc())).Limit(sampleShown))
	return m, err
}

// BlockWave begins to block all that the filter finds, unless that is more than the analyst was shown.
func (s *Service) BlockWave(
	ctx context.Context, f WaveFilter, expected int, reason projection.Reason, note string,
) (Wave, error) {
	ctx = access.AcrossTenants(ctx)
	query, description, err := s.matching(ctx, f)
	if err != nil {
		return Wave{}, err
	}
	if err := mayRule(ctx, note); err != nil {
		return Wave{}, err
	}
	if expected < 1 || expected > maxWave {
		return Wave{}, fault.At("expectedCount", fault.InvalidInput,
			"A wave is between 1 and %d links. Narrow the search.", maxWave)
	}
	ids, err := query.Limit(expected + 1).IDs(access.AcrossTenants(ctx))
	switch {
	case err != nil:
		return Wave{}, err
	case len(ids) > expected:
		return Wave{}, fault.At("expectedCount", fault.InvalidInput,
			"More than %d links match now. Search again to see them.", expected)
	case len(ids) == 0:
		return Wave{}, fault.At("filter", fault.NotFound, "No link matches any more.")
	}
	id := uuid.Must(uuid.NewV7())
	return s.beginWave(ctx, id, func(tx *store.Tx) error {
		return tx.Write(ctx, `
			WITH wave AS (
				INSERT INTO waves (id, description, reason, note, reviewer_id, created_at, total, remaining)
				VALUES ($1, $2, $3, $4, $5, $6, $7, $7)
			)
			INSERT INTO wave_links SELECT $1, unnest($8::uuid[])`,
			id, description, projection.ReasonNames[reason], note, access.Actor(ctx), s.Now(), len(ids), ids)
	})
}

// UndoWave ends a wave's blocking, and begins to reinstate its links, but for those ruled on or listed since.
// Asked again, it goes through those that are still blocked.
func (s *Service) UndoWave(ctx context.Context, id uuid.UUID) (Wave, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return Wave{}, err
	}
	ctx = access.AcrossTenants(ctx)
	return s.beginWave(ctx, id, func(tx *store.Tx) error {
		var undoing bool
		err := tx.QueryRow(ctx, `
			SELECT undo_asked_at IS NOT NULL AND remaining > 0 FROM waves WHERE id = $1 FOR NO KEY UPDATE`, id).
			Scan(&undoing)
		if store.NoRows(err) {
			return errNoWave
		} else if err != nil || undoing {
			return err
		}
		if err := tx.Write(ctx, `DELETE FROM wave_links WHERE wave_id = $1`, id); err != nil {
			return err
		}
		return tx.Write(ctx, `
			WITH queued AS (
				INSERT INTO wave_links SELECT wave_id, link_id FROM evidence e JOIN links l ON l.id = e.link_id
				WHERE wave_id = $1 AND action = 'block' AND l.block_reason IS NOT NULL
				RETURNING 1
			)
			UPDATE waves SET undo_asked_at = $2::timestamptz, undo_asked_by = $3, left_blocked = 0,
				total = n, remaining = n, undone_at = CASE n WHEN 0 THEN $2::timestamptz END
			FROM (SELECT count(*) AS n FROM queued) counted WHERE id = $1`, id, s.Now(), access.Actor(ctx))
	})
}

// beginWave records work together with its job. It does the first chunk itself, which is all of most waves.
func (s *Service) beginWave(ctx context.Context, id uuid.UUID, record func(*store.Tx) error) (Wave, error) {
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := record(tx); err != nil {
			return err
		}
		return tx.Enqueue(ctx, WaveJob{ID: id})
	})
	if err != nil {
		return Wave{}, err
	}
	_, _ = s.advance(ctx, id) // The work is accepted. The job does what this could not, and reports what it cannot.
	return s.Wave(ctx, id)
}

// AwaitWave returns the wave once its work is done, or as it stands when a request can wait no longer.
func (s *Service) AwaitWave(ctx context.Context, wave Wave) Wave {
	end := time.Now().Add(longestWait)
	if deadline, limited := ctx.Deadline(); limited && deadline.Before(end.Add(time.Second)) {
		end = deadline.Add(-time.Second)
	}
	for wave.Remaining > 0 && time.Now().Before(end) {
		select {
		case <-ctx.Done():
			return wave
		case <-time.After(waitPoll):
		}
		if now, err := s.Wave(ctx, wave.ID); err == nil {
			wave = now
		}
	}
	return wave
}

var errNoWave = fault.At("id", fault.NotFound, "There is no such wave.")

var waveSQL = `
	SELECT id, created_at, description, reason,
		(SELECT count(*) FROM evidence WHERE wave_id = waves.id AND action = 'block'),
		` + access.NameSQL("reviewer_id") + `, undone_at,
		CASE WHEN undone_at IS NOT NULL THEN 'undone' WHEN undo_asked_at IS NOT NULL THEN 'undoing'
			WHEN remaining > 0 THEN 'blocking' ELSE 'blocked' END,
		total, remaining,
		(SELECT count(*) FROM evidence WHERE wave_id = waves.id AND action = 'reinstate'), left_blocked
	FROM waves`

// Wave returns one wave.
func (s *Service) Wave(ctx context.Context, id uuid.UUID) (Wave, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return Wave{}, err
	}
	ctx = access.AcrossTenants(ctx)
	found, err := store.Rows[Wave](ctx, s.Store, waveSQL+` WHERE id = $1`, id)
	if err != nil {
		return Wave{}, err
	}
	if len(found) == 0 {
		return Wave{}, errNoWave
	}
	return found[0], nil
}

// Waves returns the latest waves.
func (s *Service) Waves(ctx context.Context) ([]Wave, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return nil, err
	}
	ctx = access.AcrossTenants(ctx)
	return store.Rows[Wave](ctx, s.Store, waveSQL+` ORDER BY id DESC LIMIT 50`)
}

// importedSince sees through the creation date that an import gives a link.
func importedSince(since time.Time) predicate.Link {
	return func(links *sql.Selector) {
		links.Where(sql.P(func(b *sql.Builder) {
			b.WriteString(`(SELECT min(added_at) FROM destinations WHERE subject_id = ` + links.C(link.FieldID) +
				` AND ` + links.C(link.FieldRevision) + ` = 1) >= `).Arg(since)
		}))
	}
}
