package shlink

// This file has what Shlink's web client needs beyond short URLs.

import (
	"context"
	"net/http"

	"waypost/internal/api/compat"
)

// actsAsVersion is the Shlink whose answers these follow. The client connects to no server that names none.
const actsAsVersion = "4.0.0"

// forAnyOrigin is safe since only a key admits a call here, and a browser sends none by itself.
func forAnyOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		if r.Method != http.MethodOptions {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Access-Control-Allow-Methods", "GET, POST, PUT, PATCH, DELETE")
		w.Header().Set("Access-Control-Allow-Headers", "X-Api-Key, Content-Type")
		w.Header().Set("Access-Control-Max-Age", "3600")
		w.WriteHeader(http.StatusNoContent)
	})
}

func serveHealth(w http.ResponseWriter, _ *http.Request) {
	compat.WriteJSON(w, http.StatusOK, "application/health+json",
		map[string]any{"status": "pass", "version": actsAsVersion, "links": struct{}{}})
}

func (a api) tags(ctx context.Context, c call) (any, error) {
	if err := c.Done(); err != nil {
		return nil, err
	}
	tags, err := a.Links.Tags(ctx)
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i] = tag.Name
	}
	return map[string]any{"tags": map[string]any{"data": names}}, err
}

func (a api) domains(ctx context.Context, c call) (any, error) {
	if err := c.Done(); err != nil {
		return nil, err
	}
	all, err := a.Domains.List(ctx)
	usable := []map[string]any{}
	for _, domain := range all {
		if domain.VerifiedAt != nil {
			usable = append(usable,
				map[string]any{"domain": domain.Hostname, "isDefault": domain.Default, "redirects": struct{}{}})
		}
	}
	return map[string]any{"domains": map[string]any{"data": usable, "defaultRedirects": struct{}{}}}, err
}
