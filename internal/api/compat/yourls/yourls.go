// Package yourls owns the part of YOURLS's API that Waypost serves.
package yourls

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"waypost/internal/api/compat"
	"waypost/internal/app"
	"waypost/internal/core/fault"
	"waypost/internal/platform/problem"
)

// Path is the API's one address.
const Path = "/yourls-api.php"

type api struct{ *app.App }

// NewHandler serves Path.
func NewHandler(services *app.App) http.Handler { return api{services} }

func (a api) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	unreadable := readForm(w, r)
	o := compat.FromForm(r.Form)
	format := o.Choice("format", "xml", "json", "simple")
	ctx, err := compat.Admit(a.App, r, o.Text("signature"), "as the signature")
	if fault.CodeOf(err) == fault.Unauthenticated {
		err = cmp.Or(unreadable, otherCredentials(o), err)
	}
	var result answer
	if err = cmp.Or(err, unreadable); err == nil {
		result, err = a.act(ctx, o)
	}
	if err != nil {
		result = refusal(ctx, w, err)
	}
	result.write(w, format)
}

func readForm(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, compat.MaxBodyBytes)
	err := r.ParseForm()
	if err == nil {
		err = r.ParseMultipartForm(compat.MaxBodyBytes)
	}
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodPost:
		w.Header().Set("Allow", "GET, POST")
		return problem.WithStatus(http.StatusMethodNotAllowed,
			fault.New(fault.InvalidInput, "This path takes only GET, POST."))
	case err != nil && !errors.Is(err, http.ErrNotMultipart):
		return fault.New(fault.InvalidInput, "The request must be a well-formed query or form of at most %d MiB.",
			compat.MaxBodyBytes>>20)
	}
	return nil
}

// otherCredentials names a way of signing in that needs a secret which Waypost does not keep.
func otherCredentials(o *compat.Options) error {
	for _, name := range []string{"timestamp", "username", "password"} {
		if o.Text(name) != "" {
			return fault.At(name, fault.Unauthenticated,
				"%q is not supported here. Send an API key itself as the signature.", name)
		}
	}
	return nil
}

var fieldNames = map[string]string{"alias": "keyword"}

func refusal(ctx context.Context, w http.ResponseWriter, err error) answer {
	details := compat.Refusal(ctx, w, err, fieldNames)
	code, status := strings.ToLower(string(details.Code)), details.Status
	switch {
	case details.Code == fault.Unauthenticated:
		status = http.StatusForbidden
	case details.Field == "keyword":
		code, status = "keyword", http.StatusBadRequest
	case details.Field == "url" && details.Code != fault.DestinationRefused:
		code = "nourl"
	}
	return answer{status: status, simple: details.Detail, fields: record{
		{"status", "fail"}, {"code", "error:" + code}, {"message", details.Detail}, {"errorCode", strconv.Itoa(status)},
	}}
}
