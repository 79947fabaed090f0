package linkfile

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// SplitShortLink returns the host and the decoded code of a short link, whose scheme may be missing.
// Anything else is a bare code, with no host.
func SplitShortLink(link string) (host, code string) {
	_, rest, hasScheme := strings.Cut(link, "://")
	if !hasScheme {
		rest = link
	}
	host, code, hasPath := strings.Cut(rest, "/")
	if !hasScheme && (!hasPath || !hostName.MatchString(host)) {
		if !strings.HasPrefix(link, "/") {
			return "", strings.Trim(link, "/")
		}
		return "", codeInPath(link)
	}
	if end := strings.IndexAny(code, "?#"); end >= 0 {
		code = code[:end]
	}
	return strings.ToLower(host), codeInPath(code)
}

func codeInPath(path string) string {
	path = strings.Trim(path, "/")
	if decoded, err := url.PathUnescape(path); err == nil && !strings.Contains(decoded, "\x00") {
		return strings.ToValidUTF8(decoded, "\ufffd")
	}
	return path
}

// WithCustomLinks adds a row for each further short link to the same destination.
// The clicks go to the first of those, as it is the one that people were given.
func WithCustomLinks(row Row, links []string) []Row {
	rows := []Row{row}
	for _, link := range links {
		custom := row
		host, code := SplitShortLink(link)
		custom.Host, custom.Code, custom.Tags = cmp.Or(host, row.Host), code, slices.Clone(row.Tags)
		if code == "" || slices.ContainsFunc(rows, func(r Row) bool {
			return r.Host == custom.Host && r.Code == code
		}) {
			continue
		}
		if rows[0].Clicks, rows[0].UnreadTotal = nil, ""; len(rows) > 1 {
			custom.Clicks, custom.UnreadTotal = nil, ""
		}
		if row.Code != "" || len(rows) > 1 { // Only one link can have it.
			custom.ExternalID = ""
		}
		rows = append(rows, custom)
	}
	if row.Code == "" && len(rows) > 1 {
		return rows[1:]
	}
	return rows
}
