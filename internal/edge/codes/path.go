package codes

import (
	"bytes"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// MaxCodeBytes bounds a decoded code. It has room for the longest alias, 64
// characters of four bytes each, and for punctuation after it.
const MaxCodeBytes = 288

// A decomposed spelling is at most three times the size of its NFC form.
const maxDecomposedBytes = 3 * MaxCodeBytes

// FromPath appends to dst the code that a request path names: percent-decoded
// and in NFC, with inner slashes kept. rawPath has its leading slash and no
// query. Where the path cannot be a code, dst is returned unextended and ok is
// false. It does not allocate for an ASCII code that fits.
func FromPath(dst, rawPath []byte) (code []byte, ok bool) {
	if len(rawPath) < 2 || rawPath[0] != '/' || len(rawPath) > 1+3*maxDecomposedBytes {
		return dst, false
	}
	code = dst
	ascii := true
	for i := 1; i < len(rawPath); i++ {
		c := rawPath[i]
		if c == '%' {
			if i+2 >= len(rawPath) {
				return dst, false
			}
			high, low := unhex(rawPath[i+1]), unhex(rawPath[i+2])
			if high < 0 || low < 0 {
				return dst, false
			}
			c = byte(high<<4 | low)
			i += 2
		}
		if c < ' ' || c == 0x7f {
			return dst, false
		}
		ascii = ascii && c < utf8.RuneSelf
		code = append(code, c)
	}
	if !ascii {
		text := string(code[len(dst):])
		if !utf8.ValidString(text) || strings.ContainsFunc(text, unicode.IsControl) {
			return dst, false
		}
		code = append(code[:len(dst)], norm.NFC.String(text)...)
	}
	if len(code)-len(dst) > MaxCodeBytes {
		return dst, false
	}
	return code, true
}

// Path is the path that FromPath reads as the code. An imported code may have slashes of its own.
func Path(code string) string { return "/" + strings.ReplaceAll(url.PathEscape(code), "%2F", "/") }

// CutPath is FromPath for the first segment of a path that has more. The rest keeps its slash and its escapes.
func CutPath(dst, rawPath []byte) (code, rest []byte, ok bool) {
	end := 1 + bytes.IndexByte(rawPath[min(1, len(rawPath)):], '/')
	code, ok = FromPath(dst, rawPath[:end])
	return code, rawPath[end:], ok
}

func unhex(c byte) int {
	switch {
	case '0' <= c && c <= '9':
		return int(c - '0')
	case 'a' <= c && c <= 'f':
		return int(c-'a') + 10
	case 'A' <= c && c <= 'F':
		return int(c-'A') + 10
	}
	return -1
}

// TrimTrailing drops the punctuation and space that prose leaves at the end of
// a link. It keeps "_", "-" and "+". The result may be empty.
func TrimTrailing(code []byte) []byte {
	for len(code) > 0 {
		r, size := utf8.DecodeLastRune(code)
		if !addedByProse(r) {
			break
		}
		code = code[:len(code)-size]
	}
	return code
}

func addedByProse(r rune) bool {
	if r < utf8.RuneSelf {
		return strings.IndexByte(" /\\.,;:!?()[]{}<>\"'`*|~", byte(r)) >= 0
	}
	// Cf holds the invisible marks that chat apps put around a link.
	return unicode.In(r, unicode.P, unicode.Z, unicode.Cf)
}
