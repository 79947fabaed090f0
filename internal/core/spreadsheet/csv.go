package spreadsheet

import (
	"encoding/csv"
	"io"
)

// CSV is a file that a spreadsheet opens as UTF-8. Any error is kept for Close.
type CSV struct{ out *csv.Writer }

// NewCSV begins one with its headings, of which the first must need no quotes.
func NewCSV(to io.Writer, first string, others ...string) CSV {
	file := CSV{csv.NewWriter(to)}
	file.Row(append([]string{BOM + first}, others...)...)
	return file
}

// Row takes cells as they are. Users' words must have been through Text.
func (c CSV) Row(cells ...string) { _ = c.out.Write(cells) }

// Write is a whole file, of which the first row is the headings.
func Write(to io.Writer, rows [][]string) error {
	file := NewCSV(to, rows[0][0], rows[0][1:]...)
	for _, row := range rows[1:] {
		file.Row(row...)
	}
	return file.Close()
}

// Close writes what is left.
func (c CSV) Close() error {
	c.out.Flush()
	return c.out.Error()
}
