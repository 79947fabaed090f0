package linkfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
)

// record is a row of cells, in any format.
type record struct {
	line  int
	cells []string
	// targets are where a workbook's cells link to, by column.
	targets map[int]string
	problem string
}

func (r record) cell(column int) string {
	if column < len(r.cells) {
		return r.cells[column]
	}
	return ""
}

// link is the cell as an address. What is shown wins over its hyperlink, which editing leaves stale.
func (r record) link(column int) string {
	shown := trim(r.cell(column))
	cut := strings.HasSuffix(shown, "…") || strings.HasSuffix(shown, "...")
	if target := r.targets[column]; target != "" && (cut || !strings.Contains(shown, "://")) {
		return target
	}
	return shown
}

// width leaves out empty cells at the end.
func (r record) width() int {
	n := len(r.cells)
	for n > 0 && trim(r.cells[n-1]) == "" {
		n--
	}
	return n
}

func (r record) blank() bool { return r.problem == "" && r.width() == 0 }

func (r record) hasLink() bool {
	return len(r.targets) > 0 || slices.ContainsFunc(r.cells, func(cell string) bool { return isLink(trim(cell)) })
}

// table is a list of records that can be gone through again and again.
type table interface {
	// scan leaves out blank records.
	scan(ctx context.Context, each func(record) error) error
}

// errEnough ends a scan early.
var errEnough = errors.New("enough was read")

func headOf(ctx context.Context, t table) ([]record, error) {
	var head []record
	size := 0
	err := t.scan(ctx, func(r record) error {
		head = append(head, r)
		for _, cell := range r.cells {
			size += len(cell)
		}
		if len(head) == headRecords || size > 4*maxRecordBytes {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	return head, err
}

// document is an open file. Only a workbook has several tables.
type document struct {
	tables []table
	close  func()
}

var errEmpty = invalid("The file has no links in it.")

// choose returns the first table with links, or failing that the first with anything.
func (d document) choose(ctx context.Context, o Options) (*sheet, error) {
	var chosen *sheet
	for _, t := range d.tables {
		s, err := recognise(ctx, t)
		if errors.Is(err, errEmpty) {
			continue
		} else if err != nil {
			return nil, err
		}
		if chosen == nil || s.promise() > chosen.promise() {
			chosen = s
		}
		if s.promise() == namedLinks {
			break
		}
	}
	if chosen == nil {
		return nil, errEmpty
	}
	return chosen, chosen.apply(o)
}

const sniffBytes = 128 << 10

// open tells the format by content, since names and media types are often wrong.
func open(ctx context.Context, file *os.File) (document, error) {
	info, err := file.Stat()
	if err != nil {
		return document{}, fmt.Errorf("measure the file: %w", err)
	}
	if info.Size() > MaxBytes {
		return document{}, errTooLarge
	}
	text := textFile{file: file, size: info.Size()}
	start, err := text.start()
	if err != nil {
		return document{}, err
	}
	if bytes.HasPrefix(start, []byte("PK\x03\x04")) {
		return openWorkbook(ctx, file, info.Size())
	}
	if text.encoding = wideEncoding(start); text.encoding == nil {
		if err := refuseBinary(start); err != nil {
			return document{}, err
		}
	}
	if bytes.HasPrefix(start, []byte("\ufeff")) {
		text.skip = int64(len("\ufeff"))
	}
	if start, err = text.start(); err != nil {
		return document{}, err
	}
	var t table
	switch first := string(bytes.TrimSpace(start)); {
	case markupStart.MatchString(first):
		return document{}, unsupported("a web page or an XML file")
	case afterNote.MatchString(first):
		return document{},
			invalid("Line 1 is a comment or a code fence, which JSON does not allow. Keep only the JSON itself.")
	case jsonStart.MatchString(first):
		t = newJSONTable(text, first)
	default:
		t = newDelimited(ctx, text, start)
	}
	return document{tables: []table{t}, close: func() {}}, nil
}

func unsupported(kind string) error {
	return invalid("This is %s, which cannot be imported. Save the links as CSV, xlsx or JSON.", kind)
}

func refuseBinary(start []byte) error {
	kind := http.DetectContentType(start)
	controls := 0
	for _, b := range start {
		if b < '\t' || b > '\r' && b < ' ' {
			controls++
		}
	}
	switch {
	case bytes.HasPrefix(start, []byte("\xd0\xcf\x11\xe0")):
		return unsupported("an old Excel file (.xls) or a workbook with a password")
	case kind == "application/pdf":
		return unsupported("a PDF")
	case kind == "application/x-gzip" || kind == "application/x-rar-compressed":
		return invalid("This is a compressed file. Unpack it, and import what is inside.")
	case bytes.HasPrefix(start, []byte(`{\rtf`)):
		return unsupported("a word processor's document")
	case controls*50 <= len(start) || controls < 2: // Text can begin like a picture: "BMW" does.
		return nil
	case strings.HasPrefix(kind, "image/"):
		return unsupported("a picture")
	default:
		return unsupported("not a text file or a workbook")
	}
}
