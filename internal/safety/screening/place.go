package screening

import (
	"net/netip"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"waypost/internal/edge/destination"
)

// maxKeyBytes keeps a key within what an index can hold. A key only finds candidates; covers decides.
const maxKeyBytes = 600

// place is what decides the page that a URL reaches, however it is spelled. Scheme, port and fragment do not count.
type place struct {
	host string
	// path ends in a slash.
	path   string
	params []string
}

func placeOf(u destination.URL) place {
	p := place{host: u.Host}
	if addr, err := netip.ParseAddr(strings.Trim(p.host, "[]")); err == nil && addr.Is4In6() {
		p.host = addr.Unmap().String()
	}
	_, rest, _ := strings.Cut(u.Location, "://")
	rest, _, _ = strings.Cut(rest, "#")
	rest, query, _ := strings.Cut(rest, "?")
	_, rawPath, _ := strings.Cut(rest, "/")
	for param := range strings.SplitSeq(query, "&") {
		if param != "" {
			p.params = append(p.params, unescape(strings.ReplaceAll(param, "+", " ")))
		}
	}
	// The browser resolves dot segments first; the server then decodes.
	p.path = strings.TrimSuffix(path.Clean(unescape(resolveDots(rawPath))), "/") + "/"
	return p
}

func (p place) site() string { return strings.TrimPrefix(p.host, "www.") }

// hostKey spells the site backwards, as "com.example.", so that it begins the key of each subdomain.
func (p place) hostKey() string {
	labels := strings.Split(p.site(), ".")
	slices.Reverse(labels)
	return strings.Join(labels, ".") + "."
}

// key begins the key of everything beneath the place.
func (p place) key() string {
	key := p.hostKey() + p.path
	if len(key) > maxKeyBytes {
		key = key[:strings.LastIndexByte(key[:maxKeyBytes], '/')+1]
	}
	return key
}

// coveringKeys are the keys of all the patterns that could cover the place.
func (p place) coveringKeys() (keys []string) {
	key := p.key()
	hostEnd := strings.IndexByte(key, '/')
	for i := range len(key) {
		if key[i] == '/' || (key[i] == '.' && i < hostEnd) {
			keys = append(keys, key[:i+1])
		}
	}
	return keys
}

// pattern is a list's entry. A host covers its subdomains. A URL covers its path and what lies
// beneath, with or without "www.", whenever the destination has all of its query parameters.
type pattern struct {
	place
	wholeHost bool
	// text is the host or the URL.
	text string
}

func pagePattern(entry destination.URL) pattern {
	return pattern{place: placeOf(entry), text: entry.Location}
}

// operatorPattern reads a URL with no path as its host. A feed's entry is never widened so.
func operatorPattern(entry destination.URL) pattern {
	p := pagePattern(entry)
	if p.wholeHost = p.path == "/" && len(p.params) == 0; p.wholeHost {
		p.text = p.host
	}
	return p
}

// storedPattern undoes pattern.text.
func storedPattern(text string) pattern {
	if !strings.Contains(text, "://") {
		return pattern{place: place{host: text, path: "/"}, wholeHost: true, text: text}
	}
	parsed, _ := destination.Parse(text) // It was parsed before it was stored.
	return pagePattern(parsed)
}

func (p pattern) key() string {
	if p.wholeHost {
		return p.hostKey()
	}
	return p.place.key()
}

func (p pattern) covers(target place) bool {
	if p.wholeHost {
		return target.host == p.host || strings.HasSuffix(target.host, "."+p.host)
	}
	missing := func(param string) bool { return !slices.Contains(target.params, param) }
	return target.site() == p.site() && strings.HasPrefix(target.path, p.path) &&
		!slices.ContainsFunc(p.params, missing)
}

// asBytes is for Postgres, whose text could not hold every decoded path.
func asBytes(texts []string) [][]byte {
	converted := make([][]byte, len(texts))
	for i, text := range texts {
		converted[i] = []byte(text)
	}
	return converted
}

// beyond returns the first key that does not begin with the prefix.
func beyond(prefix string) []byte {
	end := []byte(prefix)
	for len(end) > 0 && end[len(end)-1] == 0xff {
		end = end[:len(end)-1]
	}
	end[len(end)-1]++
	return end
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
