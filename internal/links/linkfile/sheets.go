package linkfile

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
)

// maxSheets bounds the samples that are held.
const maxSheets = 100

var (
	errEmpty         = invalid("The file has no links in it.")
	errTooManySheets = invalid("The workbook has links on more than 100 sheets. Split it, and import the parts.")
)

// contents are a document's sheets that hold links, and the layout that describes them all.
type contents struct {
	Layout
	sheets []*sheet
}

// survey recognises a document's sheets, and puts a person's choices in place of what was recognised.
func (d document) survey(ctx context.Context, o Options) (*contents, error) {
	if o.DateOrder != "" && o.DateOrder != DayFirst && o.DateOrder != MonthFirst {
		return nil, invalid("The order of dates must be %s or %s, not %q.", DayFirst, MonthFirst, o.DateOrder)
	}
	c := &contents{}
	if err := c.findSheets(ctx, d.tables); err != nil {
		return nil, err
	}
	groups := groupAlike(c.sheets)
	if err := chooseColumns(groups, o.Columns); err != nil {
		return nil, err
	}
	for _, group := range groups {
		for _, column := range group[0].Columns {
			if len(groups) > 1 {
				column.Sheet = clip(strings.Join(namesOf(group), ", "), 100)
			}
			c.Columns = append(c.Columns, column)
		}
	}
	// A person leaves a sheet out by giving it no destination.
	if slices.ContainsFunc(c.sheets, (*sheet).hasDestination) {
		c.keep((*sheet).hasDestination)
	}
	for _, s := range c.sheets {
		c.Source, c.NeedsColumns = cmp.Or(c.Source, s.Source), c.NeedsColumns || s.NeedsColumns
	}
	if c.sheets[0].name != "" {
		c.Sheets = namesOf(c.sheets)
	}
	return c, nil
}

func (s *sheet) hasDestination() bool { return s.has(FieldURL) }

// findSheets keeps the sheets that hold links, or failing that the first with anything in it.
func (c *contents) findSheets(ctx context.Context, tables []table) error {
	best := noLinks
	for _, t := range tables {
		s, err := recognise(ctx, t)
		if errors.Is(err, errEmpty) {
			continue
		} else if err != nil {
			return err
		}
		best, c.sheets = max(best, s.promise()), append(c.sheets, s)
		if c.keep(func(s *sheet) bool {
			return s.promise() == best && (best != noLinks || s == c.sheets[0])
		}); len(c.sheets) > maxSheets {
			return errTooManySheets
		}
	}
	if len(c.sheets) == 0 {
		return errEmpty
	}
	return nil
}

func (c *contents) keep(wanted func(*sheet) bool) {
	var kept []*sheet
	for _, s := range c.sheets {
		if wanted(s) {
			kept = append(kept, s)
		} else if len(c.OtherSheets) < maxSheets {
			c.OtherSheets = append(c.OtherSheets, s.name)
		}
	}
	c.sheets = kept
}

// How likely a workbook's sheet is to be a list of links.
const (
	noLinks = iota
	strayLinks
	listOfLinks
)

func (s *sheet) promise() int {
	switch {
	case !s.has(FieldURL):
		return noLinks
	case len(s.sample) < 3 && !s.has(FieldCode) && !slices.ContainsFunc(s.keys, namesDestination):
		return strayLinks // such as a cover that cites its source
	default:
		return listOfLinks
	}
}

// groupAlike lets a person describe twelve months of the same columns once.
func groupAlike(sheets []*sheet) (groups [][]*sheet) {
	for _, s := range sheets {
		at := slices.IndexFunc(groups, func(group []*sheet) bool {
			return slices.EqualFunc(group[0].Columns, s.Columns, func(a, b Column) bool {
				return a.Name == b.Name && a.Field == b.Field
			})
		})
		if at < 0 {
			at, groups = len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], s)
	}
	return groups
}

func namesOf(sheets []*sheet) (names []string) {
	for _, s := range sheets {
		names = append(names, s.name)
	}
	return names
}

// chooseColumns takes a field for each column of each group in turn.
func chooseColumns(groups [][]*sheet, fields []Field) error {
	if fields == nil {
		return nil
	}
	total := 0
	for _, group := range groups {
		total += len(group[0].Columns)
	}
	if len(fields) != total {
		return invalid("The file has %d columns, but %d were described.", total, len(fields))
	}
	for _, group := range groups {
		width := len(group[0].Columns)
		for _, s := range group {
			if err := s.choose(fields[:width]); err != nil {
				return err
			}
		}
		fields = fields[width:]
	}
	return nil
}

func (s *sheet) choose(fields []Field) error {
	for i, field := range fields {
		if !slices.Contains(Fields, field) {
			return invalid("%q is not something that a column can hold.", field)
		}
		if other := slices.Index(fields, field); other < i && !field.repeats() {
			return invalid("The columns %q and %q cannot both hold %s.", s.Columns[other].Name,
				s.Columns[i].Name, field)
		}
		s.Columns[i].Field = field
	}
	s.NeedsColumns = !s.has(FieldURL)
	return nil
}
