// Package analytics owns who may read which click figures, and over what range.
package analytics

import (
	"context"
	"time"

	"waypost/internal/access"
	"waypost/internal/clicks"
	"waypost/internal/fault"
	"waypost/internal/links"
	"waypost/internal/paging"
)

// Service reads figures for callers.
type Service struct{ Clicks *clicks.Service }

// Report is one link over one range, which the caller may read.
type Report struct {
	clicks *clicks.Service
	filter clicks.Filter
}

// ForLink returns the report from `from` up to, but not including, `to`. A nil bound is open.
func (s *Service) ForLink(ctx context.Context, link links.Link, from, to *time.Time) (Report, error) {
	if _, err := access.Require(ctx, access.AnalyticsRead); err != nil {
		return Report{}, err
	}
	if from != nil && to != nil && to.Before(*from) {
		return Report{}, fault.At("to", fault.InvalidInput, "The range ends before it begins.")
	}
	return Report{clicks: s.Clicks, filter: clicks.Filter{LinkID: link.ID, From: from, To: to}}, nil
}

// Counts returns the clicks by people and by bots.
func (r Report) Counts(ctx context.Context) (clicks.Counts, error) {
	return r.clicks.Count(ctx, r.filter)
}

// Breakdown returns the largest shares first. With no limit given, it holds every country.
func (r Report) Breakdown(ctx context.Context, by clicks.Dimension, first *int) ([]clicks.Share, error) {
	if first == nil {
		first = new(paging.MaxSize)
	}
	size, err := paging.Size(first)
	if err != nil || size == 0 {
		return nil, err
	}
	return r.clicks.Breakdown(ctx, r.filter, by, size)
}
