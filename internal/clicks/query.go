package clicks

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks/rollup"
	"waypost/internal/core/calendar"
)

// Scope is a tenant's clicks, or those of one of its links, or of its links on one hostname.
type Scope struct {
	Tenant, Link uuid.UUID
	Hostname     string
}

// DomainID names a tenant's links on one hostname. It is stored.
func DomainID(tenant uuid.UUID, hostname string) uuid.UUID {
	return uuid.NewSHA1(tenant, []byte(hostname))
}

// ID is that of the link, the domain or the tenant.
func (s Scope) ID() uuid.UUID {
	switch {
	case s.Link != uuid.Nil:
		return s.Link
	case s.Hostname != "":
		return DomainID(s.Tenant, s.Hostname)
	default:
		return s.Tenant
	}
}

// PeriodOf returns the start of the period that holds a time. A period begins at a local or a UTC midnight and
// crosses neither, so that a tenant's day is made of whole periods, and so is a partition.
func PeriodOf(at time.Time, zone *time.Location) time.Time {
	return time.Unix(max(calendar.Day.Floor(at, zone).Unix(), at.Truncate(day).Unix()), 0)
}

// Query selects clicks from From up to but not including To. A zero bound is open.
type Query struct {
	Scope
	From, To time.Time
	// Where lists, for any dimensions, the values of which a click must have one. The empty value is unknown.
	Where map[rollup.Dimension][]string
	// Among keeps the clicks of these links, unless it is nil. They must be within the scope.
	Among []uuid.UUID
}

// maxRolledLinks is the most links whose own rollups are added up. For more, their raw clicks are quicker.
const maxRolledLinks = 1000

// Filtered reports whether only raw clicks can answer the query.
func (q Query) Filtered() bool { return len(q.Where) > 0 || len(q.Among) > maxRolledLinks }

// OfLinks reports whether links' own rollups stand for the query's clicks, and not a domain's or the tenant's.
func (q Query) OfLinks() bool { return q.Link != uuid.Nil || q.Among != nil }

// Scopes are the IDs of those rollups.
func (q Query) Scopes() []uuid.UUID {
	if q.Among != nil {
		return q.Among
	}
	return []uuid.UUID{q.ID()}
}

// Closed gives open bounds values that every store holds.
func (q Query) Closed() Query {
	if q.From.IsZero() {
		q.From = time.Unix(0, 0)
	}
	if q.To.IsZero() {
		q.To = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return q
}

// Within narrows a closed query to a stretch of time.
func (q Query) Within(from, to time.Time) Query {
	q.From, q.To = slices.MaxFunc([]time.Time{q.From, from}, time.Time.Compare), slices.MinFunc([]time.Time{q.To, to},
		time.Time.Compare)
	return q
}
