package linkfile

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"
	"golang.org/x/text/unicode/norm"
)

// trim also drops the invisible characters that come with pasted or padded text.
func trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || r == '\ufeff' || r == '\u200b' || r == 0
	})
}

// plain undoes full-width characters, odd spaces and a closing full stop in a number, a date or a flag.
func plain(value string) string { return strings.TrimSuffix(norm.NFKC.String(value), ".") }

// clip makes text fit to store and show.
func clip(text string, maxBytes int) string {
	text = strings.ReplaceAll(text, "\x00", "")
	if len(text) > maxBytes {
		return strings.ToValidUTF8(text[:maxBytes], "") + "…"
	}
	return text
}

var (
	hostName = regexp.MustCompile(`^(?:[\pL\pN-]+\.)+(?:\pL{2,}|xn--[a-z0-9-]+)(?::\d+)?$`)
	linkLike = regexp.MustCompile(`(?i)^(?:https?://[^\s/]+(?:/|$)|www\.\S+$|(?:[\pL\pN-]+\.)+\pL{2,}/\S*$)`)
)

func isLink(value string) bool { return linkLike.MatchString(value) }

// isLabel is true of a text such as "menu.pdf", which has no scheme and names no host that could exist.
func isLabel(value string) bool {
	if strings.Contains(value, ":") || strings.HasPrefix(value, "//") {
		return false
	}
	host := strings.ToLower(value[:strings.IndexAny(value+"/", "/?#")])
	ascii, _ := idna.ToASCII(host[strings.LastIndex(host, ".")+1:])
	_, exists := publicsuffix.PublicSuffix("a." + ascii)
	return !isIP(host) && host != "localhost" && (!strings.Contains(host, ".") || !exists && ascii != "example")
}

func hostOf(domain string) string {
	if _, rest, ok := strings.Cut(domain, "://"); ok {
		domain = rest
	}
	host, _, _ := strings.Cut(domain, "/")
	return strings.ToLower(host)
}

// isNull is true of what databases and programs write in a cell of text that has no value.
func isNull(value string) bool {
	switch value {
	case "NULL", "null", "(null)", "(NULL)", "<null>", "[NULL]", `\N`, "#N/A", "NaN", "undefined":
		return true
	}
	return false
}

// isNothing is true of the ways that people and programs write an empty date, number or flag.
func isNothing(value string) bool {
	switch strings.ToLower(value) {
	case "", "-", "--", "–", "—", "null", "nil", "none", "n/a", "#n/a", "na", "nan", `\n`, "never", "unlimited",
		"0000-00-00", "0000-00-00 00:00:00":
		return true
	}
	return isNull(value)
}

var (
	// A count is whole, so a separator before three digits can only be for thousands.
	groupedCount = regexp.MustCompile(`^\+?(\d{1,3}(?:[,.'’ ]\d{2,3})*[,.'’ ]\d{3}|\d+)(?:[.,]0+)?$`)
	exponent     = regexp.MustCompile(`^\d+(?:[.,]\d+)?[eE][+-]?\d+$`)
)

func parseCount(value string) (int64, bool) {
	if n, err := strconv.ParseInt(value, 10, 64); err == nil {
		return n, n >= 0
	}
	value = plain(value)
	if parts := groupedCount.FindStringSubmatch(value); parts != nil {
		n, err := strconv.ParseInt(strings.Join(strings.FieldsFunc(parts[1], func(r rune) bool {
			return r < '0' || r > '9'
		}), ""), 10, 64)
		return n, err == nil
	}
	if exponent.MatchString(value) {
		n, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
		return int64(n), err == nil && n == math.Trunc(n) && n < 1<<53
	}
	return 0, false
}

func parseFlag(value string) (flag, ok bool) {
	switch strings.ToLower(plain(value)) {
	case "true", "t", "yes", "y", "1", "on", "x", "wahr", "ja", "vrai", "oui", "verdadero", "sí":
		return true, true
	case "false", "f", "no", "n", "0", "off", "falsch", "nein", "faux", "non", "falso":
		return false, true
	}
	return false, false
}

func (r *Row) setState(value string) bool {
	switch strings.ToLower(plain(value)) {
	case "active", "enabled", "live", "published", "scheduled", "actif", "activé", "aktiv", "activo", "ativo", "attivo":
	case "deactivated", "inactive", "disabled", "paused", "blocked", "banned", "suspended", "deleted", "expired":
		r.Deactivated = true
	case "archived", "hidden":
		r.Archived = true
	default:
		active, ok := parseFlag(value)
		stopped := ok && !active || stopWord.MatchString(keyOf(value))
		r.Deactivated = r.Deactivated || stopped
		return ok || stopped
	}
	return true
}

// splitList reads a JSON array, of strings or of things with a name, or else splits at the first of
// the separators that occurs.
func splitList(value, separators string) (items []string) {
	if isJSONArray(value) {
		for _, item := range gjson.Parse(value).Array() {
			if item.IsObject() {
				item = item.Get("name")
			}
			items = append(items, item.String())
		}
		return slices.DeleteFunc(items, func(item string) bool { return item == "" })
	}
	separator := separators[:1]
	if at := strings.IndexFunc(separators, func(r rune) bool { return strings.ContainsRune(value, r) }); at >= 0 {
		separator = separators[at : at+1]
	}
	for item := range strings.SplitSeq(value, separator) {
		if item = trim(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func isJSONArray(value string) bool { return strings.HasPrefix(value, "[") && gjson.Valid(value) }
