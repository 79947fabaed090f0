package domains

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
)

// Applicant is who a destination is for.
type Applicant struct {
	// Trusted ones are let in while a feed is down.
	Trusted bool
	// ListsOnly leaves the outside feeds to re-screening.
	ListsOnly bool
	// Link is the link that is being edited, if one is. What an analyst overruled for it does not count.
	Link uuid.UUID
}

// Admitted is a destination that may be served.
type Admitted struct {
	destination.URL
	// Doubtful means that a feed did not answer or a signal was raised, so it must be looked at again soon.
	Doubtful bool
}

// Admit is the one way in for a destination: it is parsed, kept off our own domains and screened.
func (s *Service) Admit(ctx context.Context, field, raw string, by Applicant) (admitted Admitted, err error) {
	if admitted.URL, err = destination.Parse(raw); err != nil {
		return admitted, fault.At(field, fault.InvalidURL, "%s", err)
	}
	screen := s.Screener.Screen
	if by.ListsOnly {
		screen = s.Screener.ScreenByLists
	}
	verdict, err := screen(ctx, admitted.URL, by.Link)
	switch {
	case err != nil:
		return admitted, err
	case verdict.Short:
		return admitted, fault.At(field, fault.InvalidURL,
			"%s is one of our short domains. Use the address that the short link leads to.", admitted.Host)
	case len(verdict.Hits) > 0:
		return admitted, fault.At(field, fault.DestinationRefused,
			"This destination is listed as harmful, so it cannot be used.")
	case verdict.Incomplete() && !by.Trusted:
		refusal := fault.New(fault.Unavailable,
			"We cannot check this destination just now. Nothing was charged. Try again shortly.")
		refusal.RetryAfter = 30 * time.Second
		return admitted, refusal
	}
	admitted.Doubtful = verdict.Incomplete() || len(verdict.Signals) > 0
	return admitted, nil
}

// IsShort reports whether we serve links on the host.
func (s *Service) IsShort(ctx context.Context, host string) (ours bool, err error) {
	return ours, s.Store.QueryRow(ctx, `
		SELECT EXISTS (SELECT FROM hosts WHERE hostname = $1 AND domain_id IS NOT NULL)`, host).Scan(&ours)
}
