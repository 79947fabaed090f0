package redirect

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
)

func TestEachStateHasItsPage(t *testing.T) {
	w := newWorld(t)
	suspended := uuid.New()
	w.setTenant(suspended, 2, projection.Blocked)
	ofSuspended := func(l *link) { l.TenantID = suspended }
	w.create("deleted", state(projection.Deleted))
	w.create("expired", expiring(w.now()))
	w.create("off", state(projection.Deactivated))
	w.create("phish", state(projection.Blocked), func(l *link) { l.Reason = projection.Phishing })
	w.create("court", state(projection.Blocked), func(l *link) { l.Reason = projection.Legal })
	w.create("theirs", ofSuspended)
	w.create("theirs-deleted", ofSuspended, state(projection.Deleted))
	n := w.start(env{"APPEAL_CONTACT": "abuse@go.example", "CACHING_MODE": "cdn"})

	for _, c := range []struct {
		path        string
		status      int
		state, says string
	}{
		{"/never", 404, "unknown", "not found"},
		{"/deleted", 404, "unknown", "not found"},
		{"/%00", 404, "unknown", "not found"},
		{"/expired", 410, "expired", "has expired"},
		{"/off", 410, "deactivated", "deactivated"},
		{"/phish", 403, "blocked", "phishing"},
		{"/court", 451, "blocked", "legal order"},
		{"/theirs", 403, "blocked", "suspended"},
		{"/theirs-deleted", 403, "blocked", "mailto:abuse@go.example"},
	} {
		got := n.await(c.status, c.path)
		require.Equal(t, c.state, got.header.Get("Waypost-State"), c.path)
		require.Equal(t, "no-store", got.header.Get("Cache-Control"))
		require.Equal(t, "noindex", got.header.Get("X-Robots-Tag"))
		require.Contains(t, got.body, c.says)
		require.NotContains(t, got.body, "example.com")
		require.Empty(t, got.location())
	}

	never, deleted := n.await(404, "/never"), n.await(404, "/deleted")
	never.header.Del("Date")
	deleted.header.Del("Date")
	require.Equal(t, never, deleted)
}

func TestPagesLeadToTheReportAndAppealForms(t *testing.T) {
	w := newWorld(t)
	w.create("deleted", state(projection.Deleted))
	w.create("expired", expiring(w.now()))
	w.create("off", state(projection.Deactivated))
	w.create("phish", state(projection.Blocked), func(l *link) {
		l.Reason, l.Credit = projection.Phishing, []byte("webrisk")
	})
	n := w.start(env{
		"API_URL": "https://app.example/", "APPEAL_CONTACT": "abuse@go.example", "TRUSTED_PROXIES": "127.0.0.1",
	})

	for path, status := range map[string]int{"/": 200, "/never": 404} {
		require.Contains(t, n.await(status, path).body, `href="https://app.example/report"`, path)
	}
	for code, status := range map[string]int{"expired": 410, "off": 410, "phish": 403} {
		require.Contains(t, n.await(status, "/"+code, "Host", "go.example").body,
			`href="https://app.example/report?link=http%3A%2F%2Fgo.example%2F`+code+`"`)
	}
	require.Equal(t, n.await(404, "/never").body, n.await(404, "/deleted").body)

	blocked := n.await(403, "/phish).?from=mail", "Host", "GO.example:8081").body
	require.Contains(t, blocked, `href="https://app.example/appeal?link=http%3A%2F%2Fgo.example%3A8081%2Fphish"`)
	require.Contains(t, blocked, "mailto:abuse@go.example")
	require.Contains(t, blocked, "Advisory provided by Google")
	require.Contains(t, n.await(403, "/phish", "X-Forwarded-Proto", "https").body,
		`link=https%3A%2F%2Fgo.example%2Fphish"`)
}

func TestRedirectKeepsTheStoredDestinationAndStatus(t *testing.T) {
	w := newWorld(t)
	n := w.start(nil)
	for code, c := range map[string]struct {
		status int
		url    string
	}{
		"a": {301, "https://example.com/a/../b//c?x=%2f&y=a+b&y#frag%20"},
		"b": {302, "http://[2001:db8::1]:8080/?"},
		"c": {307, "https://example.com/" + strings.Repeat("x", 8172)},
		"d": {308, "https://example.com"},
	} {
		w.create(code, leadingTo(c.url), func(l *link) { l.Status = c.status })
		got := n.await(c.status, "/"+code+"?next=http://elsewhere.example/", "X-Forwarded-Host", "elsewhere.example")
		require.Equal(t, c.url, got.location())
		require.Equal(t, "private, max-age=0", got.header.Get("Cache-Control"))
		require.NotContains(t, got.header, "Waypost-State")
		require.NotContains(t, got.header, "Referrer-Policy")
		require.Empty(t, got.body)
	}
}

func TestSpellings(t *testing.T) {
	w := newWorld(t)
	w.create("AbC123x")
	w.create("abc123X")
	w.create("sale", alias("Sale"))
	w.create("cafe", alias("Café"))
	w.create("v1")
	w.create("v1.")
	n := w.start(nil)

	for path, code := range map[string]string{
		"/AbC123x": "AbC123x", "/abc123X": "abc123X", "/AbC123x/": "AbC123x", "/AbC123x).": "AbC123x",
		"/%41bC123x": "AbC123x",
		"/SALE":      "sale", "/sale,": "sale", "/CAF%C3%89": "cafe", "/cafe%CC%81": "cafe", "/v1.": "v1.",
		"/v1,": "v1",
	} {
		require.Equal(t, destination(code), n.await(302, path).location(), path)
	}
	for _, path := range []string{"/abc123x", "/x/../sale", "//sale", "/sale/more", "/...", "/%ff"} {
		n.await(404, path)
	}
	n.await(302, "/sale", "Host", "GO.Example.:8443")
	n.await(404, "/sale", "Host", "other.example")
}

func TestCDNModeSharesUntilExpiryAndLogsNothing(t *testing.T) {
	w := newWorld(t)
	w.create("open")
	w.create("soon", expiring(w.now().Add(12500*time.Millisecond)))
	n := w.start(env{"CACHING_MODE": "cdn", "REFERRER_POLICY": "origin"})

	got := n.await(302, "/open")
	require.Equal(t, "public, max-age=0, s-maxage=30", got.header.Get("Cache-Control"))
	require.Equal(t, "origin", got.header.Get("Referrer-Policy"))
	require.Equal(t, "public, max-age=0, s-maxage=12", n.await(302, "/soon").header.Get("Cache-Control"))
	require.Empty(t, n.clicks())
}

func TestFixedPathsAndMethods(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	n := w.start(nil)

	require.Contains(t, n.await(200, "/?utm=1").body, "serves short links")
	require.Contains(t, n.await(200, "/robots.txt").body, "User-agent")
	require.Equal(t, "image/x-icon", n.await(200, "/favicon.ico").header.Get("Content-Type"))
	n.await(404, "/metrics")

	n.warm("/abc")
	require.Equal(t, destination("abc"), n.do(http.MethodHead, n.url("/abc")).location())
	head := n.do(http.MethodHead, n.url("/"))
	require.Equal(t, 200, head.status)
	require.Empty(t, head.body)
	post := n.do(http.MethodPost, n.url("/abc"))
	require.Equal(t, 405, post.status)
	require.Equal(t, "GET, HEAD", post.header.Get("Allow"))
}
