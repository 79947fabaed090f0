package screening

import (
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"waypost/internal/destination"
)

// blocklist is one reading of the file. A host entry covers its subdomains. A
// URL entry covers its path and what lies beneath, with or without "www.",
// whenever the destination has all of the entry's query parameters.
type blocklist struct {
	hosts map[string]bool
	pages map[page][]pageEntry
}

type page struct{ host, path string }

type pageEntry struct {
	location string
	params   []string
}

func newBlocklist() *blocklist {
	return &blocklist{hosts: map[string]bool{}, pages: map[page][]pageEntry{}}
}

func (b *blocklist) add(entry destination.URL) {
	host, path, params := canonical(entry)
	if path == "/" && len(params) == 0 {
		b.hosts[host] = true
		return
	}
	key := page{strings.TrimPrefix(host, "www."), path}
	b.pages[key] = append(b.pages[key], pageEntry{entry.Location, params})
}

func (b *blocklist) hasBeneath(start destination.URL) bool {
	host, prefix, _ := canonical(start)
	for listed := range b.pages {
		if listed.host == strings.TrimPrefix(host, "www.") && strings.HasPrefix(listed.path, prefix) {
			return true
		}
	}
	return false
}

func (b *blocklist) lookup(target destination.URL) (match string, found bool) {
	host, dir, params := canonical(target)
	for parent, more := host, true; more; _, parent, more = strings.Cut(parent, ".") {
		if b.hosts[parent] {
			return parent, true
		}
	}
	missing := func(param string) bool { return !slices.Contains(params, param) }
	for host = strings.TrimPrefix(host, "www."); ; dir = dir[:max(strings.LastIndexByte(dir, '/'), 1)] {
		for _, entry := range b.pages[page{host, dir}] {
			if !slices.ContainsFunc(entry.params, missing) {
				return entry.location, true
			}
		}
		if dir == "/" {
			return "", false
		}
	}
}

// canonical reduces a URL to what decides the page it reaches. Scheme, port
// and fragment do not count.
func canonical(u destination.URL) (host, cleanPath string, params []string) {
	host = u.Host
	if addr, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil && addr.Is4In6() {
		host = addr.Unmap().String()
	}
	_, rest, _ := strings.Cut(u.Location, "://")
	rest, _, _ = strings.Cut(rest, "#")
	rest, query, _ := strings.Cut(rest, "?")
	_, rawPath, _ := strings.Cut(rest, "/")
	for param := range strings.SplitSeq(query, "&") {
		if param != "" {
			params = append(params, unescape(strings.ReplaceAll(param, "+", " ")))
		}
	}
	// The browser resolves dot segments first; the server then decodes.
	return host, path.Clean(unescape(resolveDots(rawPath))), params
}

func resolveDots(rawPath string) string {
	var kept []string
	for segment := range strings.SplitSeq(rawPath, "/") {
		switch unescape(segment) {
		case ".":
		case "..":
			kept = kept[:max(len(kept)-1, 0)]
		default:
			kept = append(kept, segment)
		}
	}
	return "/" + strings.Join(kept, "/")
}

var escapes = regexp.MustCompile(`(?:%[0-9A-Fa-f]{2})+`)

// unescape leaves a lone percent sign alone, where net/url would give up.
func unescape(text string) string {
	if !strings.Contains(text, "%") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		decoded, _ := url.PathUnescape(run) // The pattern admits only valid escapes.
		return decoded
	})
}
