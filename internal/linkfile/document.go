package linkfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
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

// textFile gives a file's text without its byte order mark. Bytes that are not UTF-8 are left to asUTF8.
type textFile struct {
	file       io.ReaderAt
	skip, size int64
	encoding   encoding.Encoding
}

func (t textFile) reader() io.Reader {
	raw := io.NewSectionReader(t.file, t.skip, t.size-t.skip)
	if t.encoding == nil {
		return raw
	}
	return t.encoding.NewDecoder().Reader(raw)
}

func (t textFile) start() ([]byte, error) {
	start, err := io.ReadAll(io.LimitReader(t.reader(), sniffBytes))
	if err != nil {
		return nil, fmt.Errorf("read the file: %w", err)
	}
	return start, nil
}

func wideEncoding(start []byte) encoding.Encoding {
	has := func(mark string) bool { return bytes.HasPrefix(start, []byte(mark)) }
	var zeros [2]int
	for i, b := range start {
		if b == 0 {
			zeros[i%2]++
		}
	}
	mostly := func(side int) bool { return zeros[side]*3 > len(start) && zeros[1-side]*20 < len(start) }
	switch {
	case has("\xff\xfe\x00\x00") || has("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case has("\xff\xfe") || has("\xfe\xff") || mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// asUTF8 decides piece by piece, as a file's first accent can come after a million plain lines.
func asUTF8(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	decoded, _ := charmap.Windows1252.NewDecoder().String(text) // Every byte has a meaning.
	return decoded
}
