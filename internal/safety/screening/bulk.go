package screening

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/destination"
	"waypost/internal/platform/store"
)

// bulkSpacing spreads an import's first checks out, so that other tenants' do not wait behind them.
const bulkSpacing = 50 * time.Millisecond

// Suspects returns, in one statement, those of many destinations that a list may cover or that are on
// our own domains. ScreenByLists would find nothing against the rest.
func (s *Screener) Suspects(ctx context.Context, locations []string) (map[string]bool, error) {
	suspects, file := map[string]bool{}, s.file.current()
	byKey, byHost := map[string][]string{}, map[string][]string{}
	for _, location := range locations {
		url, _ := destination.Parse(location) // It has been parsed before.
		target := placeOf(url)
		if len(file.covering(target)) > 0 {
			suspects[location] = true
		}
		for _, key := range target.coveringKeys() {
			byKey[key] = append(byKey[key], location)
		}
		byHost[url.Host] = append(byHost[url.Host], location)
	}
	found, err := store.Rows[struct {
		IsHost bool
		Name   []byte
	}](ctx, s.Store, `
		SELECT false, k FROM unnest($1::bytea[]) k, LATERAL (SELECT FROM list_entries WHERE key = k LIMIT 1) e
		UNION ALL SELECT true, convert_to(hostname, 'UTF8') FROM hosts
		WHERE hostname = ANY($2) AND domain_id IS NOT NULL`,
		asBytes(slices.Collect(maps.Keys(byKey))), slices.Collect(maps.Keys(byHost)))
	for _, match := range found {
		matched := byKey
		if match.IsHost {
			matched = byHost
		}
		for _, location := range matched[string(match.Name)] {
			suspects[location] = true
		}
	}
	return suspects, err
}

type unlistedKey struct{}

// ReadAhead returns a context in which screening these destinations reads the lists only for the Suspects.
func (s *Screener) ReadAhead(ctx context.Context, locations []string) context.Context {
	suspects, err := s.Suspects(ctx, locations)
	unlisted := make(map[string]bool, len(locations))
	for _, location := range locations {
		unlisted[location] = err == nil && !suspects[location]
	}
	return context.WithValue(ctx, unlistedKey{}, unlisted)
}

// Tracked is one destination of a new link.
type Tracked struct {
	Link     uuid.UUID
	Location string
	Urgent   bool
}

// TrackNew queues the destinations of new links. An import has tracked so many links before these.
func (s *Screener) TrackNew(ctx context.Context, tx *store.Tx, earlier int, all []Tracked) {
	now, count := s.Now(), len(all)
	links, locations, places, due, urgent := make([]uuid.UUID, count), make([]string, count), make([][]byte, count),
		make([]time.Time, count), make([]bool, count)
	for i, one := range all {
		links[i], locations[i], places[i], urgent[i] = one.Link, one.Location, PlaceKey(one.Location), one.Urgent
		if due[i] = s.firstDue(now, one.Urgent); !one.Urgent {
			due[i] = due[i].Add(time.Duration(earlier+i) * bulkSpacing)
		}
	}
	tx.Queue(ctx, `
		INSERT INTO destinations (subject_id, hop_of, digest, location, place, added_at, due_at, urgent)
		SELECT link, 0, hashtextextended(location, 0), location, place, $1, due, urgent
		FROM unnest($2::uuid[], $3::text[], $4::bytea[], $5::timestamptz[], $6::boolean[]) tracked (link, location,
			place, due, urgent)`,
		now, links, locations, places, due, urgent)
	s.SweepAgain(ctx, tx, all)
}
