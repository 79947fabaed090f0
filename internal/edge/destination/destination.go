// Package destination owns what a link may point at, and the exact bytes that
// the redirect sends for it.
package destination

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// MaxBytes bounds a destination, both as given and once encoded.
const MaxBytes = 8192

// URL is an accepted destination.
type URL struct {
	// Location is what the redirect sends. It is printable ASCII.
	Location string
	// Host is the host that a browser reads from Location: lower-case ASCII,
	// without port or trailing dot, and in brackets if it is an IPv6 address.
	Host string
}

// problem is a sentence for the customer.
type problem string

func (p problem) Error() string { return string(p) }

const (
	errEmpty   problem = "Enter the address that the link should lead to."
	errTooLong problem = "The destination is too long: the limit is 8,192 bytes, " +
		"after spaces and accented letters are encoded."
	errEncoding    problem = "The destination is not valid UTF-8 text."
	errControl     problem = "The destination contains a line break or another control character."
	errScheme      problem = "The destination must be an http or https address."
	errNotURL      problem = "The destination must be a web address, such as https://example.com/page."
	errCredentials problem = "The destination must not have a user name or password before its host."
	errHost        problem = "The destination's host name is not valid."
	errTwoSchemes  problem = "The destination begins with http:// or https:// twice. Remove one."
	errPort        problem = "The destination's port must be a number from 1 to 65535."
)

var (
	schemePrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*:`)
	// example.com:8443 has the shape of a scheme, but so has tel:8443.
	hostAndPort = regexp.MustCompile(`^(?i:localhost|[^:]*\.[^:]*):\d+(?:[/\\?#]|$)`)
)

// Parse checks a destination as a customer typed or pasted it. Parsing the
// resulting Location gives the same URL again.
func Parse(raw string) (URL, error) {
	raw = strings.TrimFunc(raw, isPadding)
	switch {
	case raw == "":
		return URL{}, errEmpty
	case len(raw) > MaxBytes:
		return URL{}, errTooLong
	case !utf8.ValidString(raw):
		return URL{}, errEncoding
	case strings.ContainsFunc(raw, unicode.IsControl):
		return URL{}, errControl
	}

	scheme, rest, bare := "https", strings.TrimPrefix(raw, "//"), true
	if prefix := schemePrefix.FindString(raw); prefix != "" && !hostAndPort.MatchString(raw) {
		scheme = strings.ToLower(strings.TrimSuffix(prefix, ":"))
		if scheme != "http" && scheme != "https" {
			return URL{}, errScheme
		}
		// Browsers accept any number of slashes here, leaning either way.
		rest, bare = strings.TrimLeft(raw[len(prefix):], `/\`), false
	}
	end := strings.IndexAny(rest, `/\?#`)
	if end < 0 {
		end = len(rest)
	}
	authority, host, err := parseAuthority(scheme, rest[:end], bare)
	if err != nil {
		return URL{}, err
	}
	if host == "http" || host == "https" {
		return URL{}, errTwoSchemes
	}
	location := scheme + "://" + authority + encode(rest[end:])
	if len(location) > MaxBytes {
		return URL{}, errTooLong
	}
	return URL{Location: location, Host: host}, nil
}

// encode changes as little as it can, since signed URLs break on any rewrite.
func encode(tail string) string {
	out := make([]byte, 0, len(tail))
	inPath := true
	for _, c := range []byte(tail) {
		inPath = inPath && c != '?' && c != '#'
		switch {
		case c == '\\' && inPath:
			out = append(out, '/')
		case c == ' ' || c >= utf8.RuneSelf:
			out = fmt.Appendf(out, "%%%02X", c)
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// isPadding includes the invisible marks that come along with pasted text.
func isPadding(r rune) bool {
	return unicode.IsSpace(r) || strings.ContainsRune("\ufeff\u200b\u200e\u200f\u202a\u202c", r)
}
