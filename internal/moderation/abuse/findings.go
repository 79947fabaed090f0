package abuse

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/signals"
)

// Source is where a finding came from. The values are stored.
type Source string

// Every source.
const (
	Feed    Source = "feed"
	Signal  Source = "signal"
	Report  Source = "report"
	Appeal  Source = "appeal"
	Request Source = "request"
)

// Severity is how grave a finding is. The values are stored.
type Severity int

// In rising order.
const (
	Low Severity = iota + 1
	Medium
	High
)

// finding is one reason to look at a link, or else at a tenant or a list's entry.
type finding struct {
	Subject   uuid.UUID `json:"subject"`
	HeldEntry string    `json:"held_entry,omitempty"`
	Key       uuid.UUID `json:"key"`
	// Sender is set on a stranger's letter, and stands for their network.
	Sender    uuid.UUID  `json:"sender,omitzero"`
	Source    Source     `json:"source"`
	Severity  Severity   `json:"severity"`
	Title     string     `json:"title"`
	Detail    string     `json:"detail"`
	Contact   string     `json:"contact,omitempty"`
	Location  string     `json:"location,omitempty"`
	ExpiresAt *time.Time `json:"expires_at,omitempty"`
}

// maxFindings bounds a case that the public keeps adding to.
const maxFindings = 1000

// file adds each finding to its subject's open case, or opens one.
func (s *Service) file(ctx context.Context, tx *store.Tx, found ...finding) error {
	if len(found) == 0 {
		return nil
	}
	// Cases are the platform's, even when a tenant's own request opens one.
	return tx.Write(access.AcrossTenants(ctx), `
		WITH found AS (
			SELECT DISTINCT ON (subject, key) *
			FROM jsonb_to_recordset($1) AS f (subject uuid, held_entry text, key uuid, sender uuid, source text,
				severity smallint, title text, detail text, contact text, location text, expires_at timestamptz)
		), opened AS (
			INSERT INTO cases AS c (id, subject_id, link_id, tenant_id, held_entry, severity, sources, opened_at)
			SELECT gen_random_uuid(), subject, (SELECT id FROM links WHERE id = subject),
				coalesce((SELECT tenant_id FROM links WHERE id = subject), (SELECT id FROM tenants WHERE id = subject)),
				max(held_entry), max(severity), array_agg(DISTINCT source), $2
			FROM found GROUP BY subject ORDER BY subject
			ON CONFLICT (subject_id) WHERE closed_at IS NULL
			DO UPDATE SET severity = greatest(c.severity, excluded.severity),
				sources = ARRAY(SELECT DISTINCT unnest(c.sources || excluded.sources) ORDER BY 1)
			RETURNING id, subject_id
		)
		INSERT INTO findings (case_id, key, sender, source, title, detail, contact, location, expires_at, ask_at,
			created_at)
		SELECT o.id, key, sender, source, title, detail, contact, location, expires_at, expires_at, $2 FROM found
		JOIN opened o ON o.subject_id = found.subject
		WHERE source NOT IN ('report', 'appeal')
			OR (SELECT count(*) FROM findings f WHERE f.case_id = o.id AND f.source = found.source) < $3
		ON CONFLICT (case_id, key) DO UPDATE SET title = excluded.title,
			-- An owner who writes again adds to what they wrote.
			detail = CASE WHEN excluded.source NOT IN ('appeal', 'request') THEN excluded.detail
				WHEN strpos(findings.detail, excluded.detail) > 0 THEN findings.detail
				ELSE right(findings.detail || E'\n\n' || excluded.detail, 20000) END,
			contact = coalesce(excluded.contact, findings.contact), expires_at = excluded.expires_at,
			ask_at = coalesce(findings.ask_at, excluded.ask_at)`,
		found, s.Now(), maxFindings)
}

// Listed is a feed's word against a link.
type Listed struct {
	Link uuid.UUID
	// Destination is the link's own, which is or redirects to the hit's location.
	Destination string
	Hit         screening.Hit
	// Confirmed means that an analyst has approved the entry, so the link needs no second look.
	Confirmed bool
}

