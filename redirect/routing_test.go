package redirect

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

func planned(options routing.Options) func(*link) {
	return func(l *link) { l.Routing = projection.EncodeRouting(&options) }
}

func (n *testNode) post(path, form string) reply {
	request, err := http.NewRequestWithContext(n.t.Context(), http.MethodPost, n.url(path), strings.NewReader(form))
	require.NoError(n.t, err)
	request.Host = hostname
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("User-Agent", browser)
	response, err := n.http.RoundTrip(request)
	require.NoError(n.t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(n.t, err)
	return reply{response.StatusCode, response.Header, string(body)}
}

func TestRoutingChoosesTheAnswerBehindACDN(t *testing.T) {
	w := newWorld(t)
	w.create("ruled", planned(routing.Options{Rules: []routing.Rule{
		{Countries: []string{"GH"}, URL: destination("gh")},
		{Platforms: []routing.Platform{routing.IOS}, URL: destination("ios")},
		{Languages: []string{"en"}, Platforms: []routing.Platform{routing.Android}, URL: destination("android")},
		{Languages: []string{"de"}, URL: destination("de")},
		{Languages: []string{"fr"}, URL: destination("fr")},
		{QueryName: "a b", QueryValue: new("é"), URL: destination("query")},
	}}))
	w.create("timed", planned(routing.Options{
		Rules: []routing.Rule{{From: new(w.now().Add(7 * time.Second)), URL: destination("later")}},
	}))
	w.create("soon", func(l *link) { l.StartsAt = w.now().Add(time.Second).UnixMicro() })
	w.create("capped", planned(routing.Options{ExpiredURL: destination("over")}), func(l *link) { l.CapReached = true })
	w.create("secret", func(l *link) { l.Private = true })
	w.create("docs", planned(routing.Options{ForwardPath: true, ForwardQuery: true}), leadingTo(destination("d?k=1#f")))
	n := w.start(env{"CACHING_MODE": "cdn", "GEOIP_DB": geoIPFile(t), "TRUSTED_PROXIES": "127.0.0.1"})
	for want, request := range map[string][]string{
		"gh":    {"/ruled", "X-Forwarded-For", "192.0.2.1", "User-Agent", "iPhone"},
		"ios":   {"/ruled", "User-Agent", "iPhone"},
		"fr":    {"/ruled", "Accept-Language", "en;q=0.7, de;q=0.5, fr-CA;q=0.8"},
		"ruled": {"/ruled", "Accept-Language", "de;q=0"},
		"query": {"/ruled?a+b=%C3%A9"}, "d/a%20b/?k=1&x=%2f&x&y=#f": {"/docs/a%20b/?x=%2f&qr&%6b=2&x&y="},
	} {
		got := n.await(302, request[0], request[1:]...)
		require.Equal(t, destination(want), got.location())
		require.Equal(t, "private, max-age=0", got.header.Get("Cache-Control"))
	}
	require.Equal(t, "public, max-age=0, s-maxage=7", n.await(302, "/timed").header.Get("Cache-Control"))
	require.Equal(t, destination("over"), n.await(302, "/capped").location())
	for _, path := range []string{"/soon", "/soon+", "/timed/rest", "/docs/%2e%2e/x", "/docs/a%255cb", "/docs/..;/x"} {
		require.Equal(t, n.await(404, "/nothing").body, n.await(404, path).body)
	}
	require.Contains(t, n.await(200, "/ruled+").body, destination("ios"))
	require.NotContains(t, n.await(200, "/timed+").body, destination("later"))
	require.NotContains(t, n.await(200, "/secret+").body, "example.com")
	n.await(414, "/docs?"+strings.Repeat("x", 5000))
}

func TestOnlyThePasswordRevealsTheDestination(t *testing.T) {
	w := newWorld(t)
	hash, err := routing.HashPassword("right")
	require.NoError(t, err)
	w.create("abc", planned(routing.Options{
		PasswordHash: hash, Card: &routing.Card{Title: `"><b>`},
		Variants: []routing.Variant{{Number: 4, Weight: 1, URL: destination("v")}},
	}))
	n := w.start(nil)
	card := n.await(200, "/abc", "User-Agent", "Twitterbot/1.0")
	require.Contains(t, card.body, `"og:title" content="&#34;&gt;&lt;b&gt;"`)
	hidden := []reply{card, n.await(200, "/abc"), n.await(200, "/abc+"), n.do(http.MethodHead, n.url("/abc"))}
	for range clientGuessBurst {
		wrong := n.post("/abc", "password=wrong")
		require.Equal(t, 403, wrong.status)
		hidden = append(hidden, wrong)
	}
	for _, got := range hidden {
		require.NotContains(t, got.body+got.location(), "example.com")
	}
	require.Equal(t, 429, n.post("/abc", "password=right").status)
	w.advance(clientGuessInterval)
	got := n.post("/abc?qr", "password=right&from=https://news.example/")
	require.Equal(t, 303, got.status)
	require.Equal(t, destination("v"), got.location())

	clicks := n.clicks()
	require.Len(t, clicks, 2, "the card and the unlocked visit")
	for _, click := range clicks {
		require.Equal(t, click.Scanned, click.Variant == 4 && string(click.Referrer) == "https://news.example")
	}
	require.NotEqual(t, clicks[0].Scanned, clicks[1].Scanned)
}
