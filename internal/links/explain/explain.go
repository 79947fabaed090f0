// Package explain owns the account of why a visit to a link gets its answer. The answer itself
// comes from the redirect node's code, run on the records that Postgres would project now.
package explain

import (
	"context"
	"fmt"
	"net/http"
	"time"

	"waypost/ent"
	"waypost/internal/core/settings"
	"waypost/internal/edge/answer"
	"waypost/internal/edge/codes"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// Service explains redirects. It writes nothing.
type Service struct {
	Store     *store.Store
	Publisher *publisher.Publisher
	Caching   settings.CachingMode
	Now       func() time.Time
}

// ProjectionState says how Redis's copy of a link compares with Postgres.
type ProjectionState string

// Unknown means that Redis cannot be reached.
const (
	Current ProjectionState = "current"
	Behind  ProjectionState = "behind"
	Unknown ProjectionState = "unknown"
)

// Explanation is an answer and its reasons.
type Explanation struct {
	Status int
	// Location is, behind a form, where the visitor goes after sending it.
	Location              *string
	CacheControl, Summary string
	AsksForPassword       bool
	// WinningRule counts from 0.
	WinningRule             *int
	Rules, VariantLocations []string
	Projection              ProjectionState
}

// Explain answers a question about a link that the caller may see.
func (s *Service) Explain(ctx context.Context, link *ent.Link, q Question) (Explanation, error) {
	visit, err := q.visit(s.Now())
	if err != nil {
		return Explanation{}, err
	}
	r, err := s.load(ctx, link)
	if err != nil {
		return Explanation{}, fmt.Errorf("read a link's records: %w", err)
	}
	given := r.resolve(visit, codes.Path(link.Code)+q.Path)
	e := Explanation{
		Status: given.Status, CacheControl: string(answer.NewCaching(s.Caching).Header(&given)),
		AsksForPassword: given.State == answer.Locked, Projection: s.compare(ctx, r.entries),
		VariantLocations: []string{},
	}
	if e.AsksForPassword || given.State == answer.Confirm {
		visit.Unlocked = true
		given = answer.Resolve(&r.link, &r.tenant, &r.host, visit)
	}
	e.Summary, e.Rules = r.summary(&given, visit), verdicts(r.options, &given, visit)
	if len(given.Location) > 0 {
		e.Location = new(string(given.Location))
	}
	if given.Rule > 0 {
		e.WinningRule = new(given.Rule - 1)
	} else if given.State == answer.Live && len(r.options.Variants) > 0 {
		for _, variant := range r.options.Variants {
			e.VariantLocations = append(e.VariantLocations, answer.Forward(r.options, variant.URL, visit))
		}
		e.Location = &e.VariantLocations[0]
	}
	return e, nil
}

func (r *records) resolve(visit *answer.Visit, path string) answer.Answer {
	given := answer.NoSuchLink
	if len(visit.Path) == 0 || r.link.ForwardsPath() {
		given = answer.Resolve(&r.link, &r.tenant, &r.host, visit)
	}
	if given.State == answer.Unknown && given.Brandable && !given.Unassigned && r.owner.State == projection.Live {
		if location, ok := answer.Fallback(string(r.site.FallbackURL), path, visit.Query); ok {
			given.Status, given.Location = http.StatusFound, []byte(location)
		}
	}
	return given
}

func (s *Service) compare(ctx context.Context, entries []projection.Entry) ProjectionState {
	switch same, err := s.Publisher.Holds(ctx, entries...); {
	case err != nil:
		return Unknown
	case same:
		return Current
	default:
		return Behind
	}
}
