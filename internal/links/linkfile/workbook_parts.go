package linkfile

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// partsOf lists a workbook's parts, by their names in lower case.
func partsOf(file io.ReaderAt, size int64) (map[string]*zip.File, error) {
	// The directory of an archive is held whole, so one of a million parts is not read.
	directory := &rationedAt{ReaderAt: file, left: 4 * maxRecordBytes}
	archive, err := zip.NewReader(directory, size)
	if err != nil {
		return nil, errDamaged
	}
	directory.lifted = true
	parts := map[string]*zip.File{}
	var unpacked uint64
	for _, part := range archive.File {
		// archive/zip refuses to unpack more than a part declares.
		if unpacked += min(part.UncompressedSize64, MaxBytes+1); unpacked > MaxBytes {
			return nil, errTooLargeUnpacked
		}
		parts[strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))] = part
	}
	switch {
	case parts["xl/workbook.xml"] != nil:
		return parts, nil
	case parts["content.xml"] != nil:
		return nil, unsupported("an OpenDocument file", saveCSV)
	case parts["[content_types].xml"] != nil:
		return nil, unsupported("an Office file other than an xlsx workbook", saveCSV)
	case parts["index/document.iwa"] != nil:
		return nil, unsupported("a Numbers or Pages document", "Choose File, Export To, CSV, and import that.")
	default:
		return nil, invalid("This is a zip archive. Unpack it, and import what is inside.")
	}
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

// eachElement streams the elements of the given names. It refuses a part that is cut short, which
// excelize takes for a short one, and a huge element, which excelize would hold whole.
func eachElement[T any](ctx context.Context, part *zip.File, each func(T) error, names ...string) error {
	if part == nil {
		return nil
	}
	content, err := part.Open()
	if err != nil {
		return errDamaged
	}
	defer content.Close()
	input := &rationed{reader: content}
	decoder := xml.NewDecoder(input)
	for depth := 0; ctx.Err() == nil; {
		if depth <= 2 { // between rows
			input.left = 4 * maxRecordBytes
		}
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return errDamaged
		}
		var element T
		switch token := token.(type) {
		case xml.EndElement:
			depth--
		case xml.StartElement:
			if !slices.Contains(names, token.Name.Local) {
				depth++
			} else if decoder.DecodeElement(&element, &token) != nil {
				return errDamaged
			} else if err := each(element); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// relations gives the targets of one kind that a part names, by their IDs.
func (b *workbook) relations(ctx context.Context, part, kind string) (map[string]string, error) {
	type relation struct {
		ID           string `xml:"Id,attr"`
		Type, Target string `xml:",attr"`
	}
	targets := map[string]string{}
	return targets, eachElement(ctx, b.parts[path.Dir(part)+"/_rels/"+path.Base(part)+".rels"], func(r relation) error {
		if path.Base(r.Type) != kind {
			return nil
		}
		targets[r.ID] = r.Target
		return b.hold(len(r.ID) + len(r.Target) + 64)
	}, "Relationship")
}

// measureStrings counts the index that excelize keeps of the shared strings, whose texts are on disk.
func (b *workbook) measureStrings(ctx context.Context) error {
	if b.strings > 0 {
		return nil
	}
	type sharedString struct {
		XML []byte `xml:",innerxml"`
	}
	return eachElement(ctx, b.parts[stringsPart], func(text sharedString) error {
		b.strings, b.longestString = b.strings+1, max(b.longestString, len(text.XML))
		return b.hold(40)
	}, "si")
}
