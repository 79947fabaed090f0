package clicks

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
)

// readFiltered reads raw clicks, the two halves of the range at once.
func (s *Service) readFiltered(ctx context.Context, q Query, from rollup.Dimension) (*Reading, error) {
	now := s.now()
	likely := q.within(now.AddDate(0, 0, -s.retention.RawDays), now)
	middle := likely.From.Add(likely.To.Sub(likely.From) / 2)
	halves := [2]reader{{query: q.within(q.From, middle), from: from}, {query: q.within(middle, q.To), from: from}}
	var reading Reading
	var both errgroup.Group
	for i := range halves {
		both.Go(func() error {
			return s.inSnapshot(ctx, func(now *snapshot) error {
				r := &halves[i]
				r.snapshot = now
				return r.addRaw(ctx, r.query.within(now.rawFrom, q.To).condition(), nil)
			})
		})
	}
	if err := both.Wait(); err != nil {
		return nil, err
	}
	reading.Summary = halves[0].raw
	reading.Merge(&halves[1].raw)
	reading.TopLinks, _ = reading.Shares[rollup.Link].Top(MaxTopLinks)
	var err error
	reading.CutAt, err = s.CutAt(ctx, q)
	return &reading, err
}

// CutAt returns what Reading.CutAt would.
func (s *Service) CutAt(ctx context.Context, q Query) (at *time.Time, err error) {
	ctx = access.InTenant(ctx, q.Tenant)
	if q = q.closed(); q.Filtered() {
		err = s.store.QueryRow(ctx, `
			SELECT CASE WHEN EXISTS (SELECT FROM click_rollups
				WHERE scope = $1 AND last_at >= $2 AND first_at < $3 AND starts_at < raw_from) THEN raw_from END
			FROM (SELECT raw_clicks_from::timestamp AT TIME ZONE 'UTC' AS raw_from FROM installation) i`, q.id(),
			q.From, q.To).Scan(&at)
	}
	return at, err
}
