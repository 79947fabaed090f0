package linkfile

import (
	"bytes"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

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
