package rest

import (
	"encoding/json"
	"net/http"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/platform/problem"
)

// serveDocument needs no key, since the document is the same for everyone.
func serveDocument(mux *http.ServeMux, document *huma.OpenAPI) {
	mux.Handle("GET "+Prefix+"/openapi.json", fixed("application/json", func() ([]byte, error) {
		return json.Marshal(document)
	}))
	mux.Handle("GET "+Prefix+"/docs", fixed("text/html; charset=utf-8", func() ([]byte, error) {
		return renderReference(document)
	}))
	mux.Handle("GET "+Prefix+"/docs.css", fixed("text/css; charset=utf-8", func() ([]byte, error) {
		return referenceCSS, nil
	}))
}

// fixed serves a file that is made when it is first asked for.
func fixed(contentType string, build func() ([]byte, error)) http.HandlerFunc {
	build = sync.OnceValues(build)
	return func(w http.ResponseWriter, r *http.Request) {
		file, err := build()
		if err != nil {
			problem.Write(r.Context(), w, err)
			return
		}
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Content-Security-Policy",
			"default-src 'none'; style-src 'self'; base-uri 'none'; frame-ancestors 'none'")
		_, _ = w.Write(file)
	}
}

// operationsOf has nil for a method that the path does not take.
func operationsOf(path *huma.PathItem) map[string]*huma.Operation {
	return map[string]*huma.Operation{
		http.MethodGet: path.Get, http.MethodPost: path.Post, http.MethodPut: path.Put, http.MethodPatch: path.Patch,
		http.MethodDelete: path.Delete,
	}
}
