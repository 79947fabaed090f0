package links

import (
	"context"
	"slices"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/store"
)

// holder is a reservation, with what the caller may know of its link.
type holder struct {
	Hostname, Folded, Code string
	AnyCase                bool
	// Own is null unless the link is the caller's, and not deleted.
	Own uuid.NullUUID
}

// findOwners also sets earlier candidates against later ones, and draws a code for each that has none.
func (s *Service) findOwners(ctx context.Context, candidates []*Candidate) error {
	var hostnames, folded []string
	for _, c := range candidates {
		for fit := c.Source.Code != ""; !fit; {
			fit = generate(ctx, c.Link, c.On)
		}
		hostnames, folded = append(hostnames, c.Link.Hostname), append(folded, codes.Fold(c.Link.Code))
	}
	caller, _ := access.Caller(ctx)
	found, err := store.Rows[holder](ctx, s.Store, `
		SELECT r.hostname, r.folded, r.code, r.any_case, l.id
		FROM unnest($1::text[], $2::text[]) wanted (hostname, folded),
			LATERAL (SELECT * FROM reservations WHERE hostname = wanted.hostname AND folded = wanted.folded OFFSET 0) r
			LEFT JOIN LATERAL (SELECT id FROM links
				WHERE id = r.id AND (tenant_id = $3 AND deleted_at IS NULL) IS TRUE OFFSET 0) l ON true`,
		hostnames, folded, caller.TenantID)
	holders := map[[2]string][]holder{}
	for _, h := range found {
		key := [2]string{h.Hostname, h.Folded}
		holders[key] = append(holders[key], h)
	}
	var collided []*Candidate
	for i, c := range candidates {
		key := [2]string{hostnames[i], folded[i]}
		if c.Source.Code == "" && len(holders[key]) > 0 {
			collided = append(collided, c)
		} else if c.setAgainst(holders[key]); c.Verdict == Fresh {
			holders[key] = append(holders[key], holder{Folded: key[1], Code: c.Link.Code, AnyCase: c.Link.AnyCase})
		}
	}
	if err != nil || len(collided) == 0 {
		return err
	}
	return s.drawAgain(ctx, collided)
}

func (s *Service) drawAgain(ctx context.Context, collided []*Candidate) error {
	s.collisions.Add(float64(len(collided)))
	for _, c := range collided {
		if c.draws++; c.draws == createAttempts {
			c.Verdict, c.Reason = Invalid, errExhausted(c.On).Error()
		}
	}
	return s.findOwners(ctx, without(collided, Invalid))
}

// setAgainst applies the rule of reserve to the holders of the code's spellings.
func (c *Candidate) setAgainst(holders []holder) {
	c.variant = ""
	i := slices.IndexFunc(holders, func(h holder) bool { return h.AnyCase || h.Code == c.Link.Code })
	switch {
	case len(holders) == 0:
	case i < 0 && !c.Link.AnyCase:
		c.variant = c.Link.Code
	case i >= 0 && holders[i].Hostname == "" && holders[i].AnyCase == c.Link.AnyCase:
		// An earlier candidate. The import finds repeats across the whole of its source.
	case i < 0 || !holders[i].Own.Valid:
		c.Verdict, c.Reason = Conflict,
			"This code is taken on "+c.Link.Hostname+". A code is never reused, even after its link is deleted."
	default:
		c.Verdict, c.Existing = Present, holders[i].Own.UUID
	}
}

// findByDestination keeps a row with no code from being made again by a repeated import.
func (s *Service) findByDestination(ctx context.Context, tenant uuid.UUID, candidates []*Candidate) error {
	candidates = slices.DeleteFunc(candidates, func(c *Candidate) bool {
		return c.Source.Code != "" || c.Source.ExternalID != ""
	})
	if len(candidates) == 0 {
		return nil
	}
	var digests []int64
	var hostnames, urls []string
	for _, c := range candidates {
		digests, hostnames, urls = append(digests, digest(c.Link.URL)), append(hostnames, c.Link.Hostname),
			append(urls, c.Link.URL)
	}
	found, err := store.Rows[struct{ Place int }](ctx, s.Store, `
		SELECT place - 1 FROM unnest($2::bigint[], $3::text[], $4::text[]) WITH ORDINALITY wanted (digest, hostname,
			url, place), LATERAL (
			SELECT FROM links WHERE url_digest = wanted.digest AND tenant_id = $1 AND deleted_at IS NULL
				AND hostname = wanted.hostname AND url = wanted.url LIMIT 1
		) l`, tenant, digests, hostnames, urls)
	for _, match := range found {
		candidates[match.Place].Verdict = Present
	}
	return err
}

// findByExternalID lets a row with no code stand for the link that has its external ID, and refuses any other row
// whose external ID is another link's.
func (s *Service) findByExternalID(ctx context.Context, candidates []*Candidate) error {
	candidates = slices.DeleteFunc(candidates, func(c *Candidate) bool { return c.Source.ExternalID == "" })
	if len(candidates) == 0 {
		return nil
	}
	wanted := make([]string, len(candidates))
	for i, c := range candidates {
		wanted[i] = c.Source.ExternalID
	}
	rows, err := s.Store.Ent.Link.Query().Where(link.ExternalIDIn(wanted...)).All(ctx)
	holders, claims := map[string]*ent.Link{}, map[string]string{}
	for _, row := range rows {
		holders[*row.ExternalID] = row
	}
	for _, c := range candidates {
		claim, _ := c.Claim()
		holder, earlier := holders[c.Source.ExternalID], claims[c.Source.ExternalID]
		switch {
		case holder == nil && (earlier == "" || earlier == claim):
			claims[c.Source.ExternalID] = claim
		case holder != nil && holder.ID == c.Existing:
		case holder != nil && holder.DeletedAt == nil && c.Source.Code == "":
			c.Verdict, c.Existing = Present, holder.ID
		default:
			c.Verdict, c.Existing, c.Reason = Conflict, uuid.Nil, errExternalIDTaken.Message
		}
	}
	return err
}
