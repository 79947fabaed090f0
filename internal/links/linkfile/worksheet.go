package linkfile

import (
	"context"
	"encoding/xml"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// worksheet is one of a workbook's sheets.
type worksheet struct {
	book       *workbook
	part       string
	hyperlinks map[place]string
}

// place counts its row from 1 and its column from 0.
type place struct{ row, column int }

// placeOf reads a reference such as "B7".
func placeOf(reference string) place {
	column := 0
	for reference != "" && reference[0] >= 'A' && reference[0] <= 'Z' {
		column, reference = min(column*26+int(reference[0]-'A')+1, 1<<20), reference[1:]
	}
	return place{row: number(reference), column: column - 1}
}

func (w *worksheet) checkSize(ctx context.Context) error {
	err := w.book.elements(ctx, w.part, func(e xml.StartElement) error {
		if _, last, _ := strings.Cut(attribute(e, "ref"), ":"); e.Name.Local == "dimension" &&
			placeOf(last).row > MaxRows+1 {
			return errTooManyRows
		} else if e.Name.Local == "sheetData" {
			return errEnough
		}
		return nil
	})
	if err != nil && !errors.Is(err, errEnough) {
		return err
	}
	return w.book.measure(ctx)
}

// loadHyperlinks takes a pass of its own, since they are listed after the rows.
func (w *worksheet) loadHyperlinks(ctx context.Context) error {
	if w.hyperlinks != nil {
		return nil
	}
	w.hyperlinks = map[place]string{}
	targets := map[string]string{}
	err := w.book.relations(ctx, w.part, func(id, kind, target string) {
		if kind == "hyperlink" {
			targets[id] = target
		}
	})
	if err != nil || len(targets) == 0 {
		return err
	}
	return w.book.elements(ctx, w.part, func(e xml.StartElement) error {
		target := targets[attribute(e, "id")]
		if e.Name.Local != "hyperlink" || target == "" {
			return nil
		}
		if fragment := attribute(e, "location"); fragment != "" {
			target += "#" + fragment
		}
		from, to, _ := strings.Cut(attribute(e, "ref"), ":")
		at := placeOf(from)
		for last := max(at.row, placeOf(to).row); at.row <= min(last, MaxRows) &&
			w.book.hyperlinked < maxListed; at.row++ {
			w.book.hyperlinked++
			w.hyperlinks[at] = target
		}
		return nil
	})
}

func (w *worksheet) scan(ctx context.Context, each func(record) error) error {
	if err := w.book.load(ctx); err != nil {
		return err
	}
	if err := w.loadHyperlinks(ctx); err != nil {
		return err
	}
	reader := sheetReader{worksheet: w}
	return w.book.tokens(ctx, w.part, func(token xml.Token) error {
		reader.value.add(token)
		switch token := token.(type) {
		case xml.StartElement:
			reader.start(token)
		case xml.CharData:
			if reader.inFormula {
				reader.formula = string(token)
			}
		case xml.EndElement:
			if reader.inFormula = false; token.Name.Local == "c" {
				return reader.endCell()
			} else if token.Name.Local == "row" && !reader.row.blank() {
				return each(reader.row)
			}
		}
		return nil
	})
}

// sheetReader is in the middle of a row.
type sheetReader struct {
	*worksheet
	row           record
	size          int
	column, style int
	kind, formula string
	inFormula     bool
	value         cellText
}

func (r *sheetReader) start(e xml.StartElement) {
	switch e.Name.Local {
	case "row":
		r.row = record{line: max(r.row.line+1, number(attribute(e, "r"))), cells: make([]string, 0, len(r.row.cells))}
		r.column, r.size = -1, 0
	case "c":
		r.column = max(r.column+1, placeOf(attribute(e, "r")).column)
		r.kind, r.style, r.formula = attribute(e, "t"), number(attribute(e, "s")), ""
	case "f":
		r.inFormula = true
	}
}

var hyperlinkFormula = regexp.MustCompile(`(?i)^=?HYPERLINK\(\s*"([^"]+)"\s*[,;)]`)

func (r *sheetReader) endCell() (err error) {
	text := r.value.take()
	switch {
	case text == "":
	case r.kind == "s":
		if text, err = r.book.strings.at(text); err != nil {
			return err
		}
	case r.kind == "b":
		text = strconv.FormatBool(text == "1")
	case r.kind == "" || r.kind == "n":
		text = r.shown(text)
	}
	target := r.hyperlinks[place{r.row.line, r.column}]
	if r.formula != "" {
		if parts := hyperlinkFormula.FindStringSubmatch(r.formula); parts != nil {
			target = parts[1]
		}
		// What a spreadsheet made of a text that begins with "=" is worth less than the text.
		if text == "" && r.kind != "str" || r.kind == "e" && text == "#NAME?" {
			text = "=" + r.formula
		}
	}
	if text == "" || r.column < 0 || r.column >= maxColumns {
		return nil
	}
	if r.size += len(text); r.size > maxRecordBytes {
		r.row.problem = "The row is longer than 1 MB."
		return nil
	}
	r.row.cells = append(append(r.row.cells, make([]string, max(0, r.column-len(r.row.cells)))...), text)
	if target != "" {
		if r.row.targets == nil {
			r.row.targets = map[int]string{}
		}
		r.row.targets[r.column] = target
	}
	return nil
}

// shown writes a number as the sheet shows it, and a date in a way that cannot be misread.
func (r *sheetReader) shown(stored string) string {
	n, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	var format numberFormat
	if r.style >= 0 && r.style < len(r.book.formats) {
		format = r.book.formats[r.style]
	}
	if format.isDate && n >= 1 && n < 3e6 {
		if r.book.from1904 {
			n += 1462
		}
		return fromSerial(n).Round(time.Second).Format(time.DateTime)
	}
	if strings.ContainsAny(stored, ".eE") {
		stored = strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strings.Repeat("0", max(0, format.digits-len(stored))) + stored
}
