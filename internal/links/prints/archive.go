package prints

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"waypost/internal/core/spreadsheet"
	"waypost/internal/links/qr"
)

var unfitForName = regexp.MustCompile(`[^\pL\pM\pN_-]+`)

// writeArchive numbers the files, since codes can differ by case alone and many file systems' names cannot.
// The index has an import's columns, so it can be filled in to give the codes their destinations.
func (p *Plan) writeArchive(ctx context.Context, to io.Writer, painter *qr.Painter, now time.Time) error {
	archive, index := zip.NewWriter(to), [][]string{{"file", "shortUrl", "title", "url"}}
	method := map[Format]uint16{SVG: zip.Deflate, PNG: zip.Store}[p.Format]
	for i, e := range p.Entries {
		code, err := painter.Draw(e.Subject)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		name := fmt.Sprintf("%04d-%.50s.%s", i+1, unfitForName.ReplaceAllString(e.Code, "-"), p.Format)
		file, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method, Modified: now})
		if err == nil {
			_, err = file.Write(code.File)
		}
		if err != nil {
			return err
		}
		index = append(index, []string{name, e.ShortURL, spreadsheet.Text(e.Title), e.URL})
	}
	file, err := archive.CreateHeader(&zip.FileHeader{Name: "index.csv", Method: zip.Deflate, Modified: now})
	if err != nil {
		return err
	}
	return errors.Join(spreadsheet.Write(file, index), archive.Close())
}
