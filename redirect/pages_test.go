package redirect

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/edge/routing"
)

const (
	logo    = "data:image/png;base64,AAAA"
	android = "Mozilla/5.0 (Linux; Android 14; Pixel 8) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 " +
		"Mobile Safari/537.36"
)

func withLook(d *domain) {
	d.site.SetPages(projection.Pages{projection.Look: {Logo: logo, Colour: "#aa0011"}})
}

func TestEveryPageTakesTheDomainsLookAndTheVisitorsLanguage(t *testing.T) {
	w := newWorld(t)
	w.brand(withLook)
	hash, err := routing.HashPassword("secret")
	require.NoError(t, err)
	w.create("locked", planned(routing.Options{PasswordHash: hash}))
	w.create("once", planned(routing.Options{ConfirmVisit: true}))
	w.create("plain")
	w.create("expired", expiring(w.now()))
	w.create("off", state(projection.Deactivated))
	w.create("phish", state(projection.Blocked))
	n := w.start(nil)
	for path, status := range map[string]int{
		"/locked": 200, "/once": 200, "/plain+": 200, "/expired": 410, "/off": 410, "/never": 404, "/phish": 403,
	} {
		english := n.await(status, path).body
		require.Equal(t, path != "/phish", strings.Contains(english, logo) && strings.Contains(english, "#aa0011"),
			path)
		require.Equal(t, english, n.get(path, "Accept-Language", "ja").body)
		require.Contains(t, n.get(path, "Accept-Language", "ja, pt-BR;q=0.8, en;q=0.5").body, `<html lang="pt">`)
		arabic := n.get(path, "Accept-Language", "ar-EG").body
		require.Contains(t, arabic, `<html lang="ar" dir="rtl">`)
		require.NotRegexp(t, `>[^<>{}]*\b(link|the|Continue|Password)\b[^<>{}]*</`, arabic, path)
	}
	wrong := n.do(http.MethodPost, n.url("/locked"), "Accept-Language", "de").body
	require.Contains(t, wrong, "Dieses Passwort stimmt nicht.")
	require.Contains(t, wrong, logo)
}

func TestAPageIsServedFromTheRecordAndCountsEachButton(t *testing.T) {
	w := newWorld(t)
	page := &routing.Page{
		Title: "<script>", Text: strings.Repeat(strings.Repeat(`"`, 24)+"\n", 40),
		Picture: logo + strings.Repeat("A", 32<<10), Contact: &routing.Contact{Name: "Ama", Phone: "+233"},
	}
	for i := range uint8(20) {
		page.Buttons = append(page.Buttons,
			routing.Button{Number: i + 1, Label: strings.Repeat(`"`, 60), URL: destination("menu")})
	}
	w.create("menu", leadingTo("about:page"), planned(routing.Options{Page: page}))
	n := w.start(nil)
	shown := n.await(200, "/menu?qr", "User-Agent", browser)
	require.NotContains(t, shown.body, "<script")
	require.NotContains(t, shown.header.Get("Content-Security-Policy"), "script-src")
	require.Less(t, len(shown.body)-len(page.Picture), 30_000)
	require.Contains(t, shown.body, `href="?b=7"`)
	require.Equal(t, destination("menu"), n.get("/menu?b=7", "User-Agent", browser).location())
	require.Contains(t, n.get("/menu?b=255", "User-Agent", browser).body, "TEL:+233\r\n")
	require.Contains(t, n.get("/menu+").body, destination("menu"))
	var counted []uint8
	for _, click := range n.clicks() {
		counted = append(counted, click.Variant)
	}
	require.ElementsMatch(t, []uint8{0, 7, 255}, counted)
}

func TestAnUnassignedCodeIsUnknownAndNeverFallsBack(t *testing.T) {
	w := newWorld(t)
	d := w.brand(furnished)
	w.create("blank", leadingTo("about:blank"))
	n := w.start(env{"API_URL": "https://app.example"})
	require.Contains(t, n.await(404, "/blank").body, "Acme: lost")
	scanned := n.get("/blank?qr").body
	require.Regexp(t, `https://app.example/assign\?link=http[^"]*%2Fblank"`, scanned)
	w.changeDomain(projection.Stops, d, fallingBackTo(""))
	require.Equal(t, scanned, strings.ReplaceAll(n.await(404, "/never?qr").body, "never", "blank"))
	require.Empty(t, n.clicks())
}

func TestAnAppLinkHasAWayOnWithoutTheApp(t *testing.T) {
	w := newWorld(t)
	options := routing.Options{AppFallbackURL: "https://store.example/app", ForwardQuery: true}
	w.create("app", tracked, leadingTo("myshop://item/1"), planned(options))
	w.create("call", tracked, leadingTo("tel:+233"), planned(options))
	n := w.start(nil)
	require.Equal(t, "tel:+233", n.await(302, "/call?body=x", "User-Agent", browser).location())
	require.Equal(t,
		"intent://item/1#Intent;scheme=myshop;S.browser_fallback_url=https%3A%2F%2Fstore.example%2Fapp;end",
		n.await(302, "/app?x=1", "User-Agent", android).location())
	require.Regexp(t, `href="myshop://item/1".*\n.*href="https://store.example/app"`,
		n.await(200, "/app", "User-Agent", browser).body)
}
