package routing

import (
	"bytes"
	"net/url"
	"slices"
	"strings"

	"waypost/internal/edge/destination"
)

// UTM are the campaign parameters that every destination of a link gets. An empty one is not set.
type UTM struct {
	Source   string `json:"source,omitempty"`
	Medium   string `json:"medium,omitempty"`
	Campaign string `json:"campaign,omitempty"`
	Term     string `json:"term,omitempty"`
	Content  string `json:"content,omitempty"`
}

// UTMNames are the parameters without their `utm_`, in the order of Fields.
var UTMNames = [...]string{"source", "medium", "campaign", "term", "content"}

// Fields points to each parameter.
func (u *UTM) Fields() [len(UTMNames)]*string {
	return [...]*string{&u.Source, &u.Medium, &u.Campaign, &u.Term, &u.Content}
}

// On returns a destination with the parameters, which replace its own of the same names. Every other byte of it stays.
// A nil UTM adds nothing, and only a web address gets any.
func (u *UTM) On(location string) string {
	if u == nil || !destination.IsWeb(location) {
		return location
	}
	beforeFragment, _, _ := strings.Cut(location, "#")
	page, query, _ := strings.Cut(beforeFragment, "?")
	var pairs []string
	if query != "" {
		pairs = strings.Split(query, "&")
	}
	for i, value := range u.Fields() {
		if name := "utm_" + UTMNames[i]; *value != "" {
			pairs = slices.DeleteFunc(pairs, func(pair string) bool { return strings.HasPrefix(pair+"=", name+"=") })
			pairs = append(pairs, name+"="+strings.ReplaceAll(url.QueryEscape(*value), "+", "%20"))
		}
	}
	return page + "?" + strings.Join(pairs, "&") + location[len(beforeFragment):]
}

// Query returns the parameters as the click log has them.
func (u *UTM) Query() []byte { return UTMPart([]byte(u.On("https://"))) }

// UTMPart returns the stretch of a destination's query from its first UTM parameter to its last. It does not allocate.
func UTMPart(location []byte) []byte {
	beforeFragment, _, _ := bytes.Cut(location, []byte("#"))
	_, query, _ := bytes.Cut(beforeFragment, []byte("?"))
	start, end := -1, 0
	for at := 0; at < len(query); {
		pair, _, _ := bytes.Cut(query[at:], []byte("&"))
		if bytes.HasPrefix(pair, []byte("utm_")) {
			if end = at + len(pair); start < 0 {
				start = at
			}
		}
		at += len(pair) + 1
	}
	return query[max(start, 0):end]
}

// ParseUTM reads a query. Of two parameters with one name, the first counts.
func ParseUTM(query string) (u UTM) {
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name, isUTM := strings.CutPrefix(name, "utm_")
		if i := slices.Index(UTMNames[:], name); isUTM && i >= 0 && *u.Fields()[i] == "" {
			if decoded, err := url.QueryUnescape(value); err == nil {
				value = decoded
			}
			*u.Fields()[i] = value
		}
	}
	return u
}
