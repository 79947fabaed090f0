package linkfile

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// workbook is an xlsx file, read by excelize once its parts are known to fit in memory.
type workbook struct {
	file  *excelize.File
	parts map[string]*zip.File
	// held estimates the memory that the workbook takes.
	held int
	// These describe the shared strings, once they have been measured.
	strings, longestString int
}

const (
	stringsPart  = "xl/sharedstrings.xml"
	maxHeldBytes = 256 << 20
)

var (
	errDamaged    = invalid("The workbook is damaged or incomplete. Save it again, as xlsx or CSV.")
	errTooComplex = invalid("The workbook has too many texts, styles or hyperlinks. Save it as CSV.")
)

func (b *workbook) hold(bytes int) error {
	if b.held += bytes; b.held > maxHeldBytes {
		return errTooComplex
	}
	return nil
}

func openWorkbook(ctx context.Context, file io.ReaderAt, size int64) (document, error) {
	parts, err := partsOf(file, size)
	if err != nil {
		return document{}, err
	}
	dir, err := os.MkdirTemp("", "waypost-workbook-")
	if err != nil {
		return document{}, fmt.Errorf("make room for a workbook: %w", err)
	}
	b := &workbook{parts: parts}
	doc := document{close: func() {
		if b.file != nil {
			_ = b.file.Close()
		}
		_ = os.RemoveAll(dir)
	}}
	if doc.tables, err = b.open(ctx, dir); err != nil {
		doc.close()
	}
	return doc, err
}

// open returns the sheets, with the hidden ones last, so that a shown one wins a code that both have.
func (b *workbook) open(ctx context.Context, dir string) ([]table, error) {
	sheetParts, err := b.relations(ctx, "xl/workbook.xml", "worksheet")
	if err != nil {
		return nil, err
	}
	names := []string{"_rels/.rels", "xl/_rels/workbook.xml.rels", "xl/workbook.xml", "xl/styles.xml", stringsPart}
	for id, target := range sheetParts {
		if !path.IsAbs(target) {
			target = path.Join("xl", target)
		}
		sheetParts[id] = strings.ToLower(strings.TrimPrefix(target, "/"))
		names = append(names, sheetParts[id])
	}
	copied := filepath.Join(dir, "links.xlsx")
	if err := b.copyParts(copied, names); err != nil {
		return nil, err
	}
	b.file, err = excelize.OpenFile(copied, excelize.Options{TmpDir: dir, UnzipXMLSizeLimit: maxRecordBytes})
	if _, onDisk := errors.AsType[*os.PathError](err); onDisk {
		return nil, fmt.Errorf("unpack a workbook: %w", err)
	} else if err != nil || b.file.WorkBook == nil {
		return nil, errDamaged
	}
	if err := b.simplifyFormats(); err != nil {
		return nil, err
	}
	var shown, hidden []table
	for _, s := range b.file.WorkBook.Sheets.Sheet {
		switch w := (&worksheet{book: b, name: s.Name, part: sheetParts[s.ID]}); {
		case b.parts[w.part] == nil: // such as a chart
		case strings.Contains(strings.ToLower(s.State), "hidden"):
			hidden = append(hidden, w)
		default:
			shown = append(shown, w)
		}
		delete(sheetParts, s.ID)
	}
	return append(shown, hidden...), nil
}

// copyParts leaves out pictures, pivot caches and the like: excelize keeps every part in memory,
// but for large sheets and shared strings.
func (b *workbook) copyParts(to string, names []string) error {
	out, err := os.Create(to)
	if err != nil {
		return fmt.Errorf("copy a workbook: %w", err)
	}
	defer out.Close()
	archive := zip.NewWriter(out)
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		part := b.parts[name]
		if part == nil {
			continue
		}
		size := int(part.UncompressedSize64)
		if name == stringsPart || strings.HasPrefix(name, "xl/worksheets/sheet") {
			size = min(size, maxRecordBytes)
		} else {
			size *= 16 // once decoded
		}
		if err := b.hold(size); err != nil {
			return err
		}
		if err := archive.Copy(part); err != nil {
			return errDamaged
		}
	}
	return archive.Close()
}
