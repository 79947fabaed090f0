package answer

import (
	"net/url"
	"strings"

	"waypost/internal/edge/projection"
)

// maxFallbackBytes is the length of the longest destination that a link may have.
const maxFallbackBytes = 8192

// Fallback returns where a domain's fallback sends an unknown path and its query, given as they were requested.
// It fails for a path that could lead anywhere but to the placeholder's place.
func Fallback(template, path string, query []byte) (location string, ok bool) {
	if location, ok = fillIn(template, path); !ok {
		return "", false
	}
	return WithQuery(location, query), true
}

func fillIn(template, path string) (location string, ok bool) {
	before, _, hasPlaceholder := strings.Cut(template, projection.CodePlaceholder)
	if !hasPlaceholder {
		return template, template != ""
	}
	if _, afterScheme, _ := strings.Cut(before, "://"); !strings.ContainsAny(afterScheme, "/?#") {
		return "", false
	}
	segments := strings.Split(strings.TrimPrefix(path, "/"), "/")
	for i, segment := range segments {
		if decoded, err := url.PathUnescape(segment); err == nil {
			segment = decoded
		}
		// A browser resolves dot segments however they are escaped, and a server may read // as a host.
		if segment == "." || segment == ".." || (segment == "" && i < len(segments)-1) {
			return "", false
		}
		segments[i] = strings.ReplaceAll(url.QueryEscape(segment), "+", "%20")
	}
	inPath, inQuery := strings.Join(segments, "/"), strings.Join(segments, "%2F")
	if len(inQuery)*strings.Count(template, projection.CodePlaceholder) > maxFallbackBytes {
		return "", false
	}
	pathEnd := strings.IndexAny(template+"?", "?#")
	return strings.ReplaceAll(template[:pathEnd], projection.CodePlaceholder, inPath) +
		strings.ReplaceAll(template[pathEnd:], projection.CodePlaceholder, inQuery), true
}
