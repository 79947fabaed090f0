package pgclicks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
)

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

func conditionOf(q clicks.Query) *condition {
	c := new(condition).and(`at >= %s AND at < %s`, q.From, q.To)
	if q.Link != uuid.Nil {
		c.and(`link_id = %s`, q.Link)
	} else {
		c.and(`tenant_id = %s`, q.Tenant)
	}
	if q.Hostname != "" {
		c.and(`link_id IN (SELECT id FROM links WHERE tenant_id = %s AND hostname = %s)`, q.Tenant, q.Hostname)
	}
	if q.Among != nil {
		c.and(`link_id = ANY(%s)`, q.Among)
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