// BlockListed blocks the links unasked, and opens a case on each for a second look. It passes over
// what an analyst has overruled, and a link that has been edited to lead elsewhere since.
func (s *Service) BlockListed(ctx context.Context, listed []Listed) error {
	ctx = access.AcrossTenants(access.AsPlatform(ctx))
	alike := map[links.Block][]Listed{}
	for _, l := range listed {
		block := links.Block{Reason: l.Hit.Reason}
		if !screening.IsOperators(l.Hit.Feed) {
			block.Credit = l.Hit.Feed
		}
		alike[block] = append(alike[block], l)
	}
	// Google's word lapses, so a block rests on it only when it has nothing else.
	lapsesLast := func(a, b links.Block) int { return alike[a][0].Hit.Until.Compare(alike[b][0].Hit.Until) }
	for _, block := range slices.SortedFunc(maps.Keys(alike), lapsesLast) {
		for some := range slices.Chunk(alike[block], chunk) {
			if _, err := s.stop(ctx, func(tx *store.Tx) (publisher.Change, error) {
				return s.blockSome(ctx, tx, block, some)
			}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Service) blockSome(
	ctx context.Context, tx *store.Tx, block links.Block, listed []Listed,
) (change publisher.Change, err error) {
	if listed, err = stillStanding(ctx, tx, listed); err != nil || len(listed) == 0 {
		return change, err
	}
	r := ruling{Block: block, hits: map[uuid.UUID]screening.Hit{}}
	found := make([]finding, len(listed))
	var confirmed []uuid.UUID
	for i, l := range listed {
		r.hits[l.Link] = l.Hit
		found[i] = finding{
			Subject: l.Link, Key: l.Hit.Key(), Source: Feed, Severity: Low, Title: l.Hit.Feed,
			Detail: l.Hit.Detail + ": " + screening.Defang(l.Hit.Match), Location: l.Hit.Location,
		}
		if l.Confirmed {
			confirmed = append(confirmed, l.Link)
		}
		if !l.Hit.Until.IsZero() {
			found[i].ExpiresAt = &l.Hit.Until
		}
	}
	change, err = s.rule(ctx, tx, slices.Collect(maps.Keys(r.hits)), r, link.BlockReasonIsNil())
	if err != nil {
		return change, err
	}
	if err := s.file(ctx, tx, found...); err != nil {
		return change, err
	}
	return change, tx.Write(ctx, `
		UPDATE cases SET closed_at = $2, outcome = 'block'
		WHERE subject_id = ANY($1) AND closed_at IS NULL AND sources = '{feed}'`, confirmed, s.Now())
}

// stillStanding locks the links first, so that neither an edit nor a reinstatement can slip in after it has looked.
func stillStanding(ctx context.Context, tx *store.Tx, listed []Listed) (kept []Listed, err error) {
	var subjects, keys []uuid.UUID
	var destinations []string
	for _, l := range listed {
		subjects, keys, destinations = append(subjects, l.Link), append(keys, l.Hit.Key()),
			append(destinations, l.Destination)
	}
	if err := lockLinks(ctx, tx, subjects...); err != nil {
		return nil, err
	}
	places, err := store.Column[int](ctx, tx, `
		SELECT l.place FROM unnest($1::uuid[], $2::uuid[], $3::text[]) WITH ORDINALITY l (id, key, location, place)
		WHERE NOT EXISTS (SELECT FROM clearances c WHERE c.link_id = l.id AND c.key = l.key)
			AND EXISTS (SELECT FROM destinations d
				WHERE d.subject_id = l.id AND d.hop_of = 0 AND d.location = l.location)`, subjects, keys, destinations)
	for _, place := range places {
		kept = append(kept, listed[place-1])
	}
	return kept, err
}

// lockLinks comes before any lock on their cases, in every transaction.
func lockLinks(ctx context.Context, tx *store.Tx, ids ...uuid.UUID) error {
	return tx.Write(ctx, `SELECT FROM links WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE`, ids)
}

// Flag opens a case on a link that leads to a host with signals, unless they have been dismissed. It never blocks.
func (s *Service) Flag(ctx context.Context, link uuid.UUID, host string, raised []signals.Signal) error {
	ctx = access.AcrossTenants(ctx)
	if len(raised) == 0 {
		return nil
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		cleared, err := store.Column[uuid.UUID](ctx, tx, `SELECT key FROM clearances WHERE link_id = $1`, link)
		var found []finding
		for _, signal := range raised {
			f := finding{
				Subject: link, Key: screening.KeyOf(signal.Name, host), Source: Signal, Severity: Low,
				Title: signal.Name, Detail: screening.Defang(signal.Detail),
			}
			if signal.Grave {
				f.Severity = Medium
			}
			if !slices.Contains(cleared, f.Key) {
				found = append(found, f)
			}
		}
		if err != nil {
			return err
		}
		return s.file(ctx, tx, found...)
	})
}

// Hold sets a list's entry aside for an analyst, who is told by mail.
func (s *Service) Hold(ctx context.Context, hit screening.Hit, why string) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := screening.SetReview(ctx, tx, hit.Key(), screening.Held); err != nil {
			return err
		}
		if err := s.file(ctx, tx, finding{
			Subject: hit.Key(), HeldEntry: hit.Match, Key: hit.Key(), Source: Feed, Severity: High, Title: hit.Feed,
			Detail: why,
		}); err != nil {
			return err
		}
		return s.alert(ctx, tx, []uuid.UUID{hit.Key()}, "A list entry is waiting for you",
			why+" None is blocked until you confirm it.")
	})
}
