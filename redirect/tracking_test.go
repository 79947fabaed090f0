package redirect

import (
	"bytes"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/clickid"
	"waypost/internal/edge/routing"
)

var clickKey = bytes.Repeat([]byte{7}, clickid.KeySize)

func tracked(l *link) { l.ClickKey = clickKey }

func clickIn(t *testing.T, location string) clickid.Click {
	t.Helper()
	parsed, err := url.Parse(location)
	require.NoError(t, err)
	require.Len(t, parsed.Query()[clickid.Parameter], 1, location)
	click, ok := clickid.Open(clickKey, parsed.Query().Get(clickid.Parameter))
	require.True(t, ok, location)
	return click
}

func TestOnlyAPersonWhoHasNotOptedOutGetsAClickID(t *testing.T) {
	const page = "https://example.com/?utm_source=poster&size=9"
	w := newWorld(t)
	l := w.create("abc", tracked, capped(100), leadingTo(page))
	w.create("plain")
	n := w.start(nil)
	click := clickIn(t, n.await(302, "/abc?qr", "User-Agent", browser).location())
	require.Equal(t, clickid.Click{At: w.now().UTC(), Link: l.LinkID, Scanned: true}, click)
	require.Equal(t, destination("plain"), n.await(302, "/plain", "User-Agent", browser).location())
	for _, without := range []reply{
		n.get("/abc", "User-Agent", browser, "Sec-GPC", "1"), n.get("/abc", "User-Agent", "Googlebot/2.1"),
		n.get("/abc"),
		n.get("/abc", "User-Agent", browser, "Sec-Purpose", "prefetch"),
		n.do(http.MethodHead, n.url("/abc"), "User-Agent", browser),
	} {
		require.Equal(t, page, without.location())
	}
	require.NotContains(t, n.await(200, "/abc+", "User-Agent", browser).body, clickid.Parameter)
	for _, logged := range n.clicks() {
		if logged.LinkID == l.LinkID {
			require.Equal(t, "utm_source=poster", string(logged.UTM))
			require.Equal(t, click.At, logged.At)
		}
	}
}

func TestATrackedLinkIsNeverInASharedCache(t *testing.T) {
	w := newWorld(t)
	w.create("abc", tracked)
	w.create("plain")
	n := w.start(env{"CACHING_MODE": "cdn"})
	require.Contains(t, n.await(302, "/plain").header.Get("Cache-Control"), "public")
	for _, agent := range []string{browser, "Googlebot/2.1"} {
		require.Equal(t, "private, max-age=0", n.await(302, "/abc", "User-Agent", agent).header.Get("Cache-Control"))
	}
}

func TestAClickIDNamesItsVariantAndReplacesAForwardedOne(t *testing.T) {
	w := newWorld(t)
	w.create("abc", tracked, planned(routing.Options{
		ForwardQuery: true, Variants: []routing.Variant{{Number: 4, URL: destination("b"), Weight: 1}},
	}))
	location := w.start(nil).await(302, "/abc?wp_click=theirs&a=1", "User-Agent", browser).location()
	require.EqualValues(t, 4, clickIn(t, location).Variant)
	require.Contains(t, location, destination("b")+"?a=1&")
}
