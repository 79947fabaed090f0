package linkfile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"waypost/internal/edge/routing"
)

// rowMaker turns a sheet's records into rows.
type rowMaker struct {
	*sheet
	zone *time.Location
	// orders, one for each column, are looked for only once a date needs them.
	orders []DateOrder
	// escaped means that cells may carry the apostrophe that we put before them.
	escaped bool
	// A line of text must have from minCells to maxCells, even if the last are empty: a stray separator shifts the
	// rest.
	minCells, maxCells int
	tagSeparators      string
}

func newRowMaker(s *sheet, o Options) *rowMaker {
	m := &rowMaker{sheet: s, zone: cmp.Or(o.Zone, time.UTC), tagSeparators: "|,;"}
	if o.DateOrder != "" {
		m.orders = slices.Repeat([]DateOrder{o.DateOrder}, len(s.Columns))
	}
	if s.Source == Own || s.Source == "Shlink" {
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
}

func (d *draft) fail(format string, args ...any) {
	if d.Problem == "" {
		d.Problem = fmt.Sprintf(format, args...)
	}
}

func (m *rowMaker) rows(ctx context.Context, r record) ([]Row, error) {
	d := draft{Row: Row{Line: r.line, Problem: r.problem}}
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
	if d.URL == "" {
		d.fail("The row has no destination.")
	}
	d.Host, d.Code = cmp.Or(d.Host, d.linkHost), cmp.Or(d.Code, d.linkCode)
	if d.linkHost != "" && d.Code == "" || m.Source == "Dub" && d.Code == "_root" {
		d.fail("The short link is a domain's own address, with no code.")
	}
	if len(d.customLinks) > maxCustomLinks {
		d.customLinks = nil
		d.fail("The row has more than %d custom links.", maxCustomLinks)
	}
	return WithCustomLinks(d.Row, d.customLinks), nil
}

// value is a cell, cleaned.
func (m *rowMaker) value(d *draft, r record, i int) string {
	column, value := m.Columns[i], r.cell(i)
	if column.Field == FieldIgnored {
		if flag, isFlag := parseFlag(trim(value)); namesPassword(m.key(i)) && !isNothing(trim(value)) &&
			(flag || !isFlag) {
			d.fail("The link has a password, which cannot be imported. Empty that cell to import the link without one.")
		} else if m.Source == Own && m.key(i) == unreadKey && trim(value) != "" {
			d.fail("Part of this row was lost in an earlier import. Mend it, then empty its %q cell.", unreadKey)
		}
		return ""
	}
	switch {
	case column.Field == FieldURL:
		value = r.link(i)
	case m.Source != Own || column.Field != FieldTitle && column.Field != FieldNotes:
		value = strings.ReplaceAll(trim(value), "\r\n", "\n")
	}
	if len(value) > maxCellBytes && column.Field != FieldRouting {
		d.fail("The cell under %q is longer than 32 KB.", column.Name)
		return clip(value, 200)
	}
	if strings.Contains(value, "\x00") {
		d.fail("The cell under %q contains a control character.", column.Name)
		return clip(value, 200)
	}
	if m.escaped {
		return unescape(value)
	}
	// Some programs write ="007" to keep a spreadsheet from dropping the zeros.
	if inner, guarded := strings.CutPrefix(value, `="`); guarded && m.Source != Own &&
		strings.Index(inner, `"`) == max(0, len(inner)-1) {
		return inner[:len(inner)-1]
	}
	return value
}

func (m *rowMaker) set(d *draft, i int, value string) {
	switch column := m.Columns[i]; column.Field {
	case FieldURL:
		d.URL = value
	case FieldTitle:
		d.Title = value
	case FieldNotes:
		d.Notes = value
	case FieldDomain:
		d.Host = hostOf(value)
	case FieldCode:
		m.setCode(d, i, value)
	case FieldCustomLink:
		if !isNothing(value) {
			d.customLinks = append(d.customLinks, splitList(value, "|,;\n ")...)
		}
	case FieldTags:
		d.Tags = append(d.Tags, splitList(value, m.tagSeparators)...)
		if slices.ContainsFunc(d.Tags, func(tag string) bool { return strings.Contains(tag, "\x00") }) {
			d.Tags = nil
			d.fail("The cell under %q contains a control character.", column.Name)
		}
	default:
		if isNothing(value) {
			return
		}
		if wanted := m.setTyped(d, i, value); wanted != "" {
			d.fail("%q under %q is not %s.", clip(value, 60), column.Name, wanted)
		}
	}
}

func (m *rowMaker) setCode(d *draft, i int, value string) {
	// These services' codes can look like links, as "v1.beta/docs" does.
	if key := m.key(i); m.Source == Own && !strings.Contains(value, "://") ||
		m.Source == "Shlink" && key == "shortcode" || m.Source == "Dub" && key == "key" {
		d.Code = value
	} else if host, code := SplitShortLink(value); host == "" {
		d.Code = cmp.Or(d.Code, code)
	} else if d.linkHost == "" {
		d.linkHost, d.linkCode = host, code
	}
}

// setTyped returns what the value should have been, if it is not.
func (m *rowMaker) setTyped(d *draft, i int, value string) (wanted string) {
	switch field := m.Columns[i].Field; field {
	case FieldClicks, FieldClickCap, FieldRedirectStatus:
		n, ok := parseCount(value)
		switch {
		case !ok:
			return "a whole number of zero or more"
		case field == FieldClicks:
			d.Clicks = &n
		case field == FieldClickCap:
			d.ClickCap = &n
		default:
			d.RedirectStatus = new(int(n))
		}
	case FieldState:
		if key := m.key(i); key == "disabled" || key == "disabledat" || key == "deactivated" {
			flag, isFlag := parseFlag(value)
			d.Deactivated = flag || !isFlag
		} else if !d.setState(value) {
			return "a state such as active or deactivated"
		}
	case FieldRouting:
		options := new(routing.Options)
		if json.Unmarshal([]byte(value), options) != nil ||
			strings.Contains(strings.ReplaceAll(value, `\\`, ""), `\u0000`) {
			return "routing as an export has it"
		}
		d.Routing = options
	default:
		flag, ok := parseFlag(value)
		if !ok {
			return "true or false"
		}
		d.Archived = d.Archived || flag && field == FieldArchived
		d.Private = d.Private || flag && field == FieldPrivate
		d.AnyCase = d.AnyCase || flag && field == FieldAnyCase
	}
	return ""
}

func (m *rowMaker) setDate(ctx context.Context, d *draft, i int, value string) error {
	parsed, ok := parseDate(value, m.zone)
	if !ok {
		if !isNothing(value) && value != "0" {
			d.fail("%q under %q is not a date. Write it like 2024-03-14 09:30.", clip(value, 60), m.Columns[i].Name)
		}
		return nil
	}
	if parsed.ambiguous() && m.orders == nil {
		orders, question, err := m.settleDates(ctx)
		if err != nil {
			return err
		} else if question != "" {
			return invalid("%s", question)
		}
		m.orders = orders
	}
	t := parsed.dayFirst
	if parsed.ambiguous() && m.orders[i] == MonthFirst {
		t = parsed.monthFirst
	}
	switch m.Columns[i].Field {
	case FieldCreatedAt:
		d.CreatedAt = &t
	case FieldStartsAt:
		d.StartsAt = &t
	default:
		d.ExpiresAt = &t
	}
	return nil
}
