package linkfile

import (
	"context"
	"errors"
	"io"
	"math"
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
	calls          map[place]*hyperlinkCall
	// sharedCalls are where each formula that was filled down is written out.
	sharedCalls map[string]place
	// quoted are the cells that a call names in another row than its own.
	quoted map[place]string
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
	return w.eachRow(ctx, func(r record) error {
		for i, shown := range r.cells {
			if call := w.calls[place{i + 1, r.line}]; call != nil {
				r.formulas[i] = call.address(shown, func(at place) string {
					if at.row == r.line && at.column > 0 {
						return r.cell(at.column - 1)
					}
					return w.quoted[at]
				})
			}
		}
		return each(r)
	})
}

func (w *worksheet) eachRow(ctx context.Context, each func(record) error) error {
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
	r, size := record{line: line, targets: map[int]string{}, formulas: map[int]string{}}, 0
	for i, text := range cells[:min(len(cells), maxColumns)] {
		at := place{i + 1, line}
		if exact, ok := w.texts[at]; ok {
			text = exact
		} else {
			text = tidyDate(text)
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
	Formula   struct {
		Text  string `xml:",chardata"`
		Group string `xml:"si,attr"`
	} `xml:"f"`
	Value string `xml:"v"`
}

// survey streams the sheet once for its hyperlinks and formulas. To give those, excelize loads the
// whole sheet, and goes through every hyperlink for each cell.
func (w *worksheet) survey(ctx context.Context) error {
	if w.targets != nil {
		return nil
	}
	w.targets, w.texts, w.quoted = map[place]string{}, map[place]string{}, map[place]string{}
	w.calls, w.sharedCalls = map[place]*hyperlinkCall{}, map[string]place{}
	if err := w.book.measureStrings(ctx); err != nil {
		return err
	}
	targets, err := w.book.relations(ctx, w.part, "hyperlink")
	if err != nil {
		return err
	}
	row := 0
	err = eachElement(ctx, w.book.parts[w.part], func(e sheetElement) error {
		if e.Range != "" {
			return w.addHyperlink(e, targets[e.Relation])
		}
		if e.Row != 0 && e.Row <= row { // excelize would run the two together.
			return errDamaged
		}
		row = max(row+1, e.Row)
		return w.addRow(row, e.Cells)
	}, "row", "hyperlink")
	if err != nil || len(w.quoted) == 0 {
		return err
	}
	return w.eachRow(ctx, func(r record) (err error) {
		for i := 0; i < len(r.cells) && err == nil; i++ {
			if _, wanted := w.quoted[place{i + 1, r.line}]; wanted {
				err = w.keep(w.quoted, place{i + 1, r.line}, r.cells[i])
			}
		}
		return err
	})
}

func (w *worksheet) addCall(at place, c sheetCell) error {
	call := parseHyperlink(c.Formula.Text)
	if from, shared := w.sharedCalls[c.Formula.Group]; shared && c.Formula.Text == "" {
		call = w.calls[from].moved(from, at)
	} else if call == nil {
		return nil
	} else if c.Formula.Group != "" {
		w.sharedCalls[c.Formula.Group] = at
	}
	w.calls[at] = call
	for _, part := range call.parts {
		if part.cell.row != 0 && part.cell.row != at.row {
			w.quoted[part.cell] = ""
		}
	}
	return w.book.hold(len(c.Formula.Text) + 96*(1+len(call.parts)))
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
		if err := w.addCall(at, c); err != nil {
			return err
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
	if c.Formula.Text+c.Formula.Group != "" &&
		(c.Value == "" && c.Kind != "str" || c.Kind == "e" && c.Value == "#NAME?") {
		return "=" + c.Formula.Text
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
