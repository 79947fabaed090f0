package abuse

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/predicate"
	"waypost/internal/access"
	"waypost/internal/fault"
	"waypost/internal/links"
	"waypost/internal/projection"
	"waypost/internal/publisher"
	"waypost/internal/screening"
	"waypost/internal/store"
)

const (
	maxWave     = 100_000
	sampleShown = 50
	// waveTimeout lets a wave that has begun finish after its caller has gone.
	waveTimeout = 10 * time.Minute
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

// Wave is links that were blocked together.
type Wave struct {
	ID                  uuid.UUID
	At                  time.Time
	Description, Reason string
	Count               int
	Reviewer            *string
	UndoneAt            *time.Time
}

func (s *Service) matching(ctx context.Context, f WaveFilter) (query *ent.LinkQuery, description string, err error) {
	_, err = access.Require(ctx, access.Moderate)
	if err := cmp.Or(err, fault.CheckText("alias", f.Alias, 64)); err != nil {
		return nil, "", err
	}
	query = s.Store.Ent.Link.Query().Where(link.DeletedAtIsNil(), link.BlockReasonIsNil(), link.TenantIDNEQ(access.PlatformTenant))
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
		query, words = query.Where(link.Or(link.CreatedAtGTE(*f.CreatedAfter), importedSince(*f.CreatedAfter))), append(words, "made from "+f.CreatedAfter.UTC().Format(time.DateTime)+" UTC")
	}
	if f.CreatedBefore != nil {
		query, words = query.Where(link.CreatedAtLT(*f.CreatedBefore)), append(words, "made before "+f.CreatedBefore.UTC().Format(time.DateTime)+" UTC")
	}
	if len(words) == 0 {
		return nil, "", fault.At("filter", fault.InvalidInput, "Give a destination, an alias or a time.")
	}
	return query, "Links " + strings.Join(words, ", "), nil
}

// SearchWave counts the links that BlockWave would block.
func (s *Service) SearchWave(ctx context.Context, f WaveFilter) (m Matches, err error) {
	query, _, err := s.matching(ctx, f)
	if err != nil {
		return m, err
	}
	var shares []struct {
		TenantID uuid.UUID `json:"tenant_id"`
		Count    int       `json:"count"`
	}
	if err := query.Clone().GroupBy(link.FieldTenantID).Aggregate(ent.Count()).Scan(access.AcrossTenants(ctx), &shares); err != nil {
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

// BlockWave blocks all that the filter finds, unless that is more than the analyst was shown.
func (s *Service) BlockWave(ctx context.Context, f WaveFilter, expected int, reason projection.Reason, note string) (Wave, error) {
	query, description, err := s.matching(ctx, f)
	if err := cmp.Or(err, mayRule(ctx, note)); err != nil {
		return Wave{}, err
	}
	if expected < 1 || expected > maxWave {
		return Wave{}, fault.At("expectedCount", fault.InvalidInput, "A wave is between 1 and %d links. Narrow the search.", maxWave)
	}
	ids, err := query.Limit(expected + 1).IDs(access.AcrossTenants(ctx))
	switch {
	case err != nil:
		return Wave{}, err
	case len(ids) > expected:
		return Wave{}, fault.At("expectedCount", fault.InvalidInput, "More than %d links match now. Search again to see them.", expected)
	case len(ids) == 0:
		return Wave{}, fault.At("filter", fault.NotFound, "No link matches any more.")
	}
	r := ruling{Block: links.Block{Reason: projection.ReasonNames[reason]}, note: note, wave: uuid.NullUUID{UUID: uuid.Must(uuid.NewV7()), Valid: true}}
	_, err = s.Store.Pool.Exec(ctx, `INSERT INTO waves (id, description, reason, reviewer_id, created_at) VALUES ($1, $2, $3, $4, $5)`,
		r.wave, description, r.Reason, access.Actor(ctx), s.Now())
	if err != nil {
		return Wave{}, err
	}
	return s.inChunks(ctx, r.wave.UUID, ids, func(ctx context.Context, tx *store.Tx, some []uuid.UUID) (publisher.Change, error) {
		return s.rule(ctx, tx, some, r, link.BlockReasonIsNil())
	})
}

// UndoWave reinstates a wave's links, but for those that have been ruled on or listed since.
func (s *Service) UndoWave(ctx context.Context, id uuid.UUID) (Wave, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return Wave{}, err
	}
	var ids []uuid.UUID
	err := s.Store.Pool.QueryRow(ctx, `
		UPDATE waves SET undone_at = coalesce(undone_at, $2) WHERE id = $1
		RETURNING ARRAY(SELECT link_id FROM evidence WHERE wave_id = $1 AND action = 'block')`, id, s.Now()).Scan(&ids)
	if store.NoRows(err) {
		return Wave{}, fault.At("id", fault.NotFound, "There is no such wave.")
	} else if err != nil {
		return Wave{}, err
	}
	return s.inChunks(ctx, id, ids, func(ctx context.Context, tx *store.Tx, some []uuid.UUID) (change publisher.Change, err error) {
		if err := lockLinks(ctx, tx, some...); err != nil {
			return change, err
		}
		some, err = store.Column[uuid.UUID](ctx, tx, `
			SELECT e.link_id FROM evidence e WHERE e.link_id = ANY($1) AND e.wave_id = $2 AND e.action = 'block'
				AND NOT EXISTS (SELECT FROM evidence l WHERE l.link_id = e.link_id AND (l.created_at, l.id) > (e.created_at, e.id))
				AND NOT EXISTS (SELECT FROM cases c WHERE c.link_id = e.link_id
					AND ((c.closed_at IS NULL AND 'feed' = ANY(c.sources)) OR (c.closed_at > e.created_at AND c.outcome = 'block')))`, some, id)
		if err != nil {
			return change, err
		}
		return s.rule(ctx, tx, some, ruling{note: "The wave was undone.", wave: uuid.NullUUID{UUID: id, Valid: true}})
	})
}

func (s *Service) inChunks(ctx context.Context, wave uuid.UUID, ids []uuid.UUID, work func(context.Context, *store.Tx, []uuid.UUID) (publisher.Change, error)) (Wave, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), waveTimeout)
	defer cancel()
	for some := range slices.Chunk(ids, chunk) {
		if _, err := s.stop(ctx, func(tx *store.Tx) (publisher.Change, error) { return work(ctx, tx, some) }); err != nil {
			return Wave{}, fmt.Errorf("wave %s stopped part way: %w", wave, err)
		}
	}
	found, err := store.Rows[Wave](ctx, s.Store, waveSQL+` WHERE id = $1`, wave)
	if err != nil {
		return Wave{}, err
	}
	return found[0], nil
}

var waveSQL = `
	SELECT id, created_at, description, reason, (SELECT count(*) FROM evidence WHERE wave_id = waves.id AND action = 'block'),
		` + access.NameSQL("reviewer_id") + `, undone_at FROM waves`

// Waves returns the latest waves.
func (s *Service) Waves(ctx context.Context) ([]Wave, error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return nil, err
	}
	return store.Rows[Wave](ctx, s.Store, waveSQL+` ORDER BY id DESC LIMIT 50`)
}

// importedSince sees through the creation date that an import gives a link.
func importedSince(since time.Time) predicate.Link {
	return func(links *sql.Selector) {
		links.Where(sql.P(func(b *sql.Builder) {
			b.WriteString(`(SELECT min(added_at) FROM destinations WHERE subject_id = ` + links.C(link.FieldID) + ` AND ` + links.C(link.FieldRevision) + ` = 1) >= `).Arg(since)
		}))
	}
}
