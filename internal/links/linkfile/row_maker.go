package linkfile

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"waypost/internal/core/calendar"
)

// rowMaker turns a sheet's records into rows.
type rowMaker struct {
	*sheet
	sheetName string
	// zone is nil unless one was chosen.
	zone, homeZone *time.Location
	now            time.Time
	// orders, one for each column, are looked for only once a date needs them.
	orders []DateOrder
	// escaped means that cells may carry the apostrophe that we put before them.
	escaped bool
	// A line of text must have from minCells to maxCells, even if the last are empty: a stray separator shifts the
	// rest.
	minCells, maxCells int
	tagSeparators      string
	// Of the columns that are left out, passwords have one, and unkept change what a visitor gets.
	passwords, unkept []int
}

func newRowMaker(s *sheet, o Options) *rowMaker {
	m := &rowMaker{sheet: s, zone: o.Zone, homeZone: cmp.Or(o.HomeZone, time.UTC), now: o.Now, tagSeparators: "|,;"}
	for i, column := range s.Columns {
		if column.Field == FieldIgnored && namesPassword(s.key(i)) {
			m.passwords = append(m.passwords, i)
		} else if column.Field == FieldIgnored && changesVisits.MatchString(s.key(i)) {
			m.unkept = append(m.unkept, i)
		}
	}
	if o.DateOrder != "" {
		m.orders = slices.Repeat([]DateOrder{o.DateOrder}, len(s.Columns))
	}
	if s.Source == Own || s.Source == Shlink {
		m.tagSeparators = "|"
	}
	_, isJSON := s.table.(*jsonTable)
	m.escaped = s.Source == Own && !isJSON
	if _, isText := s.table.(*delimited); isText {
		m.minCells, m.maxCells = record{cells: s.keys}.width(), max(len(s.Columns), usualLength(s.sample))
	}
	return m
}

// draft is a row in the making.
type draft struct {
	Row
	// linkHost and linkCode come from a whole short link. A column of their own wins over them.
	linkHost, linkCode string
	customLinks        []string
	targeting
	zone *time.Location
	// nullCode is what a database wrote in the code's cell.
	nullCode string
	damaged  bool
}

// cellUnder is for a column that is no field's.
func (m *rowMaker) cellUnder(r record, key string) string {
	if i := slices.Index(m.keys, key); i >= 0 && m.escaped {
		return unescape(clip(trim(r.cell(i)), maxCellBytes))
	} else if i >= 0 && !isNull(trim(r.cell(i))) {
		return clip(trim(r.cell(i)), maxCellBytes)
	}
	return ""
}

func (m *rowMaker) rows(ctx context.Context, r record) ([]Row, error) {
	d := draft{Row: Row{Line: r.line, Sheet: m.sheetName, Problem: r.problem}, damaged: r.problem != "", zone: m.zone}
	if name := m.cellUnder(r, zoneKey); m.Source == Own && m.zone == nil && name != "" {
		if zone, known := calendar.Zone(name); known {
			d.zone = zone
		}
	}
	d.Misaddressed = d.damaged && (m.Source == nginxMap || m.Source == redirectsFile)
	misaligned := len(r.cells) < m.minCells ||
		m.maxCells > 0 && (len(r.cells) > m.maxCells || r.width() > len(m.Columns))
	if misaligned {
		d.fail("The row has %d cells, where %d were expected.", len(r.cells), len(m.Columns))
	}
	for i, column := range m.Columns {
		value := m.value(&d, r, i)
		switch {
		case value == "":
		case (misaligned || r.problem != "" || m.key(i) == "ip") && isIP(value): // YOURLS lists who made each link.
		case column.Field.isDate():
			if err := m.setDate(ctx, &d, i, value); err != nil {
				return nil, err
			}
		default:
			m.set(&d, i, value)
		}
	}
	d.Host, d.Code = cmp.Or(d.Host, d.linkHost), cmp.Or(d.Code, d.linkCode)
	m.actAsAtSource(&d, r)
	m.check(&d, r)
	m.keepOriginal(&d, r)
	return WithCustomLinks(d.Row, d.customLinks), nil
}

// check looks at the row as a whole.
func (m *rowMaker) check(d *draft, r record) {
	for _, i := range m.passwords {
		if isSet(trim(r.cell(i))) {
			d.refuse(passwordKey, "yes",
				"The link has a password, which cannot be imported. Empty that cell to import the link without one.")
		}
	}
	switch {
	case d.URL == "" && !d.damaged && d.Unread["url"] == "":
		d.refuse("url", "", "The row has no destination.")
	case d.URL != "" && !isLink(d.URL) && isLabel(d.URL):
		d.refuse("url", d.URL, "%q looks like a label or a file's name. Write the whole address.", clip(d.URL, 60))
	case m.Source != Own && strings.ContainsRune(d.Code+d.URL, utf8.RuneError):
		d.failAddress("The code or the destination has lost letters to a wrong encoding.")
	}
	switch {
	case d.Code == "" && d.nullCode != "":
		d.failAddress("The code is %[1]s, which stands for none. Empty the cell for a new code, or write /%[1]s.",
			d.nullCode)
	case d.linkHost != "" && d.Code == "" || m.Source == Dub && d.Code == "_root":
		d.failAddress("The short link is a domain's own address, with no code.")
	case len(d.customLinks) > maxCustomLinks:
		d.customLinks = nil
		d.fail("The row has more than %d custom links.", maxCustomLinks)
	}
	if m.Source == Own && slices.Contains(m.keys, unreadKey) {
		d.ClicksFromElsewhere = m.cellUnder(r, "importedclicks") == ""
		d.refuseIfUnmended(m.cellUnder(r, unreadKey))
	}
}
