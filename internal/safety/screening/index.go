package screening

import (
	"context"
	"strings"
	"time"

	"entgo.io/ent/dialect/sql"
	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/store"
)

const (
	firstCheck = time.Minute
	// LongestRest leaves time for a retry within the week.
	LongestRest = 5 * 24 * time.Hour
)

// Track adds a link's or a domain's destinations to the index, and so to re-screening. Urgent ones
// are checked at once, if the caller also queues an UrgentJob.
func (s *Screener) Track(
	ctx context.Context, tx *store.Tx, subject uuid.UUID, locations []string, urgent bool,
) error {
	now := s.Now()
	due := s.firstDue(now, urgent)
	var indexed []Tracked
	for _, location := range locations {
		indexed = append(indexed, Tracked{Link: subject, Location: location})
		err := tx.Write(ctx, `
			INSERT INTO destinations AS d (subject_id, hop_of, digest, location, place, added_at, due_at, urgent)
			VALUES ($1, 0, hashtextextended($2, 0), $2, $3, $4, $5, $6)
			ON CONFLICT (subject_id, hop_of, digest)
			DO UPDATE SET due_at = least(d.due_at, $5), urgent = d.urgent OR $6`,
			subject, location, PlaceKey(location), now, due, urgent)
		if err != nil {
			return err
		}
	}
	s.SweepAgain(ctx, tx, indexed)
	return nil
}

func (s *Screener) firstDue(now time.Time, urgent bool) time.Time {
	switch {
	case urgent:
		return now
	case s.LooksOutside():
		return now.Add(firstCheck)
	default:
		return now.Add(LongestRest)
	}
}

// Retrack is Track for a subject that may have had other destinations, which it forgets.
func (s *Screener) Retrack(
	ctx context.Context, tx *store.Tx, subject uuid.UUID, locations []string, urgent bool,
) error {
	err := tx.Write(ctx, `
		DELETE FROM destinations WHERE subject_id = $1
			AND CASE hop_of WHEN 0 THEN digest ELSE hop_of END NOT IN (SELECT hashtextextended(kept, 0)
				FROM unnest($2::text[]) kept)`, subject, locations)
	if err == nil && urgent {
		err = tx.Enqueue(ctx, UrgentJob{})
	}
	if err != nil {
		return err
	}
	return s.Track(ctx, tx, subject, locations, urgent)
}

// Untrack forgets all that is known of the subjects' destinations.
func Untrack(ctx context.Context, tx *store.Tx, subjects ...uuid.UUID) error {
	return tx.Write(ctx, `DELETE FROM destinations WHERE subject_id = ANY($1)`, subjects)
}

// PlaceKey is a stored destination's place in the index.
func PlaceKey(location string) []byte { return []byte(storedPattern(location).key()) }

// Hasten makes what an entry may cover due now, a chunk at a time.
func (s *Screener) Hasten(ctx context.Context, job HastenJob) error {
	ctx = access.AcrossTenants(ctx)
	key, now := storedPattern(job.Entry).key(), s.Now()
	// A check moves its destination's time on, so this goes through the index in order, and only once.
	place, subject := []byte(key), uuid.Nil
	for {
		err := s.Store.QueryRow(ctx, `
			WITH page AS (
				SELECT place, subject_id, digest FROM destinations
				WHERE place >= $1 AND place < $3 AND (place, subject_id) > ($1, $2) AND hop_of = 0
				ORDER BY place, subject_id FETCH FIRST $5 ROWS WITH TIES
			), hastened AS (
				UPDATE destinations d SET due_at = $4 FROM page
				WHERE d.subject_id = page.subject_id AND d.hop_of = 0 AND d.digest = page.digest AND due_at > $4
			)
			SELECT place, subject_id FROM page ORDER BY place DESC, subject_id DESC LIMIT 1`,
			place, subject, beyond(key), now, sweepChunk).Scan(&place, &subject)
		if store.NoRows(err) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

// Area is a part of the index: a host with its subdomains, or the URLs that begin a certain way.
type Area struct {
	prefix string
	// query, if set, must be in the URL too.
	query string
}

// ParseArea reads a host or the start of a URL, as an analyst typed or pasted it.
func ParseArea(field, typed string) (Area, error) {
	p, err := parsePattern(field, typed)
	if err != nil || p.wholeHost {
		return Area{prefix: p.hostKey()}, err
	}
	withoutFragment, _, _ := strings.Cut(p.text, "#")
	path, query, _ := strings.Cut(withoutFragment, "?")
	if query != "" || strings.HasSuffix(path, "/") {
		return Area{prefix: p.key(), query: query}, nil
	}
	return Area{prefix: startKey(p.place)}, nil
}

// HostArea is everything on a destination's own host.
func HostArea(location string) Area {
	parsed, _ := destination.Parse(location) // An erased one has no host, and so no neighbours.
	return Area{prefix: placeOf(parsed).hostKey() + "/"}
}

// EntryArea is what a list's entry may cover.
func EntryArea(entry string) Area {
	p := storedPattern(entry)
	_, query, _ := strings.Cut(entry, "?")
	return Area{prefix: p.key(), query: query}
}

// Holds is true where the column is the ID of a link that leads into the area, directly or by a redirect.
func (a Area) Holds(column string) *sql.Predicate {
	return sql.P(func(b *sql.Builder) {
		b.WriteString(column + " IN (SELECT subject_id FROM destinations WHERE place >= ").Arg([]byte(a.prefix)).
			WriteString(" AND place < ").Arg(beyond(a.prefix)).WriteString(" AND strpos(location, ").Arg(a.query).
			WriteString(") > 0)")
	})
}
