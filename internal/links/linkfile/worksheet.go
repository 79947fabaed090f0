package linkfile

import (
	"context"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// worksheet is one of a workbook's sheets.
type worksheet struct {
	book       *workbook
	name, part string
	// targets are where cells link to, and texts stand in for what excelize makes of them.
	targets, texts map[place]string
}

// place counts from 1.
type place struct{ column, row int }

// placeOf reads a reference such as "B7".
func placeOf(reference string) place {
	letters, row, _ := excelize.SplitCellName(reference)
	column, _ := excelize.ColumnNameToNumber(letters)
	return place{column, row}
}

func (w *worksheet) checkSize() error {
	extent, _ := w.book.file.GetSheetDimension(w.name) // A sheet need not declare it.
	if _, last, _ := strings.Cut(extent, ":"); placeOf(last).row > MaxRows+1 {
		return errTooManyRows
	}
	content, err := w.book.parts[w.part].Open()
	if err != nil {
		return errDamaged
	}
	if _, err = io.Copy(io.Discard, content); errors.Join(err, content.Close()) != nil {
		return errDamaged
	}
	return nil
}

func (w *worksheet) scan(ctx context.Context, each func(record) error) error {
	if err := w.survey(ctx); err != nil {
		return err
	}
	rows, err := w.book.file.Rows(w.name)
	if err != nil {
		return errDamaged
	}
	defer func() { _ = rows.Close() }()
	for line := 1; ctx.Err() == nil && rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return errDamaged
		}
		if r := w.record(line, cells); !r.blank() {
			if err := each(r); err != nil {
				return err
			}
		}
	}
	if rows.Error() != nil {
		return errDamaged
	}
	return ctx.Err()
}

func (w *worksheet) record(line int, cells []string) record {
	r, size := record{line: line, targets: map[int]string{}}, 0
	for i, text := range cells[:min(len(cells), maxColumns)] {
		at := place{i + 1, line}
		if exact, ok := w.texts[at]; ok {
			text = exact
		} else if isDayZero(text) {
			text = "0"
		}
		if size += len(text); size > maxRecordBytes {
			r.problem = "The row is longer than 1 MB."
			break
		}
		if r.cells = append(r.cells, text); text != "" && w.targets[at] != "" {
			r.targets[i] = w.targets[at]
		}
	}
	return r
}

// sheetElement is a row or a hyperlink.
type sheetElement struct {
	Row      int         `xml:"r,attr"`
	Cells    []sheetCell `xml:"c"`
	Range    string      `xml:"ref,attr"`
	Relation string      `xml:"id,attr"`
	Fragment string      `xml:"location,attr"`
}

type sheetCell struct {
	Reference string `xml:"r,attr"`
	Kind      string `xml:"t,attr"`
	Formula   string `xml:"f"`
	Value     string `xml:"v"`
}

// survey streams the sheet once for its hyperlinks and formulas. To give those, excelize loads the
// whole sheet, and goes through every hyperlink for each cell.
func (w *worksheet) survey(ctx context.Context) error {
	if w.targets != nil {
		return nil
	}
	w.targets, w.texts = map[place]string{}, map[place]string{}
	if err := w.book.measureStrings(ctx); err != nil {
		return err
	}
	targets, err := w.book.relations(ctx, w.part, "hyperlink")
	if err != nil {
		return err
	}
	row := 0
	return eachElement(ctx, w.book.parts[w.part], func(e sheetElement) error {
		if e.Range != "" {
			return w.addHyperlink(e, targets[e.Relation])
		}
		if e.Row != 0 && e.Row <= row { // excelize would run the two together.
			return errDamaged
		}
		row = max(row+1, e.Row)
		return w.addRow(row, e.Cells)
	}, "row", "hyperlink")
}

func (w *worksheet) addHyperlink(e sheetElement, target string) (err error) {
	if target != "" && e.Fragment != "" {
		target += "#" + e.Fragment
	}
	from, to, _ := strings.Cut(e.Range, ":")
	at := placeOf(from)
	for last := min(max(at.row, placeOf(to).row), excelize.TotalRows); at.row <= last && err == nil; at.row++ {
		err = w.keep(w.targets, at, target)
	}
	return err
}

var hyperlinkFormula = regexp.MustCompile(`(?i)^=?HYPERLINK\(\s*"([^"]+)"\s*[,;)]`)

func (w *worksheet) addRow(row int, cells []sheetCell) error {
	at, shared := place{row: row}, 0
	for _, c := range cells {
		at.column = max(at.column+1, placeOf(c.Reference).column)
		if c.Kind == "s" && c.Value != "" {
			if number(c.Value) >= w.book.strings {
				return errDamaged
			}
			// excelize copies a shared string for each cell that names it.
			if shared += w.book.longestString; shared > maxHeldBytes {
				return errTooComplex
			}
		}
		if parts := hyperlinkFormula.FindStringSubmatch(c.Formula); parts != nil {
			if err := w.keep(w.targets, at, parts[1]); err != nil {
				return err
			}
		}
		if err := w.keep(w.texts, at, c.exactText()); err != nil {
			return err
		}
	}
	return nil
}

// exactText is empty unless excelize would lose something of the cell.
func (c sheetCell) exactText() string {
	// What a spreadsheet made of a text that begins with "=" is worth less than the text.
	if c.Formula != "" && (c.Value == "" && c.Kind != "str" || c.Kind == "e" && c.Value == "#NAME?") {
		return "=" + c.Formula
	}
	// excelize rounds to 15 digits, and a code can have more.
	if n, _ := strconv.ParseFloat(c.Value, 64); math.Abs(n) < 1e15 || c.Kind != "" && c.Kind != "n" {
		return ""
	} else if strings.ContainsAny(c.Value, ".eE") {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return c.Value
}

func (w *worksheet) keep(in map[place]string, at place, text string) error {
	if text == "" {
		return nil
	}
	if in[at] == "" {
		in[at] = text
	}
	return w.book.hold(len(text) + 64)
}
