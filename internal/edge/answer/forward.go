package answer

import (
	"encoding/hex"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"waypost/internal/edge/destination"
	"waypost/internal/edge/routing"
)

const (
	// maxForwardedBytes bounds what a visitor adds to a destination, path and query together.
	maxForwardedBytes = 4 << 10
	// maxDecodings is more than any chain of servers would apply.
	maxDecodings = 4
)

// refuseToForward looks only at the visit, so a refusal tells nothing of the destination.
func refuseToForward(options *routing.Options, visit *Visit) (refusal Answer, refused bool) {
	if len(visit.Path) > 0 && (!options.ForwardPath || !staysBelow(string(visit.Path))) {
		return NoSuchLink, true
	}
	size := len(escapeUnsafe(string(visit.Path)))
	if options.ForwardQuery {
		size += len(escapeUnsafe(string(visit.Query)))
	}
	return Answer{State: Oversized, Status: http.StatusRequestURITooLong}, size > maxForwardedBytes
}

// Forward adds to a stored destination what the routing passes on, of a visit that Resolve has accepted.
// An app link gets nothing, since an app may act on any parameter.
func Forward(options *routing.Options, stored string, visit *Visit) string {
	if !destination.IsWeb(stored) {
		return stored
	}
	fragmentAt := strings.IndexByte(stored+"#", '#')
	queryAt := strings.IndexByte(stored[:fragmentAt]+"?", '?')
	base, query, fragment := stored[:queryAt], stored[queryAt:fragmentAt], stored[fragmentAt:]
	if options.ForwardPath && len(visit.Path) > 0 {
		base = strings.TrimSuffix(base, "/") + escapeUnsafe(string(visit.Path))
	}
	if options.ForwardQuery {
		query = mergeQuery(query, string(visit.Query))
	}
	return base + query + fragment
}

// WithQuery adds a visitor's query to a stored address.
func WithQuery(address string, query []byte) string {
	return Forward(&routing.Options{ForwardQuery: true}, address, &Visit{Query: query})
}

// mergeQuery takes and returns the stored query with its "?", if it has one.
func mergeQuery(stored, sent string) string {
	taken := map[string]bool{}
	for pair := range strings.FieldsFuncSeq(strings.TrimPrefix(stored, "?"), separatesPairs) {
		taken[keyOf(pair)] = true
	}
	var added []string
	for pair := range strings.SplitSeq(sent, "&") {
		if pair != "" && pair != routing.ScanMarker && !clashes(pair, taken) {
			added = append(added, escapeUnsafe(pair))
		}
	}
	switch {
	case len(added) == 0:
		return stored
	case stored == "":
		stored = "?"
	case stored != "?" && !strings.HasSuffix(stored, "&"):
		stored += "&"
	}
	return stored + strings.Join(added, "&")
}

// Some servers also part a query at a semicolon.
func separatesPairs(r rune) bool { return r == '&' || r == ';' }

func clashes(pair string, taken map[string]bool) bool {
	for part := range strings.FieldsFuncSeq(pair, separatesPairs) {
		if taken[keyOf(part)] {
			return true
		}
	}
	return false
}

func keyOf(pair string) string {
	key, _, _ := strings.Cut(pair, "=")
	return decodeQuery(key)
}

// staysBelow reports whether a path leads only downward, however often a server decodes it.
func staysBelow(path string) bool {
	if !strings.HasPrefix(path, "/") {
		return false
	}
	for range maxDecodings {
		decoded := norm.NFKC.String(decode(path)) // Some servers take a full-width dot for a dot.
		if decoded == path {
			return isPlainPath(path)
		}
		path = decoded
	}
	return false
}

func isPlainPath(path string) bool {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) || strings.Contains(path, `\`) ||
		strings.Contains(path, "//") {
		return false
	}
	for segment := range strings.SplitSeq(path, "/") {
		name := segment[:strings.IndexAny(segment+";", ";?#")] // as in Tomcat's "..;"
		if name = strings.TrimSpace(name); name == "." || name == ".." {
			return false
		}
	}
	return true
}

func decodeQuery(text string) string { return decode(strings.ReplaceAll(text, "+", " ")) }

// decode leaves a stray "%" as it is, as browsers do and net/url does not.
func decode(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); i++ {
		if text[i] == '%' && i+2 < len(text) {
			if longer, err := hex.AppendDecode(out, []byte(text[i+1:i+3])); err == nil {
				out, i = longer, i+2
				continue
			}
		}
		out = append(out, text[i])
	}
	return string(out)
}

// escapeUnsafe encodes only the bytes that a browser never sends bare.
func escapeUnsafe(text string) string {
	const digits = "0123456789ABCDEF"
	out := make([]byte, 0, len(text))
	for _, c := range []byte(text) {
		if c <= ' ' || c > '~' || c == '#' {
			out = append(out, '%', digits[c>>4], digits[c&0xf])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
