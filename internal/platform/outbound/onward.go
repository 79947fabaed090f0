package outbound

import (
	"io"
	"net/http"
	"regexp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const maxPageBytes = 64 << 10

// onwardFrom returns where a response sends a browser, if anywhere, and whether it does so by a refresh.
func onwardFrom(response *http.Response) (reference string, refresh bool) {
	switch response.StatusCode {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect,
		http.StatusPermanentRedirect:
		if location := response.Header.Get("Location"); location != "" {
			return location, false
		}
	}
	if target := refreshTarget(response.Header.Get("Refresh")); target != "" {
		return target, true
	}
	if kind := strings.ToLower(response.Header.Get("Content-Type")); kind != "" && !strings.Contains(kind, "html") {
		return "", false
	}
	return metaRefresh(io.LimitReader(response.Body, maxPageBytes)), true
}

// metaRefresh passes over one in a comment, a script or noscript, as a browser does.
func metaRefresh(page io.Reader) string {
	tokens := html.NewTokenizer(page)
	for kind := tokens.Next(); kind != html.ErrorToken; kind = tokens.Next() {
		if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		if tag := tokens.Token(); tag.DataAtom == atom.Meta &&
			strings.EqualFold(attribute(tag, "http-equiv"), "refresh") {
			if target := refreshTarget(attribute(tag, "content")); target != "" {
				return target
			}
		}
	}
	return ""
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

// The HTML standard's "shared declarative refresh steps".
var refreshSyntax = regexp.MustCompile(`(?is)^\s*[\d.]+(?:\s*[;,]|\s)\s*(?:url\s*=\s*)?(?:"([^"]*)|'([^']*)|(.*))`)

func refreshTarget(value string) string {
	parts := refreshSyntax.FindStringSubmatch(value)
	if parts == nil {
		return ""
	}
	return strings.TrimSpace(parts[1] + parts[2] + parts[3])
}
