package linkfile

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// evidence is what some dates show of their order.
type evidence struct {
	dayFirst, monthFirst bool
	// doubt names the first date that could be read both ways and has no custom to go by.
	doubt string
}

func (e *evidence) add(d date) {
	e.dayFirst = e.dayFirst || d.shows == DayFirst
	e.monthFirst = e.monthFirst || d.shows == MonthFirst
}

func (e *evidence) order() DateOrder {
	switch {
	case e.dayFirst == e.monthFirst:
		return ""
	case e.dayFirst:
		return DayFirst
	default:
		return MonthFirst
	}
}

// settleDates finds each column's order from all of its dates, or failing that from the other columns'.
// Where neither does and it matters, it returns a question.
func (s *sheet) settleDates(ctx context.Context) (orders []DateOrder, question string, err error) {
	orders = make([]DateOrder, len(s.Columns))
	if !slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Field.isDate() }) {
		return orders, "", nil
	}
	columns, whole := make([]evidence, len(s.Columns)), evidence{}
	err = s.scanData(ctx, func(r record) error {
		for i, column := range s.Columns {
			if !column.Field.isDate() || r.problem != "" {
				continue
			}
			value := trim(r.cell(i))
			d, ok := parseDate(value, time.UTC)
			if !ok {
				continue
			}
			columns[i].add(d)
			whole.add(d)
			if d.ambiguous() && !d.dotted && columns[i].doubt == "" {
				columns[i].doubt = fmt.Sprintf(
					"On line %d, %q could be %s or %s. Say whether the day or the month comes first.",
					r.line, value, d.dayFirst.Format("2 January 2006"), d.monthFirst.Format("2 January 2006"))
			}
		}
		return nil
	})
	for i, column := range columns {
		if orders[i] = column.order(); orders[i] == "" {
			orders[i] = whole.order()
		}
		if orders[i] == "" && question == "" {
			question = column.doubt
		}
	}
	return orders, question, err
}
