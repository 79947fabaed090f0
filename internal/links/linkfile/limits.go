package linkfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
)

const (
	// MaxRows bounds a file's rows, not counting its header.
	MaxRows = 5_000_000
	// MaxBytes bounds a file, and a workbook once it is unpacked.
	MaxBytes = 1 << 30

	maxRecordBytes = 1 << 20
	maxCellBytes   = 32 << 10
	maxCustomLinks = 100
	maxColumns     = 256
	// headRecords is how many records are looked at to recognise a layout.
	headRecords = 200
)

var (
	errTooLarge         = invalid("The file is larger than 1 GB. Split it, and import the parts.")
	errTooLargeUnpacked = invalid("The workbook is larger than 1 GB once unpacked. Save it as CSV, or split it.")
	errTooManyRows      = invalid("The file has more than 5,000,000 rows. Split it, and import the parts.")
)

// CheckSize quickly refuses a file that is past MaxBytes or MaxRows, or of a kind that cannot be read.
func CheckSize(ctx context.Context, file *os.File, encoding string) error {
	doc, err := open(ctx, file, encoding)
	if err != nil {
		return err
	}
	defer doc.close()
	for _, t := range doc.tables {
		switch t := t.(type) {
		case *worksheet:
			err = t.checkSize()
		case *delimited, *redirectList:
			err = checkCount(ctx, *doc.text, "\r\n", func(count func() error) error {
				return t.scan(ctx, func(record) error { return count() })
			})
		case *jsonTable:
			err = checkCount(ctx, t.text, "{", func(count func() error) error {
				return t.items(ctx, func(int, string) error { return count() })
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkCount goes through the records only if one of the marks, which each record has, occurs too often.
func checkCount(ctx context.Context, text textFile, marks string, records func(count func() error) error) error {
	reader, buffer := text.reader(), make([]byte, 256<<10)
	counts := make([]int, len(marks))
	for most := 0; most <= MaxRows; {
		n, err := reader.Read(buffer)
		for i := range counts {
			counts[i] += bytes.Count(buffer[:n], []byte{marks[i]})
			most = max(most, counts[i])
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err = errors.Join(err, ctx.Err()); err != nil {
			return fmt.Errorf("count the file's rows: %w", err)
		}
	}
	count := -1 // The first may be a header.
	return records(func() error {
		if count++; count > MaxRows {
			return errTooManyRows
		}
		return nil
	})
}

var errOverlong = errors.New("one value is longer than 1 MB")

// rationed keeps a decoder from holding a huge value whole. Its user renews it before each one.
type rationed struct {
	reader io.Reader
	left   int
}

func (r *rationed) renew() { r.left = maxRecordBytes }

func (r *rationed) Read(p []byte) (int, error) {
	if r.left <= 0 {
		return 0, errOverlong
	}
	n, err := r.reader.Read(p[:min(len(p), 64<<10)])
	r.left -= n
	return n, err
}
