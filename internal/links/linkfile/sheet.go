package linkfile

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
)

// sheet is a table whose header and columns have been recognised.
type sheet struct {
	Layout
	table table
	// name is empty but in a workbook.
	name string
	// keys are the header's, and are nil without one.
	keys []string
	// firstLine is where the data starts.
	firstLine int
	// sample is the first of the data.
	sample []record
}

func recognise(ctx context.Context, t table) (*sheet, error) {
	head, err := headOf(ctx, t)
	if err != nil {
		return nil, err
	}
	s := &sheet{table: t}
	var names []string
	if list, ok := t.(namedTable); ok {
		if names, err = list.allNames(ctx); err != nil {
			return nil, err
		}
	} else {
		names, head = splitHeader(head)
	}
	if len(head) == 0 {
		return nil, errEmpty
	}
	if _, isJSON := t.(*jsonTable); isJSON && len(names) == 0 {
		return nil, invalid("The JSON has no links in it: each must be an object with a \"url\".")
	}
	s.firstLine = head[0].line
	if names != nil {
		s.keys = keysOf(names)
		s.Source = sourceOf(s.keys)
	}
	switch t := t.(type) {
	case *redirectList:
		s.Source, s.firstLine = t.source, 0 // Its records are not in the order of their lines.
	case *worksheet:
		s.name = clip(t.name, 100)
	}
	s.sample = slices.DeleteFunc(head, func(r record) bool { return r.problem != "" || s.repeatsHeader(r) })
	s.Columns = make([]Column, min(max(len(names), usualWidth(s.sample)), maxColumns))
	for i := range s.Columns {
		s.Columns[i] = Column{Name: fmt.Sprintf("Column %d", i+1), Field: FieldIgnored, Samples: s.samples(i)}
		if i < len(names) && trim(names[i]) != "" {
			s.Columns[i].Name = clip(trim(names[i]), 100)
		}
	}
	if _, isText := t.(*delimited); isText && names != nil {
		s.Columns = s.Columns[:min(len(names), maxColumns)] // Cells beyond the header come from a stray separator.
	}
	s.assignFields()
	if _, isJSON := t.(*jsonTable); isJSON && len(s.sample) == 1 && len(names) > 1 &&
		knownNames(record{cells: names}) == 0 &&
		!slices.ContainsFunc(s.sample[0].cells, func(cell string) bool { return !isLink(cell) }) {
		return nil, invalid(`The JSON maps codes to addresses. Make it a list, as in [{"code": …, "url": …}].`)
	}
	return s, nil
}

func (s *sheet) key(column int) string {
	if column < len(s.keys) {
		return s.keys[column]
	}
	return ""
}

// repeatsHeader is true of the headers in files that were joined together.
func (s *sheet) repeatsHeader(r record) bool {
	if _, named := s.table.(namedTable); named || s.keys == nil || r.problem != "" {
		return false
	}
	for i, key := range s.keys {
		if keyOf(r.cell(i)) != key {
			return false
		}
	}
	return true
}

func (s *sheet) scanData(ctx context.Context, each func(record) error) error {
	return s.table.scan(ctx, func(r record) error {
		if r.line < s.firstLine || s.repeatsHeader(r) {
			return nil
		}
		return each(r)
	})
}

// values are a column's in the sample, without the empty ones.
func (s *sheet) values(column int) (values []string) {
	for _, r := range s.sample {
		if value := r.link(column); value != "" && !isNull(value) {
			values = append(values, value)
		}
	}
	return values
}

// samples are stored and shown, so they leave out IP addresses and passwords.
func (s *sheet) samples(column int) []string {
	samples := []string{}
	for _, r := range s.sample {
		if value := trim(r.cell(column)); value != "" && len(samples) < 3 && !isIP(value) &&
			!namesPassword(s.key(column)) {
			samples = append(samples, clip(value, 200))
		}
	}
	return samples
}

func isIP(value string) bool {
	_, err := netip.ParseAddr(value)
	return err == nil
}

func (s *sheet) has(field Field) bool {
	return slices.ContainsFunc(s.Columns, func(c Column) bool { return c.Field == field })
}
