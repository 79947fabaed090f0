// Package compat owns what the adapters for other shorteners' APIs share: admitting a key however it was
// sent, and reading options so that none is ignored. Nothing here logs a request, whose query may hold a key.
package compat

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"waypost/internal/app"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/platform/problem"
)

// MaxBodyBytes bounds every request.
const MaxBodyBytes = 1 << 20

// Admit returns a context that acts for the key's holder. how tells a caller without one where it goes.
func Admit(a *app.App, r *http.Request, key, how string) (context.Context, error) {
	asBearer := r.Clone(r.Context())
	if asBearer.Header.Del("Authorization"); key != "" {
		asBearer.Header.Set("Authorization", "Bearer "+key)
	}
	ctx, err := a.Gate.Admit(asBearer)
	if err == nil && key == "" {
		err = fault.New(fault.Unauthenticated, "Send an API key %s.", how)
	}
	if err == nil {
		_, err = access.InWorkspace(ctx)
	}
	return ctx, err
}

// Refusal returns what a caller is told of an error, and sets its headers. names gives an API's own names for the
// services' fields.
func Refusal(ctx context.Context, w http.ResponseWriter, err error, names map[string]string) *problem.Details {
	details := problem.Of(ctx, err)
	details.SetHeaders(w.Header())
	if own, differs := names[details.Field]; differs {
		details.Field = own
	}
	return details
}

// Begin sends the status and the headers.
func Begin(w http.ResponseWriter, status int, contentType string) {
	w.Header().Set("Content-Type", contentType)
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
}

// WriteJSON sends a whole answer.
func WriteJSON(w http.ResponseWriter, status int, contentType string, body any) {
	Begin(w, status, contentType)
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // The client has gone.
}

// Totals returns the clicks of links that the caller has been shown.
func Totals(ctx context.Context, a *app.App, page ...links.Link) (map[uuid.UUID]clicks.Counts, error) {
	ids := make([]uuid.UUID, len(page))
	for i, l := range page {
		ids[i] = l.ID
	}
	return a.Clicks.Totals(ctx, ids)
}

// SplitShortURL cuts a short URL, whose scheme may be missing, into its domain and its code. A bare code has no domain.
func SplitShortURL(shortURL string) (domain, code string) {
	for _, scheme := range []string{"https:/", "http:/"} { // Within a path, two slashes become one.
		if rest, found := strings.CutPrefix(shortURL, scheme); found {
			shortURL = strings.TrimPrefix(rest, "/")
		}
	}
	if domain, code, found := strings.Cut(shortURL, "/"); found {
		return domain, code
	}
	return "", shortURL
}

// Unescaped returns the code in a short URL's path.
func Unescaped(path string) string {
	if code, err := url.PathUnescape(path); err == nil {
		return code
	}
	return path
}

// Address reads what a person gives for a link: its code, or its whole short URL.
func Address(text string) (domain, code string) {
	if strings.Contains(text, "://") {
		return SplitShortURL(Unescaped(text))
	}
	return "", text
}
