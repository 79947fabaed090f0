// Package web serves the web app and GraphiQL, which Vite builds into dist/app.
package web

import (
	"crypto/rand"
	"embed"
	"html"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/klauspost/compress/gzhttp"

	"waypost/internal/core/brand"
)

//go:embed all:dist
var dist embed.FS

// noncePlaceholder is html.cspNonce in vite.config.ts.
const noncePlaceholder = "__CSP_NONCE__"

// Handler serves the built app. Any path that does not name a file gets the app's page, whose
// router takes it from there.
func Handler(service brand.Settings) http.Handler {
	built, err := fs.Sub(dist, "dist/app")
	if err != nil {
		panic(err) // Only a malformed path fails.
	}
	return newHandler(built, service)
}

type handler struct {
	files  fs.FS
	assets http.Handler
	// rebrand puts the operator's name and colour in a page.
	rebrand *strings.Replacer
}

func newHandler(files fs.FS, service brand.Settings) handler {
	return handler{
		files: files, assets: gzhttp.GzipHandler(http.FileServerFS(files)),
		rebrand: strings.NewReplacer(
			"Waypost", html.EscapeString(service.ServiceName), "__ACCENT__", service.AccentColour),
	}
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "same-origin")
	switch {
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "Only GET and HEAD are allowed here.", http.StatusMethodNotAllowed)
	case strings.HasPrefix(r.URL.Path, "/assets/"):
		h.serveAsset(w, r)
	case path.Dir(r.URL.Path) == "/" && path.Ext(r.URL.Path) != "":
		http.NotFound(w, r) // Such as /favicon.ico. Deeper paths may hold a dot, as hostnames do.
	case path.Clean(r.URL.Path) == "/graphiql":
		h.servePage(w, "graphiql.html")
	default:
		h.servePage(w, "index.html")
	}
}

func (h handler) serveAsset(w http.ResponseWriter, r *http.Request) {
	if info, err := fs.Stat(h.files, r.URL.Path[1:]); err != nil || info.IsDir() {
		http.NotFound(w, r)
		return
	}
	// Each asset's name holds a hash of its content.
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	h.assets.ServeHTTP(w, r)
}

func (h handler) servePage(w http.ResponseWriter, name string) {
	w.Header().Set("Cache-Control", "no-store")
	page, err := fs.ReadFile(h.files, name)
	if err != nil {
		http.Error(w, "This binary was built without the web app. Run `make build`.", http.StatusServiceUnavailable)
		return
	}
	nonce := rand.Text()
	w.Header().Set("Content-Security-Policy", contentSecurityPolicy(nonce))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, _ = h.rebrand.WriteString(w, strings.ReplaceAll(string(page), noncePlaceholder, nonce))
}

// The nonce is for the style elements in which the component library writes its theme.
func contentSecurityPolicy(nonce string) string {
	return strings.Join([]string{
		"default-src 'none'",
		"script-src 'self'",
		"style-src 'self' 'nonce-" + nonce + "'",
		"img-src 'self' data:",
		"font-src 'self' data:",
		"connect-src 'self'",
		"form-action 'self'",
		"base-uri 'none'",
		"frame-ancestors 'none'",
	}, "; ")
}
