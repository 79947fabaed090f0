package linkfile

import (
	"archive/zip"
	"bufio"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"strings"
)

// workbook is an xlsx file. It is not read by excelize, whose row iterator knows nothing of
// hyperlinks, keeps an index of all strings in memory, and takes a damaged sheet for a short one.
type workbook struct {
	parts    map[string]*zip.File
	from1904 bool
	// formats are by a cell's style.
	formats     []numberFormat
	stringsPart string
	strings     *sharedStrings
	// relationBytes and hyperlinked count what all sheets keep in memory.
	relationBytes, hyperlinked int
	measured                   bool
}

// maxListed bounds each list that is kept in memory. Excel allows a third as many styles or hyperlinks.
const maxListed = 200_000

const maxRelationBytes = 32 << 20

var errDamaged = invalid("The workbook is damaged or incomplete. Save it again, as xlsx or CSV.")

func openWorkbook(ctx context.Context, file io.ReaderAt, size int64) (document, error) {
	// The directory of an archive is held whole, so one of a million parts is not read.
	directory := &rationedAt{ReaderAt: file, left: 4 * maxRecordBytes}
	archive, err := zip.NewReader(directory, size)
	if err != nil {
		return document{}, errDamaged
	}
	directory.lifted = true
	b := &workbook{parts: map[string]*zip.File{}}
	var unpacked uint64
	for _, part := range archive.File {
		// archive/zip refuses to unpack more than a part declares.
		if unpacked += min(part.UncompressedSize64, MaxBytes+1); unpacked > MaxBytes {
			return document{}, errTooLargeUnpacked
		}
		b.parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	switch {
	case b.parts["xl/workbook.xml"] != nil:
	case b.parts["content.xml"] != nil:
		return document{}, unsupported("an OpenDocument file")
	case b.parts["[content_types].xml"] != nil:
		return document{}, unsupported("an Office file other than an xlsx workbook")
	default:
		return document{}, invalid("This is a zip archive. Unpack it, and import what is inside.")
	}
	tables, err := b.sheets(ctx)
	return document{tables: tables, close: func() { b.strings.close() }}, err
}

type rationedAt struct {
	io.ReaderAt
	left   int
	lifted bool
}

func (r *rationedAt) ReadAt(p []byte, offset int64) (int, error) {
	if r.left -= len(p); r.left < 0 && !r.lifted {
		return 0, errOverlong
	}
	return r.ReaderAt.ReadAt(p, offset)
}

// sheets puts the hidden ones last.
func (b *workbook) sheets(ctx context.Context) ([]table, error) {
	parts := map[string]string{}
	err := b.relations(ctx, "xl/workbook.xml", func(id, kind, target string) {
		if target = strings.ToLower(target); !path.IsAbs(target) {
			target = path.Join("xl", target)
		}
		if target = strings.TrimPrefix(target, "/"); kind == "sharedStrings" {
			b.stringsPart = target
		} else if kind == "worksheet" && b.parts[target] != nil {
			parts[id] = target
		}
	})
	if err != nil {
		return nil, err
	}
	var shown, hidden []table
	err = b.elements(ctx, "xl/workbook.xml", func(e xml.StartElement) error {
		switch id := attribute(e, "id"); {
		case e.Name.Local == "workbookPr":
			b.from1904, _ = parseFlag(attribute(e, "date1904"))
		case e.Name.Local != "sheet" || parts[id] == "":
		case strings.Contains(strings.ToLower(attribute(e, "state")), "hidden"):
			hidden = append(hidden, &worksheet{book: b, part: parts[id]})
			delete(parts, id)
		default:
			shown = append(shown, &worksheet{book: b, part: parts[id]})
			delete(parts, id)
		}
		return nil
	})
	return append(shown, hidden...), err
}

func (b *workbook) relations(ctx context.Context, part string, each func(id, kind, target string)) error {
	return b.elements(ctx, path.Dir(part)+"/_rels/"+path.Base(part)+".rels", func(e xml.StartElement) error {
		id, target := attribute(e, "Id"), attribute(e, "Target")
		if b.relationBytes += len(id) + len(target) + 64; b.relationBytes > maxRelationBytes {
			return invalid("The workbook has too many hyperlinks. Save it as CSV.")
		}
		each(id, path.Base(attribute(e, "Type")), target)
		return nil
	})
}

// measure unpacks every part, which shows one that is larger than it declares.
func (b *workbook) measure(ctx context.Context) error {
	if b.measured {
		return nil
	}
	b.measured = true
	for _, part := range b.parts {
		if err := ctx.Err(); err != nil {
			return err
		}
		content, err := part.Open()
		if err != nil {
			return errDamaged
		}
		if _, err = io.Copy(io.Discard, content); errors.Join(err, content.Close()) != nil {
			return errDamaged
		}
	}
	return nil
}

// load reads what the sheets share.
func (b *workbook) load(ctx context.Context) (err error) {
	if b.strings != nil {
		return nil
	}
	if err = b.loadFormats(ctx); err == nil {
		b.strings, err = loadSharedStrings(ctx, b)
	}
	return err
}

// tokens streams a part. One that is missing has none.
func (b *workbook) tokens(ctx context.Context, part string, each func(xml.Token) error) error {
	if b.parts[part] == nil {
		return nil
	}
	content, err := b.parts[part].Open()
	if err != nil {
		return errDamaged
	}
	defer content.Close()
	input := &rationed{reader: content}
	decoder := xml.NewDecoder(bufio.NewReaderSize(input, 64<<10))
	for count, depth := 0, 0; count%1024 != 0 || ctx.Err() == nil; count++ {
		input.renew()
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) && depth == 0 {
			return nil
		} else if err != nil {
			return errDamaged
		}
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
		if err := each(token); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (b *workbook) elements(ctx context.Context, part string, each func(xml.StartElement) error) error {
	return b.tokens(ctx, part, func(token xml.Token) error {
		if e, ok := token.(xml.StartElement); ok {
			return each(e)
		}
		return nil
	})
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}
