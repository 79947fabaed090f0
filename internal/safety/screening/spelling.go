package screening

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"

	"waypost/internal/edge/destination"
)

// canonicalURL spells a URL one way: no port, trailing dot, fragment, dot segment or needless escape.
func canonicalURL(u destination.URL) destination.URL {
	p := placeOf(u)
	scheme, rest, _ := strings.Cut(u.Location, "://")
	rest, _, _ = strings.Cut(rest, "#")
	rest, query, hasQuery := strings.Cut(rest, "?")
	path := p.path
	if path != "/" && !strings.HasSuffix(rest, "/") {
		path = strings.TrimSuffix(path, "/")
	}
	location := scheme + "://" + p.host + (&url.URL{Path: path}).EscapedPath()
	if hasQuery {
		location += "?" + query
	}
	return destination.URL{Location: location, Host: p.host}
}

var (
	schemes = regexp.MustCompile(`(?i)\bhttp(s?)://`)
	hosts   = regexp.MustCompile(`(?i)(^|://|\s)[a-z0-9_-]+(\.[a-z0-9_-]+)+`)
)

// Defang writes the addresses in a text so that no program makes links of them.
func Defang(text string) string {
	text = hosts.ReplaceAllStringFunc(text, func(host string) string { return strings.ReplaceAll(host, ".", "[.]") })
	return schemes.ReplaceAllString(text, "hxxp$1://")
}

// printable makes an outside service's words fit to store.
func printable(text string) string {
	return strings.ToValidUTF8(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text[:min(len(text), 300)]), "")
}
