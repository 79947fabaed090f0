// Package bitly owns the part of Bitly's API, version 4, that Waypost serves.
package bitly

import (
	"cmp"
	"context"
	"net/http"
	"net/url"
	"strings"

	"waypost/internal/api/compat"
	"waypost/internal/app"
	"waypost/internal/core/fault"
	"waypost/internal/platform/problem"
)

// Prefix begins every path.
const Prefix = "/v4"

const timeLayout = "2006-01-02T15:04:05-0700"

type (
	api    struct{ *app.App }
	object = map[string]any
	// created is an answer whose status is 201.
	created object
)

// call is one admitted request.
type call struct {
	*compat.Options
	// id is the bitlink or the group in the path.
	id    string
	query url.Values
}

// NewHandler serves everything beneath Prefix.
func NewHandler(services *app.App) http.Handler {
	a, mux := api{services}, http.NewServeMux()
	mux.Handle("POST "+Prefix+"/shorten", a.serve(a.create))
	mux.Handle("POST "+Prefix+"/bitlinks", a.serve(a.create))
	mux.Handle("POST "+Prefix+"/expand", a.serve(a.expand))
	mux.Handle("GET "+Prefix+"/bitlinks/{id...}", a.serve(a.read))
	mux.Handle("PATCH "+Prefix+"/bitlinks/{id...}", a.serve(a.edit))
	mux.Handle("DELETE "+Prefix+"/bitlinks/{id...}", a.serve(a.remove))
	mux.Handle("GET "+Prefix+"/user", a.serve(a.user))
	mux.Handle("GET "+Prefix+"/groups", a.serve(a.groups))
	mux.Handle("GET "+Prefix+"/groups/{id}/bitlinks", a.serve(a.list))
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		refuse(r.Context(), w, problem.Unrouted(mux, w, r))
	})
	return mux
}

func (a api) serve(run func(context.Context, call) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		key := r.Header.Get("Authorization")
		// The npm client leaves it out.
		if scheme, token, _ := strings.Cut(key, " "); strings.EqualFold(scheme, "Bearer") {
			key = token
		}
		ctx, err := compat.Admit(a.App, r, key, "as `Authorization: Bearer KEY`")
		var answer any
		if err == nil {
			answer, err = run(ctx, call{Options: compat.FromJSON(w, r), id: r.PathValue("id"), query: r.URL.Query()})
		}
		switch _, isNew := answer.(created); {
		case err != nil:
			refuse(ctx, w, err)
		case isNew:
			compat.WriteJSON(w, http.StatusCreated, "application/json", answer)
		default:
			compat.WriteJSON(w, http.StatusOK, "application/json", answer)
		}
	}
}

var fieldNames = map[string]string{
	"url": "long_url", "alias": "keyword", "expiresAt": "expiration_at", "search": "query",
	"after": "search_after", "by": "unit",
}

func refuse(ctx context.Context, w http.ResponseWriter, err error) {
	details := compat.Refusal(ctx, w, err, fieldNames)
	message, status := string(details.Code), details.Status
	switch {
	case details.Code == fault.Unauthenticated:
		message, status = "FORBIDDEN", http.StatusForbidden
	case details.Code == fault.RateLimited:
		message = "RATE_LIMIT_EXCEEDED"
	case details.Code == fault.AliasTaken:
		message, status = "INVALID_ARG_KEYWORD", http.StatusBadRequest
	case status == http.StatusBadRequest:
		message = "INVALID_ARG_" + strings.ToUpper(cmp.Or(details.Field, "body"))
	}
	body := object{"message": message, "description": details.Detail, "resource": "bitlinks", "code": details.Code}
	if details.Field != "" {
		body["errors"] = []object{{"field": details.Field, "error_code": "invalid", "message": details.Detail}}
	}
	compat.WriteJSON(w, status, "application/json", body)
}
