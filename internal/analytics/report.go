package analytics

import (
	"context"
	"sort"
	"sync"
	"time"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
)

// MaxPoints bounds a series.
const MaxPoints = 2500

// Report is the figures of one request. They come from one reading, so they agree with each other.
// It is safe for concurrent use.
type Report struct {
	service *Service
	Subject
	// selections are the subject's and the request's.
	selections []Selection
	query      clicks.Query
	// WithShares must be set before the first figure is asked for, if breakdowns or top links will be.
	WithShares bool

	clicked   lazy[*clicks.Reading]
	converted lazy[*conversions.Reading]
	ranked    lazy[[]LinkShare]
	// These come with the clicks.
	visitors int64
	zone     *time.Location
}

// lazy is worked out when it is first asked for.
type lazy[T any] struct {
	once  sync.Once
	value T
	err   error
}

func (l *lazy[T]) get(work func() (T, error)) (T, error) {
	l.once.Do(func() { l.value, l.err = work() })
	return l.value, l.err
}

// inTurn does a part of the report's reading when the tenant's turn comes.
func inTurn[T any](ctx context.Context, r *Report, read func() (T, error)) (value T, err error) {
	err = readings.Do(ctx, r.share(), func() (err error) {
		value, err = read()
		return err
	})
	return value, err
}

// IsWhole reports whether the report has no bound and no filter.
func (r *Report) IsWhole() bool {
	return r.query.From.IsZero() && r.query.To.IsZero() && !r.query.Filtered() && r.query.Among == nil
}

// share names whose turns the report uses. Strangers on shared pages cannot use up the tenant's own.
func (r *Report) share() string {
	if r.public {
		return "shared by " + r.tenant.String()
	}
	return r.tenant.String()
}

func (r *Report) read(ctx context.Context) (*clicks.Reading, error) {
	return r.clicked.get(func() (*clicks.Reading, error) {
		return inTurn(ctx, r, func() (reading *clicks.Reading, err error) {
			if r.zone, err = r.service.zoneOf(ctx, r.tenant); err != nil {
				return nil, err
			}
			if reading, err = r.service.Clicks.Read(ctx, r.query, r.WithShares); err == nil {
				r.visitors = reading.Visitors()
			}
			return reading, err
		})
	})
}

// Totals are a report's headline figures.
type Totals struct {
	clicks.Counts
	EstimatedVisitors int64
	// Scans needs WithShares.
	Scans int64
	// FilteredFrom is set where a filter cut the range short.
	FilteredFrom *time.Time
}

// Totals returns the headline figures.
func (r *Report) Totals(ctx context.Context) (Totals, error) {
	reading, err := r.read(ctx)
	if err != nil {
		return Totals{}, err
	}
	return Totals{
		Counts: clicks.Counts{Clicks: reading.Clicks, BotClicks: reading.BotClicks}, EstimatedVisitors: r.visitors,
		Scans: reading.Shares[rollup.Entry].Of(rollup.Scan), FilteredFrom: reading.CutAt,
	}, nil
}

// Point is one step of a series.
type Point struct {
	At     time.Time
	Clicks int64
}

// Series returns every step of the range, oldest first. It sums to the report's clicks.
func (r *Report) Series(ctx context.Context, by calendar.Interval) (points []Point, err error) {
	reading, err := r.read(ctx)
	if err != nil {
		return nil, err
	}
	from, to, zone := r.query.From, r.query.To, r.zone
	if to.IsZero() {
		to = later(r.service.Now(), later(from, reading.Last)).Add(time.Microsecond)
	}
	if !to.After(later(from, time.Unix(0, 0))) {
		return points, nil
	}
	if from.IsZero() {
		if from = reading.First; from.IsZero() {
			from = to.Add(-time.Microsecond)
		}
	}
	for at := by.Floor(from, zone); at.Before(to); at = by.Next(at, zone) {
		if points = append(points, Point{At: at}); len(points) > MaxPoints {
			return nil, fault.At("by", fault.InvalidInput,
				"A series has at most %d points. Choose a longer step or a shorter range.", MaxPoints)
		}
	}
	for slot, n := range reading.Slots {
		after := sort.Search(len(points), func(i int) bool { return points[i].At.After(rollup.SlotStart(slot)) })
		points[max(after-1, 0)].Clicks += n
	}
	return points, nil
}

// Measurement is one step of a metric's series.
type Measurement struct {
	At    time.Time
	Value int64
}

// Measure is Series for another metric. It leaves out the steps that begin before the raw clicks do.
func (r *Report) Measure(ctx context.Context, by calendar.Interval, metric clicks.Metric) ([]Measurement, error) {
	points, err := r.Series(ctx, by)
	if err != nil || len(points) == 0 {
		return nil, err
	}
	starts := make([]time.Time, len(points))
	for i, point := range points {
		starts[i] = point.At
	}
	var known []Measurement
	err = readings.Do(ctx, r.share(), func() error {
		values, rawFrom, err := r.service.Clicks.Measure(ctx, r.query, metric, starts)
		for i, value := range values {
			if !starts[i].Before(rawFrom) {
				known = append(known, Measurement{At: starts[i], Value: value})
			}
		}
		return err
	})
	return known, err
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// Previous returns the period just before: as many whole days where the range is whole days, and
// else as long a time. It is nil if there is none, or a filter cannot see all of it.
func (r *Report) Previous(ctx context.Context, withShares bool) (previous *Report, err error) {
	release, err := readings.Take(ctx, r.share())
	if err != nil {
		return nil, err
	}
	defer release()
	q := r.query
	zone, err := r.service.zoneOf(ctx, q.Tenant)
	if err != nil || q.From.IsZero() {
		return previous, err
	}
	end := q.To
	if end.IsZero() {
		end = later(r.service.Now(), q.From)
	}
	start := q.From.Add(-end.Sub(q.From))
	if first, last := calendar.DateOf(q.From, zone), calendar.DateOf(end, zone); first.Start(zone).Equal(q.From) &&
		last.Start(zone).Equal(end) {
		start = first.Plus(-last.DaysSince(first)).Start(zone)
	}
	before := q.From
	if now := r.service.Now(); now.Before(end) && now.After(q.From) { // Half of today is set beside half of yesterday.
		before = start.Add(min(now.Sub(q.From), q.From.Sub(start)))
	}
	q.From, q.To = bound(&start), bound(&before)
	if cut, err := r.service.Clicks.CutAt(ctx, q); err != nil || cut != nil {
		return previous, err
	}
	return &Report{
		service: r.service, Subject: r.Subject, selections: r.selections, query: q, WithShares: withShares,
	}, nil
}
