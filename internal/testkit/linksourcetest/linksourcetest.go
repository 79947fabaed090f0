// Package linksourcetest owns loopback stand-ins for other shorteners' APIs. Each is small-paged, and
// as strict as its service about tokens and parameters. The client must be allowed 127.0.0.1.
package linksourcetest

import (
	"encoding/json"
	"net/http"
	"strconv"
	"time"
)

const (
	token = "stand-in-token-7f3a9c"
	// maxPage is below what the services allow, so that a short list takes several pages.
	maxPage = 25
)

type object = map[string]any

func answer(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // The client has gone.
}

func number(r *http.Request, name string, otherwise int) int {
	if n, err := strconv.Atoi(r.URL.Query().Get(name)); err == nil && n > 0 {
		return n
	}
	return otherwise
}

func stamp(t *time.Time, layout string) any {
	if t == nil {
		return nil
	}
	return t.UTC().Format(layout)
}

func orNull(text string) any {
	if text == "" {
		return nil
	}
	return text
}
