package analytics

import (
	"context"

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
