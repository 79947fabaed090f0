package clicks

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
)

// MaxTopLinks is how many of the most clicked links a reading knows exactly.
const MaxTopLinks = 50

// Reading is the answer to a query.
type Reading struct {
	rollup.Summary
	// TopLinks is largest first. A value is the 16 bytes of a link's ID.
	TopLinks []rollup.Share
	// CutAt is set if a filter could not see some clicks. It is when the raw clicks begin.
	CutAt *time.Time
}

// Metric is a figure that only raw clicks have for each step of a series.
type Metric string

// Every metric.
const (
	Visitors Metric = "visitors"
	Scans    Metric = "scans"
	Bots     Metric = "bots"
	People   Metric = "people"
	Everyone Metric = "everyone"
)

// Order is that of a list of clicks.
type Order int

// Every order.
const (
	NewestFirst Order = iota
	// JustStored is NewestFirst, or by arrival where a store finds that quicker.
	JustStored
	// InPages gives each click once, in pages of the store's own size. A page follows the last Cursor of the one
	// before, and an empty one is the end.
	InPages
)

// Listing is a part of a list of clicks.
type Listing struct {
	Order         Order
	Offset, Limit int
	After         int64
	PeopleOnly    bool
}

// ask is how every question reaches the store.
func ask[T any](ctx context.Context, s *Service, question func(Reader) (T, error)) (answer T, err error) {
	current, err := s.storeFor(ctx, s.db)
	if err != nil {
		return answer, err
	}
	return question(current)
}

// Read is Reader's, for the query's tenant.
func (s *Service) Read(ctx context.Context, q Query, shares bool) (*Reading, error) {
	ctx = access.InTenant(ctx, q.Tenant)
	return ask(ctx, s, func(r Reader) (*Reading, error) {
		reading, err := r.Read(ctx, q.Closed(), shares)
		if err == nil && q.Filtered() {
			reading.CutAt, err = r.CutAt(ctx, q.Closed())
		}
		return reading, err
	})
}

// PerLink is Reader's, for the query's tenant.
func (s *Service) PerLink(ctx context.Context, q Query) (map[uuid.UUID]int64, error) {
	ctx = access.InTenant(ctx, q.Tenant)
	return ask(ctx, s, func(r Reader) (map[uuid.UUID]int64, error) { return r.PerLink(ctx, q.Closed()) })
}

// CutAt returns what Reading.CutAt would.
func (s *Service) CutAt(ctx context.Context, q Query) (at *time.Time, err error) {
	if ctx = access.InTenant(ctx, q.Tenant); !q.Filtered() {
		return at, nil
	}
	return ask(ctx, s, func(r Reader) (*time.Time, error) { return r.CutAt(ctx, q.Closed()) })
}

// Slots is Reader's.
func (s *Service) Slots(
	ctx context.Context, links []uuid.UUID, since time.Time,
) (map[uuid.UUID]map[int64]int64, error) {
	return ask(ctx, s, func(r Reader) (map[uuid.UUID]map[int64]int64, error) { return r.Slots(ctx, links, since) })
}

// Measure is Reader's, for the query's tenant.
func (s *Service) Measure(
	ctx context.Context, q Query, metric Metric, starts []time.Time,
) (values []int64, rawFrom time.Time, err error) {
	ctx = access.InTenant(ctx, q.Tenant)
	current, err := s.storeFor(ctx, s.db)
	if err != nil {
		return nil, rawFrom, err
	}
	return current.Measure(ctx, q.Closed(), metric, starts)
}

// List is Reader's, for the query's tenant.
func (s *Service) List(ctx context.Context, q Query, part Listing) ([]Row, error) {
	ctx = access.InTenant(ctx, q.Tenant)
	return ask(ctx, s, func(r Reader) ([]Row, error) { return r.List(ctx, q.Closed(), part) })
}

// Recent returns the latest clicks by people to have been stored, newest first.
func (s *Service) Recent(ctx context.Context, q Query, first int) ([]Row, error) {
	recent, err := s.List(ctx, q, Listing{Order: JustStored, Limit: first, PeopleOnly: true})
	slices.SortStableFunc(recent, func(a, b Row) int { return b.At.Compare(a.At) })
	return recent, err
}

// Visits returns a part of the raw clicks that a query selects, and how many it selects in all.
func (s *Service) Visits(ctx context.Context, q Query, part Listing) (visits []Row, total int, err error) {
	metric := Everyone
	if part.PeopleOnly {
		metric = People
	}
	counts, _, err := s.Measure(ctx, q, metric, []time.Time{q.Closed().From})
	if err != nil {
		return nil, 0, err
	}
	if total = int(counts[0]); total > part.Offset {
		visits, err = s.List(ctx, q, part)
	}
	return visits, total, err
}

// Requests is Reader's.
func (s *Service) Requests(ctx context.Context, links []uuid.UUID, after time.Time) (map[uuid.UUID]int64, error) {
	if len(links) == 0 {
		return map[uuid.UUID]int64{}, nil
	}
	return ask(ctx, s, func(r Reader) (map[uuid.UUID]int64, error) { return r.Requests(ctx, links, after) })
}

// DayCounts is Reader's, with the clicks that have been erased since.
func (s *Service) DayCounts(ctx context.Context, utcDay time.Time) (stored, shown int64, err error) {
	ctx = everyTenant(ctx)
	current, err := s.storeFor(ctx, s.db)
	if err != nil {
		return 0, 0, err
	}
	return current.DayCounts(ctx, utcDay)
}
