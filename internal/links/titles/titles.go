// Package titles owns reading the title of a tenant's destination.
package titles

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"

	"waypost/internal/edge/destination"
	"waypost/internal/platform/outbound"
)

const (
	maxHops      = 5
	maxPageBytes = 512 << 10
)

// Fetch returns the title of the page that a destination leads to, or nothing if there is none to be had.
func Fetch(
	ctx context.Context, client *outbound.Client, location string, maxChars int, mayFetch func(destination.URL) bool,
) string {
	for range maxHops {
		hop, err := destination.Parse(location)
		if err != nil || !client.Fetches() || !mayFetch(hop) {
			return ""
		}
		var title string
		if title, location = get(ctx, client, hop.Location); location == "" {
			return oneLine(title, maxChars)
		}
	}
	return ""
}

// get returns a page's title, or else where it redirects to.
func get(ctx context.Context, client *outbound.Client, location string) (title, next string) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, location, nil)
	if err != nil {
		return "", ""
	}
	request.Header.Set("Accept", "text/html")
	response, err := client.Do(request)
	if err != nil {
		return "", ""
	}
	defer response.Body.Close()
	if to, err := response.Location(); err == nil && response.StatusCode/100 == 3 {
		return "", to.String()
	}
	contentType := response.Header.Get("Content-Type")
	if response.StatusCode != http.StatusOK ||
		(contentType != "" && !strings.Contains(strings.ToLower(contentType), "html")) {
		return "", ""
	}
	page, _ := io.ReadAll(io.LimitReader(response.Body, maxPageBytes)) // The start of a page that was cut off will do.
	return Of(page, contentType), ""
}

// Of finds a page's title, or else its Open Graph one, in whichever charset the page is.
func Of(page []byte, contentType string) string {
	var shared string
	for tokens := html.NewTokenizer(strings.NewReader(decode(page, contentType))); ; {
		if kind := tokens.Next(); kind == html.ErrorToken {
			return shared
		} else if kind != html.StartTagToken && kind != html.SelfClosingTagToken {
			continue
		}
		switch tag := tokens.Token(); tag.DataAtom {
		case atom.Title:
			if tokens.Next() == html.TextToken {
				if title := strings.TrimSpace(tokens.Token().Data); title != "" {
					return title
				}
			}
		case atom.Meta:
			if attribute(tag, "property") == "og:title" {
				shared = cmp.Or(shared, attribute(tag, "content"))
			}
		case atom.Svg: // Its title is a picture's.
			return shared
		default:
		}
	}
}

var declaredCharset = regexp.MustCompile(`(?i)<meta[^>]+charset\s*=\s*["']?([\w-]+)`)

// decode looks further than the first kilobyte, which is all that the library's guess rests on.
func decode(page []byte, contentType string) string {
	encoding, name, certain := charset.DetermineEncoding(page, contentType)
	if !certain && name == "windows-1252" {
		if utf8.Valid(bytes.TrimRightFunc(page, func(r rune) bool { return r == utf8.RuneError })) {
			return string(page)
		}
		if found := declaredCharset.FindSubmatch(page); found != nil {
			if declared, _ := charset.Lookup(string(found[1])); declared != nil {
				encoding = declared
			}
		}
	}
	text, _ := encoding.NewDecoder().Bytes(page) // What cannot be decoded is replaced.
	return string(text)
}

func attribute(tag html.Token, name string) string {
	for _, a := range tag.Attr {
		if a.Key == name {
			return a.Val
		}
	}
	return ""
}

func oneLine(title string, maxChars int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(title, ""), func(r rune) bool {
		return unicode.IsSpace(r) || unicode.IsControl(r)
	})
	runes := []rune(strings.Join(words, " "))
	return string(runes[:min(len(runes), maxChars)])
}
