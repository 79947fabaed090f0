// Package analytics owns who may read which click figures, over what range and in which time zone.
package analytics

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/core/keyring"
	"waypost/internal/core/settings"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/fair"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	maxConditions = 20
	maxValueChars = 300
	sparklineDays = 14
)

// readings leaves connections for other work: a filtered reading takes two. One query can ask for 2,000 readings.
var readings = &fair.Pool{Name: "statistics", Size: 7, Share: 3, Queue: 4096}

// Service reads figures for callers.
type Service struct {
	Store       *store.Store
	Clicks      *clicks.Service
	Links       *links.Service
	Conversions *conversions.Service
	Mail        *mail.Mailer
	Keys        *keyring.Keyring
	Limits      *ratelimit.Limiter
	Audit       *audit.Log
	// App is where shared pages are.
	App settings.Origin
	Now func() time.Time
}

// Subject is what a caller has been found to have the right to read about.
type Subject struct {
	tenant    uuid.UUID
	selection Selection
	// public is true on a shared page, and in a mail. Either has conversions only if its maker said so.
	public, withoutConversions bool
	// hidden are the folders whose links are left out, unless the selection is one link.
	hidden []uuid.UUID
}

// OfLink is one of the caller's links.
func OfLink(ctx context.Context, link links.Link) (Subject, error) {
	_, err := access.Require(ctx, access.AnalyticsRead)
	return Subject{tenant: link.TenantID, selection: Selection{Link: link.ID}}, err
}

// OfTenant is all of the caller's links, or those on a hostname if one is given.
func OfTenant(ctx context.Context, hostname string) (Subject, error) {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	return Subject{tenant: caller.TenantID, selection: Selection{Domain: hostname}, hidden: caller.Hidden}, err
}

// Request is a range, by instants or by days, and a filter. All are optional.
type Request struct {
	From, To *time.Time
	Days     *Days
	Filter   []Condition
	Tag      string
	Campaign *uuid.UUID
}

// Days are whole days in the tenant's zone. Last is included.
type Days struct{ First, Last calendar.Date }

// DaysNamed reads two days such as 2030-03-31. It returns nil if both are empty.
func DaysNamed(first, last string) (days *Days, err error) {
	if first+last == "" {
		return days, nil
	}
	from, fromErr := time.Parse(time.DateOnly, first)
	to, toErr := time.Parse(time.DateOnly, last)
	if fromErr != nil || toErr != nil {
		return nil, fault.At("first", fault.InvalidInput, "Give both first and last, as days like 2030-03-31.")
	}
	return &Days{First: calendar.DateOf(from, time.UTC), Last: calendar.DateOf(to, time.UTC)}, nil
}

// Report checks a request. No figure is read until the report is asked for one.
func (s *Service) Report(ctx context.Context, subject Subject, request Request) (*Report, error) {
	selections := []Selection{subject.selection, {Tag: request.Tag, Campaign: request.Campaign, Filter: request.Filter}}
	for i := range selections {
		if err := selections[i].tidy(); err != nil {
			return nil, err
		}
	}
	if subject.public && slices.ContainsFunc(request.Filter, func(c Condition) bool { return c.By == ByTag }) {
		return nil, errTagsNotShared
	}
	r := &Report{service: s, Subject: subject, selections: selections}
	q, err := r.narrowed(ctx)
	if err != nil {
		return nil, err
	}
	if request.Days != nil {
		if request.From != nil || request.To != nil {
			return nil, fault.At("days", fault.InvalidInput, "Give either days, or from and to.")
		}
		zone, err := s.zoneOf(ctx, q.Tenant)
		if err != nil {
			return nil, err
		}
		if request.Days.Last.DaysSince(request.Days.First) < 0 {
			return nil, fault.At("days", fault.InvalidInput, "The range ends before it begins.")
		}
		request.From, request.To = new(request.Days.First.Start(zone)), new(request.Days.Last.Plus(1).Start(zone))
	}
	if request.From != nil && request.To != nil && request.To.Before(*request.From) {
		return nil, fault.At("to", fault.InvalidInput, "The range ends before it begins.")
	}
	q.From, q.To = bound(request.From), bound(request.To)
	r.query = q
	return r, nil
}

// bound moves a time from before there were clicks up to the epoch, since the zero time means no bound.
func bound(t *time.Time) time.Time {
	if t == nil {
		return time.Time{}
	} else if t.Unix() < 0 {
		return time.Unix(0, 0)
	}
	return *t
}

func (s *Service) zoneOf(ctx context.Context, tenant uuid.UUID) (*time.Location, error) {
	row, err := s.Store.Ent.Tenant.Get(access.InTenant(ctx, tenant), tenant)
	if err != nil {
		return nil, err
	}
	zone, _ := calendar.Zone(row.TimeZone)
	return zone, nil
}

// RecentDays returns the clicks of the caller's links on each of the last days, today last.
func (s *Service) RecentDays(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID][]int64, error) {
	caller, err := access.Require(ctx, access.AnalyticsRead)
	if err != nil {
		return nil, err
	}
	release, err := readings.Take(ctx, caller.TenantID.String())
	if err != nil {
		return nil, err
	}
	defer release()
	zone, err := s.zoneOf(ctx, caller.TenantID)
	if err != nil {
		return nil, err
	}
	first := calendar.DateOf(s.Now(), zone).Plus(1 - sparklineDays)
	found, err := s.Clicks.Slots(ctx, ids, first.Start(zone))
	days := map[uuid.UUID][]int64{}
	if fault.CodeOf(err) == fault.Unavailable { // Links can be listed and edited without their figures.
		return days, nil
	}
	for _, id := range ids {
		days[id] = make([]int64, sparklineDays)
	}
	for id, slots := range found {
		for slot, n := range slots {
			if i := calendar.DateOf(rollup.SlotStart(slot), zone).DaysSince(first); i >= 0 && i < sparklineDays {
				days[id][i] += n
			}
		}
	}
	return days, err
}
