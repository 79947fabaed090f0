package clicks

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks/rollup"
)

// Scope is a tenant's clicks, or those of one of its links, or of its links on one hostname.
type Scope struct {
	Tenant, Link uuid.UUID
	Hostname     string
}

func (s Scope) id() uuid.UUID {
	switch {
	case s.Link != uuid.Nil:
		return s.Link
	case s.Hostname != "":
		return domainScope(s.Tenant, s.Hostname)
	default:
		return s.Tenant
	}
}

// Query selects clicks from From up to but not including To. A zero bound is open.
type Query struct {
	Scope
	From, To time.Time
	// Where lists, for any dimensions, the values of which a click must have one. The empty value is unknown.
	Where map[rollup.Dimension][]string
	// Tag keeps the links that have it now.
	Tag string
}

// Filtered reports whether only raw clicks can answer the query.
func (q Query) Filtered() bool { return len(q.Where) > 0 || q.Tag != "" }

// closed gives open bounds values that Postgres and Go both hold.
func (q Query) closed() Query {
	if q.From.IsZero() {
		q.From = time.Unix(0, 0)
	}
	if q.To.IsZero() {
		q.To = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return q
}

// within narrows a closed query to a stretch of time.
func (q Query) within(from, to time.Time) Query {
	q.From, q.To = slices.MaxFunc([]time.Time{q.From, from}, time.Time.Compare), slices.MinFunc([]time.Time{q.To, to},
		time.Time.Compare)
	return q
}

// condition is SQL over rows of clicks, and its arguments.
type condition struct {
	parts []string
	args  []any
}

// and adds a part, in which each %s stands for the next argument.
func (c *condition) and(part string, args ...any) *condition {
	places := make([]any, len(args))
	for i, arg := range args {
		c.args = append(c.args, arg)
		places[i] = fmt.Sprintf("$%d", len(c.args))
	}
	c.parts = append(c.parts, fmt.Sprintf(part, places...))
	return c
}

func (c *condition) String() string { return strings.Join(c.parts, " AND ") }

func (q Query) condition() *condition {
	c := new(condition).and(`at >= %s AND at < %s`, q.From, q.To)
	if q.Link != uuid.Nil {
		c.and(`link_id = %s`, q.Link)
	} else {
		c.and(`tenant_id = %s`, q.Tenant)
	}
	if q.Hostname != "" {
		c.and(`link_id IN (SELECT id FROM links WHERE tenant_id = %s AND hostname = %s)`, q.Tenant, q.Hostname)
	}
	if q.Tag != "" {
		c.and(`link_id IN (SELECT id FROM links WHERE tenant_id = %s AND tags @> to_jsonb(%s::text[]))`, q.Tenant,
			[]string{q.Tag})
	}
	for d := range rollup.Dimensions {
		if values := q.Where[d]; slices.Contains(values, "") {
			c.and(`coalesce(`+dimensionSQL[d]+`, '') = ANY(%s)`, values)
		} else if len(values) > 0 {
			c.and(dimensionSQL[d]+` = ANY(%s)`, values)
		}
	}
	return c
}
