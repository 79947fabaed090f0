package clicks

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
	"golang.org/x/text/language"

	"waypost/internal/edge/routing"
)

const (
	maxHostname = 253
	maxUTMChars = 200
)

// placeholders are what some clients send for no referrer.
var placeholders = []string{"null", "undefined", "-"}

// cleanText drops what Postgres refuses or a screen cannot show, such as half of a cut character.
func cleanText(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\t':
			return ' '
		case r == utf8.RuneError || unicode.IsControl(r):
			return -1
		}
		return r
	}, text))
}

// JoinUTM returns the five parameters with tabs between them, which no value has, or nothing if none is set.
func JoinUTM(u routing.UTM) string {
	var values []string
	for _, value := range u.Fields() {
		values = append(values, strings.TrimSpace(fmt.Sprintf("%.*s", maxUTMChars, cleanText(*value))))
	}
	if joined := strings.Join(values, "\t"); len(joined) >= len(values) {
		return joined
	}
	return ""
}

// SplitUTM undoes JoinUTM.
func SplitUTM(joined string) (u routing.UTM) {
	for i, value := range strings.SplitN(joined, "\t", len(routing.UTMNames)) {
		*u.Fields()[i] = value
	}
	return u
}

func cleanCountry(code [2]byte) string {
	for i, letter := range code {
		if code[i] = letter &^ ('a' - 'A'); code[i] < 'A' || code[i] > 'Z' {
			return ""
		}
	}
	return string(code[:])
}

// Apps send their package's name as the host, and it may hold an underscore.
var hostnames = idna.New(idna.MapForLookup(), idna.StrictDomainName(false), idna.CheckHyphens(false))

// referrerHost returns the referrer's host in lower-case ASCII, or nothing if it has none. The rest
// is not even parsed: it may have been cut, and it may be private.
func referrerHost(referrer string) string {
	referrer = strings.TrimSpace(referrer)
	authority := referrer
	if scheme, rest, found := strings.Cut(referrer, "://"); found && !strings.ContainsAny(scheme, "/?#") {
		authority = rest
	}
	if end := strings.IndexAny(authority, `/\?#`); end >= 0 {
		authority = authority[:end]
	}
	parsed, err := url.Parse("//" + authority)
	if err != nil || !utf8.ValidString(parsed.Hostname()) {
		return ""
	}
	host, err := hostnames.ToASCII(parsed.Hostname())
	host = strings.TrimRight(host, ".")
	if err != nil || len(host) > maxHostname || slices.Contains(placeholders, host) ||
		strings.ContainsFunc(host, notInHostname) {
		return ""
	}
	return host
}

func notInHostname(r rune) bool {
	return (r < 'a' || r > 'z') && (r < '0' || r > '9') && r != '.' && r != '-' && r != '_'
}

// firstLanguage returns the first choice of an Accept-Language header as a canonical tag.
func firstLanguage(header string) string {
	if end := strings.IndexAny(header, ",;"); end >= 0 {
		header = header[:end]
	}
	if header = strings.TrimSpace(header); header == "" {
		return ""
	}
	tag, err := language.Parse(header)
	if err != nil || tag.IsRoot() {
		return ""
	}
	return tag.String()
}
