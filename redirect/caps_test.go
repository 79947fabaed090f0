package redirect

import (
	"net/http"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

const browser = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"

func capped(limit int64) func(*link) { return func(l *link) { l.ClickCap = limit } }

func TestANodeEndsALinkAtItsCapByItself(t *testing.T) {
	w := newWorld(t)
	l := w.create("abc", capped(5))
	n := w.start(nil)
	n.warm("/abc") // by a script, which does not count
	require.Equal(t, 302, n.do(http.MethodHead, n.url("/abc"), "User-Agent", browser).status)
	require.Equal(t, 405, n.do(http.MethodPost, n.url("/abc"), "User-Agent", browser).status)
	n.await(302, "/abc", "User-Agent", browser, "Sec-Purpose", "prefetch")
	n.await(200, "/abc+", "User-Agent", browser)

	var redirects atomic.Int64
	var visitors sync.WaitGroup
	for range 30 {
		visitors.Go(func() {
			if n.get("/abc", "User-Agent", browser).status == 302 {
				redirects.Add(1)
			}
		})
	}
	visitors.Wait()
	require.EqualValues(t, 5, redirects.Load())
	n.await(410, "/abc")
	n.await(410, "/abc+")

	w.change(projection.Changes, l, capped(6), planned(routing.Options{ExpiredURL: destination("over")}))
	require.Equal(t, destination("abc"), n.await(302, "/abc", "User-Agent", browser).location())
	require.Equal(t, destination("over"), n.await(302, "/abc", "User-Agent", browser).location())
	w.change(projection.Stops, l, state(projection.Blocked))
	n.await(403, "/abc")
}

func TestOnlyTheButtonUsesUpAOneTimeLink(t *testing.T) {
	w := newWorld(t)
	w.create("abc", capped(1), planned(routing.Options{ConfirmVisit: true, Card: &routing.Card{Title: "Yours"}}))
	n := w.start(nil)
	for _, scanned := range []reply{
		n.await(200, "/abc", "User-Agent", browser), n.await(200, "/abc", "User-Agent", browser),
		n.await(200, "/abc"), n.await(200, "/abc+"), n.await(200, "/abc", "User-Agent", "Twitterbot/1.0"),
	} {
		require.NotContains(t, scanned.body+scanned.location(), "example.com")
		require.Equal(t, "no-store", scanned.header.Get("Cache-Control"))
	}
	pressed := n.post("/abc", "from=")
	require.Equal(t, 303, pressed.status)
	require.Equal(t, destination("abc"), pressed.location())
	require.Equal(t, 410, n.post("/abc", "from=").status)
	n.await(410, "/abc", "User-Agent", browser)
}
