// Package shlink owns the part of Shlink's REST API that Waypost serves.
package shlink

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"waypost/internal/api/compat"
	"waypost/internal/app"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/links"
	"waypost/internal/platform/problem"
)

// Prefix begins every path.
const Prefix = "/rest"

type api struct{ *app.App }

// call is one admitted request.
type call struct {
	*compat.Options
	code string
}

// operation returns nil for 204, a string for plain text, or what to send as JSON.
type operation func(context.Context, call) (any, error)

// NewHandler serves everything beneath Prefix.
func NewHandler(services *app.App) http.Handler {
	a, mux := api{services}, http.NewServeMux()
	for _, version := range []string{"/v1", "/v2", "/v3"} {
		base := Prefix + version + "/short-urls"
		mux.Handle("POST "+base, a.serve(a.create))
		mux.Handle("GET "+base, a.serve(a.list))
		mux.Handle("GET "+base+"/shorten", a.serve(a.shorten))
		mux.Handle("GET "+base+"/{code...}", a.serve(a.read))
		mux.Handle("PATCH "+base+"/{code...}", a.serve(a.edit))
		mux.Handle("DELETE "+base+"/{code...}", a.serve(a.remove))
		mux.Handle("GET "+Prefix+version+"/tags", a.serve(a.tags))
		mux.Handle("GET "+Prefix+version+"/domains", a.serve(a.domains))
		mux.HandleFunc("GET "+Prefix+version+"/health", serveHealth)
	}
	mux.HandleFunc("GET "+Prefix+"/health", serveHealth)
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(r.Context(), w, problem.Unrouted(mux, w, r))
	})
	return forAnyOrigin(mux)
}

func (a api) serve(run operation) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get("X-Api-Key")
		if strings.HasSuffix(r.Pattern, "/shorten") {
			key = cmp.Or(key, r.URL.Query().Get("apiKey"))
		}
		ctx, err := compat.Admit(a.App, r, key, "in the X-Api-Key header")
		var answer any
		if err == nil {
			answer, err = run(ctx, call{Options: compat.FromJSON(w, r), code: r.PathValue("code")})
		}
		switch text, isText := answer.(string); {
		case err != nil:
			refuse(ctx, w, err)
		case answer == nil:
			w.WriteHeader(http.StatusNoContent)
		case isText:
			compat.Begin(w, http.StatusOK, "text/plain; charset=utf-8")
			_, _ = io.WriteString(w, text)
		default:
			compat.WriteJSON(w, http.StatusOK, "application/json", answer)
		}
	}
}

// domain reads that option. Shlink has a word for the default one.
func (c call) domain() string {
	if named := c.Text("domain"); named != "DEFAULT" {
		return named
	}
	return ""
}

// find is the last to read an option.
func (a api) find(ctx context.Context, c call, scope access.Scope) (links.Link, error) {
	domain := c.domain()
	if err := c.Done(); err != nil {
		return links.Link{}, err
	}
	for _, part := range []string{"visits", "redirect-rules"} {
		if strings.HasSuffix(c.code, "/"+part) {
			return links.Link{}, fault.New(fault.InvalidInput,
				"This call on a short URL's %s is not supported here.", part)
		}
	}
	return a.Links.Find(ctx, scope, domain, c.code)
}

var fieldNames = map[string]string{
	"url": "longUrl", "alias": "customSlug", "startsAt": "validSince", "expiresAt": "validUntil",
	"clickCap": "maxVisits", "search": "searchTerm", "to": "endDate",
}

func refuse(ctx context.Context, w http.ResponseWriter, err error) {
	details := compat.Refusal(ctx, w, err, fieldNames)
	kind, status := strings.ToLower(strings.ReplaceAll(string(details.Code), "_", "-")), details.Status
	switch {
	case details.Code == fault.AliasTaken:
		kind, status = "non-unique-slug", http.StatusBadRequest
	case details.Code == fault.Unauthenticated:
		kind = "invalid-api-key"
	case errors.Is(err, links.ErrUnknownCode):
		kind = "short-url-not-found"
	case status == http.StatusBadRequest:
		kind = "invalid-data"
	}
	body := map[string]any{
		"type": "https://shlink.io/api/error/" + kind, "title": http.StatusText(status), "detail": details.Detail,
		"status": status, "code": details.Code,
	}
	if kind == "invalid-data" {
		body["invalidElements"] = strings.Fields(details.Field)
	}
	compat.WriteJSON(w, status, problem.MediaType, body)
}
