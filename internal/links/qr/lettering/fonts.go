package lettering

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"io/fs"
	"strings"
	"sync"

	"github.com/go-text/typesetting/font"
)

// packed is made by scripts/fonts.sh, and holds the fonts' licences too.
//
//go:embed fonts.zip
var packed []byte

// fonts are in the order in which they are tried. Each is read when it is first needed.
var fonts = sync.OnceValue(func() (all []func() *font.Font) {
	archive := must(zip.NewReader(bytes.NewReader(packed), int64(len(packed))))
	for _, file := range archive.File {
		if !strings.HasSuffix(file.Name, ".licence") {
			all = append(all, sync.OnceValue(func() *font.Font {
				return must(font.ParseTTC(bytes.NewReader(must(fs.ReadFile(archive, file.Name)))))[0].Font
			}))
		}
	}
	return all
})

// must is for the embedded files, all of which a test reads.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fontFor returns nil for a character that no font has.
func fontFor(r rune) *font.Font {
	for _, load := range fonts() {
		if _, has := load().NominalGlyph(r); has {
			return load()
		}
	}
	return nil
}

// faces gives the shaper a face for each character. A face is not safe to share between goroutines.
type faces map[*font.Font]*font.Face

// ResolveFace implements shaping.Fontmap.
func (f faces) ResolveFace(r rune) *font.Face {
	found := fontFor(r)
	if found == nil {
		found = fonts()[0]()
	}
	if f[found] == nil {
		f[found] = font.NewFace(found)
	}
	return f[found]
}
