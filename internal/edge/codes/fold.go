package codes

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Unlike other casers, a folding one is safe for concurrent use.
var folder = cases.Fold()

// Fold returns the form in which codes that differ only in letter case, or in
// how their accents are composed, are equal.
func Fold(code string) string {
	return string(AppendFold(nil, []byte(code)))
}

// AppendFold appends the folded form of code to dst. It does not allocate for
// an ASCII code that fits.
func AppendFold(dst, code []byte) []byte {
	for _, c := range code {
		if c >= utf8.RuneSelf {
			return append(dst, foldUnicode(string(code))...)
		}
	}
	return appendLower(dst, code)
}

func foldUnicode(code string) string {
	// Decomposing first is Unicode's canonical caseless match.
	folded := []rune(folder.String(norm.NFD.String(code)))
	for i, r := range folded {
		// The folder swaps Cherokee's two cases instead of settling on one.
		if unicode.Is(unicode.Cherokee, r) {
			folded[i] = unicode.ToUpper(r)
		}
	}
	return norm.NFC.String(string(folded))
}

func appendLower(dst, text []byte) []byte {
	for _, c := range text {
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		dst = append(dst, c)
	}
	return dst
}
