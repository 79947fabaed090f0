package linkfile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"waypost/internal/core/calendar"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
)

// value is a cell, cleaned.
func (m *rowMaker) value(d *draft, r record, i int) string {
	column, value := m.Columns[i], r.cell(i)
	if column.Field == FieldIgnored {
		return ""
	}
	if _, isJSON := m.table.(*jsonTable); isNull(trim(value)) && m.Source != Own && !isJSON {
		if column.Field == FieldCode && trim(value) != `\N` {
			d.nullCode = trim(value)
		}
		return ""
	}
	switch {
	case column.Field.isAddress():
		value = m.address(d, r, i)
	case m.Source != Own || column.Field != FieldTitle && column.Field != FieldNotes:
		value = strings.ReplaceAll(trim(value), "\r\n", "\n")
	}
	if len(value) > maxCellBytes && !column.Field.isJSON() {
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

// address is where a cell leads, whatever it shows.
func (m *rowMaker) address(d *draft, r record, i int) string {
	value := r.link(i)
	address, isFormula := r.formulas[i]
	if !isFormula && strings.HasPrefix(value, "=") { // A CSV can hold the formula itself.
		if call := parseHyperlink(value); call != nil {
			address, isFormula = call.address(value, func(place) string { return "" }), true
		}
	}
	if isFormula && address == "" {
		d.failAddress("The address under %q comes from a formula that cannot be worked out. Write it in the cell.",
			m.Columns[i].Name)
		return ""
	}
	return cmp.Or(address, value)
}

func (m *rowMaker) set(d *draft, i int, value string) {
	switch column := m.Columns[i]; column.Field {
	case FieldURL:
		d.URL = value
	case FieldTitle:
		d.Title = value
	case FieldNotes:
		d.Notes = value
	case FieldExternalID:
		d.ExternalID = value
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
			d.refuse(keyOf(string(column.Field)), value, "%q under %q is not %s.", clip(value, 60), column.Name, wanted)
		}
	}
}

func (m *rowMaker) setCode(d *draft, i int, value string) {
	// These services' codes can look like links, as "v1.beta/docs" does.
	if key := m.key(i); m.Source == Own && !strings.Contains(value, "://") ||
		m.Source == Shlink && key == "shortcode" || m.Source == Dub && key == "key" ||
		m.Source == Kutt && key == "address" {
		d.Code = value
	} else if host, code := SplitShortLink(value); host == "" {
		if value[0] == '/' && (code == "" || strings.Contains(value, "?")) {
			d.failAddress("The path %q is a domain's own address or has a query, so it is no code.", clip(value, 60))
		}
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
		if namesStop(m.key(i)) {
			d.Deactivated = d.Deactivated || isSet(value)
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
	case FieldMetadata:
		var given metadata.Object
		err := json.Unmarshal([]byte(value), &given)
		if err == nil {
			d.Metadata, err = metadata.Check(given)
		}
		if err != nil {
			return fmt.Sprintf("a JSON object of at most %d bytes", metadata.MaxBytes)
		}
	case FieldArchived, FieldPrivate, FieldAnyCase:
		flag, ok := parseFlag(value)
		if !ok {
			return "true or false"
		}
		d.Archived = d.Archived || flag && field == FieldArchived
		d.Private = d.Private || flag && field == FieldPrivate
		d.AnyCase = d.AnyCase || flag && field == FieldAnyCase
	default:
		return d.set(field, value)
	}
	return ""
}

func (m *rowMaker) setDate(ctx context.Context, d *draft, i int, value string) error {
	field := m.Columns[i].Field
	parsed, ok := parseDate(value, cmp.Or(d.zone, time.UTC))
	if !ok {
		if !isNothing(value) && value != "0" {
			d.refuse(keyOf(string(field)), value, "%q under %q is not a date. Write it like 2024-03-14 09:30.",
				clip(value, 60), m.Columns[i].Name)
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
	isDay := parsed.wholeDay && field != FieldCreatedAt
	if isDay {
		parsed, _ = parseDate(value, time.UTC) // In some zones a day has no midnight.
	}
	t := parsed.dayFirst
	if parsed.ambiguous() && m.orders[i] == MonthFirst {
		t = parsed.monthFirst
	}
	if day := calendar.DateOf(t, time.UTC); isDay && t.Year() < 9999 {
		if field == FieldExpiresAt { // It lasts through that day.
			day = day.Plus(1)
		}
		t = day.Start(cmp.Or(d.zone, m.homeZone)).UTC()
	}
	switch field {
	case FieldCreatedAt:
		d.CreatedAt = &t
	case FieldStartsAt:
		d.StartsAt = &t
	default:
		d.ExpiresAt = &t
	}
	return nil
}
