package codes

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

var escapedNonASCII = regexp.MustCompile(`(?:%[89A-Fa-f][0-9A-Fa-f])+`)

// Readable writes a short URL as people do: its host and its code in their own scripts. Browsers take it as the same.
func Readable(shortURL string) string {
	if parsed, err := url.Parse(shortURL); err == nil {
		if host, err := idna.Display.ToUnicode(parsed.Hostname()); err == nil {
			shortURL = strings.Replace(shortURL, "//"+parsed.Hostname(), "//"+host, 1)
		}
	}
	return escapedNonASCII.ReplaceAllStringFunc(shortURL, func(escaped string) string {
		text, _ := url.PathUnescape(escaped)
		if !utf8.ValidString(text) || strings.ContainsFunc(text, isUnseen) {
			return escaped
		}
		return text
	})
}

// isUnseen leaves out the joiner within an emoji.
func isUnseen(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.C, r) && r != '\u200d' }
