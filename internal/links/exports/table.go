package exports

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"

	"github.com/parquet-go/parquet-go"

	"waypost/internal/core/spreadsheet"
	"waypost/internal/links/linkfile"
)

// rowGroup bounds what a Parquet file holds in memory.
const rowGroup = 50_000

// Table streams rows in one of the formats. T's tags name its fields in JSON Lines and Parquet.
type Table[T any] struct {
	// Write adds a row, and Close ends the file.
	Write func(*T) error
	Close func() error
}

// NewTable sends nothing until a buffer is full, so that an early failure can still be answered as one.
func NewTable[T any](to io.Writer, format linkfile.Format, header []string, cells func(*T) []string) Table[T] {
	buffered := bufio.NewWriterSize(to, 64<<10)
	switch format {
	case linkfile.Parquet:
		file := parquet.NewGenericWriter[T](buffered, parquet.Compression(&parquet.Snappy),
			parquet.MaxRowsPerRowGroup(rowGroup))
		return Table[T]{func(row *T) error {
			_, err := file.Write([]T{*row})
			return err
		}, func() error { return errors.Join(file.Close(), buffered.Flush()) }}
	case linkfile.JSONLines:
		lines := json.NewEncoder(buffered)
		return Table[T]{func(row *T) error { return lines.Encode(row) }, buffered.Flush}
	default:
		// These only fill the buffer, which keeps any error for later calls.
		_, _ = buffered.WriteString(spreadsheet.BOM)
		file := csv.NewWriter(buffered)
		_ = file.Write(header)
		return Table[T]{func(row *T) error {
			texts := cells(row)
			for i := range texts {
				texts[i] = spreadsheet.Text(texts[i])
			}
			return file.Write(texts)
		}, func() error {
			file.Flush()
			return errors.Join(file.Error(), buffered.Flush())
		}}
	}
}
