package web

import (
	"compress/gzip"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/brand"
)

var (
	script = strings.Repeat("console.log('waypost');\n", 200)
	built  = fstest.MapFS{
		"index.html":         {Data: []byte("app " + noncePlaceholder)},
		"graphiql.html":      {Data: []byte("graphiql " + noncePlaceholder)},
		"assets/app-1a2b.js": {Data: []byte(script)},
	}
)

func request(t *testing.T, files fstest.MapFS, method, path, encoding string) *httptest.ResponseRecorder {
	t.Helper()
	r := httptest.NewRequestWithContext(t.Context(), method, path, nil)
	r.Header.Set("Accept-Encoding", encoding)
	w := httptest.NewRecorder()
	newHandler(files, brand.Settings{ServiceName: "Ama & <Co>", AccentColour: "#b45309"}).ServeHTTP(w, r)
	return w
}

func TestPagesHaveAStrictPolicyAndAFreshNonce(t *testing.T) {
	nonces := map[string]bool{}
	for path, want := range map[string]string{
		"/": "app", "/w/1/links": "app", "/w/1/domains/go.example": "app", "/graphiql": "graphiql",
	} {
		w := request(t, built, http.MethodGet, path, "")
		require.Equal(t, http.StatusOK, w.Code, path)
		page, nonce, _ := strings.Cut(w.Body.String(), " ")
		require.Equal(t, want, page, path)
		require.NotContains(t, nonces, nonce)
		nonces[nonce] = true

		policy := w.Header().Get("Content-Security-Policy")
		require.Contains(t, policy, "style-src 'self' 'nonce-"+nonce+"';")
		require.Contains(t, policy, "script-src 'self';")
		require.Contains(t, policy, "frame-ancestors 'none'")
		require.NotContains(t, policy, "unsafe")
		require.Equal(t, "no-store", w.Header().Get("Cache-Control"))
		require.Equal(t, "nosniff", w.Header().Get("X-Content-Type-Options"))
		require.Equal(t, "same-origin", w.Header().Get("Referrer-Policy"))
	}
}

func TestAssetsAreImmutableAndCompressed(t *testing.T) {
	w := request(t, built, http.MethodGet, "/assets/app-1a2b.js", "gzip")
	require.Contains(t, w.Header().Get("Cache-Control"), "immutable")
	require.Contains(t, w.Header().Get("Content-Type"), "javascript")
	unzipped, err := gzip.NewReader(w.Body)
	require.NoError(t, err)
	body, err := io.ReadAll(unzipped)
	require.NoError(t, err)
	require.Equal(t, script, string(body))

	require.Equal(t, script, request(t, built, http.MethodGet, "/assets/app-1a2b.js", "").Body.String())
}

func TestMissingFilesAreNotFound(t *testing.T) {
	for _, path := range []string{"/assets/gone.js", "/assets/", "/assets/../index.html", "/favicon.ico"} {
		w := request(t, built, http.MethodGet, path, "")
		require.Equal(t, http.StatusNotFound, w.Code, path)
		require.Empty(t, w.Header().Get("Cache-Control"), path)
	}
}

func TestOnlyReadsAreAllowed(t *testing.T) {
	require.Equal(t, http.StatusMethodNotAllowed, request(t, built, http.MethodPost, "/", "").Code)
}

func TestAnUnbuiltAppSaysHowToBuildIt(t *testing.T) {
	w := request(t, fstest.MapFS{}, http.MethodGet, "/", "")
	require.Equal(t, http.StatusServiceUnavailable, w.Code)
	require.Contains(t, w.Body.String(), "make build")
}

func TestAPageHasTheServicesNameAndColour(t *testing.T) {
	files := fstest.MapFS{"index.html": {Data: []byte("<title>Waypost</title> __ACCENT__")}}
	require.Equal(t, "<title>Ama &amp; &lt;Co&gt;</title> #b45309", request(t, files, http.MethodGet, "/",
		"").Body.String())
}
