// Package pictures owns fetching sites' icons and social cards' pictures, so that no member's browser ever contacts a
// destination.
package pictures

import (
	"bytes"
	"context"
	"encoding/base64"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"waypost/internal/core/access"
	"waypost/internal/edge/destination"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	maxHops         = 4
	maxPictureBytes = 1 << 20
	maxPageBytes    = 512 << 10
)

var previews = ratelimit.Rule{Name: "previews of pictures", Count: 60, Burst: 60, Period: time.Minute}

// Service fetches and keeps the pictures.
type Service struct {
	Store    *store.Store
	Outbound *outbound.Client
	Limits   *ratelimit.Limiter
	Now      func() time.Time
}

// Preview returns the picture at an address as a data: URL, or nothing if there is none to be had.
func (s *Service) Preview(ctx context.Context, address string) (string, error) {
	caller, err := access.Require(ctx, access.LinksWrite)
	if err == nil {
		err = s.Limits.Take(ctx, previews, caller.TenantID.String())
	}
	if err != nil {
		return "", err
	}
	return s.picture(ctx, address, maxPictureBytes), nil
}

// picture goes by the bytes, never by what the server calls them. That leaves out SVG, which can hold scripts.
func (s *Service) picture(ctx context.Context, address string, maxBytes int) string {
	body, _ := s.get(ctx, address, maxBytes+1)
	kind := http.DetectContentType(body)
	if len(body) > maxBytes || !strings.HasPrefix(kind, "image/") {
		return ""
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(body)
}

// get returns the start of a body, and the address that it came from after any redirects. A failure gives nothing.
func (s *Service) get(ctx context.Context, address string, maxBytes int) (body []byte, from *url.URL) {
	for hop := 0; hop < maxHops && s.Outbound.Fetches(); hop++ {
		parsed, err := destination.Parse(address)
		if err != nil {
			break
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, parsed.Location, nil)
		if err != nil {
			break
		}
		response, err := s.Outbound.Do(request)
		if err != nil {
			break
		}
		body, err = io.ReadAll(io.LimitReader(response.Body, int64(maxBytes)))
		_ = response.Body.Close()
		if response.StatusCode == http.StatusOK && err == nil {
			return body, request.URL
		}
		next, err := response.Location()
		if err != nil {
			break
		}
		address = next.String()
	}
	return nil, nil
}

// iconsNamedBy returns the addresses in a page's <link rel="icon"> elements.
func iconsNamedBy(page []byte, at *url.URL) (addresses []string) {
	for tokens := html.NewTokenizer(bytes.NewReader(page)); tokens.Next() != html.ErrorToken; {
		tag, attributes := tokens.Token(), map[string]string{}
		for _, a := range tag.Attr {
			attributes[a.Key] = a.Val
		}
		if tag.DataAtom == atom.Link && slices.Contains(strings.Fields(strings.ToLower(attributes["rel"])), "icon") {
			if address, err := at.Parse(strings.TrimSpace(attributes["href"])); err == nil {
				addresses = append(addresses, address.String())
			}
		}
	}
	return addresses
}
