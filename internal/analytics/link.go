package analytics

import (
	"context"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/links"
)

// LinkReport is Report for one of the caller's links.
func (s *Service) LinkReport(ctx context.Context, link links.Link, request Request) (*Report, error) {
	subject, err := OfLink(ctx, link)
	if err != nil {
		return nil, err
	}
	return s.Report(ctx, subject, request)
}

// LastSteps is the caller's range of so many steps, of which the last holds until and ends there.
func (s *Service) LastSteps(ctx context.Context, by calendar.Interval, steps int, until time.Time) (Request, error) {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return Request{}, err
	}
	zone, err := s.zoneOf(ctx, caller.TenantID)
	if err != nil {
		return Request{}, err
	}
	end := until.Add(time.Microsecond)
	from := end
	for range steps {
		from = by.Floor(from.Add(-time.Microsecond), zone)
	}
	return Request{From: &from, To: &end}, nil
}

// Visits returns a part of the report's stored requests, and their number. A shared page shows none, as with Recent.
func (r *Report) Visits(ctx context.Context, part clicks.Listing) (visits []clicks.Row, total int, err error) {
	if r.public {
		return nil, 0, nil
	}
	release, err := readings.Take(ctx, r.share())
	if err != nil {
		return nil, 0, err
	}
	defer release()
	return r.service.Clicks.Visits(ctx, r.query, part)
}
