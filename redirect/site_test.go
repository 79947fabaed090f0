package redirect

import (
	"strconv"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/pages"
	"waypost/internal/edge/projection"
)

// domain is the world's hostname as its tenant's own.
type domain struct {
	host        projection.Host
	site        projection.Site
	certificate projection.Certificate
}

func (w *world) brand(edits ...func(*domain)) *domain {
	d := &domain{host: projection.Host{Version: 1, Owner: w.tenant, HasSite: true}}
	w.changeDomain(projection.Stops, d, edits...)
	return d
}

func (w *world) changeDomain(stream projection.Stream, d *domain, edits ...func(*domain)) {
	for _, edit := range edits {
		edit(d)
	}
	d.host.Version++
	d.host.HasCertificate = len(d.certificate.Chain) > 0
	d.site.Version, d.site.Owner, d.certificate.Version = d.host.Version, d.host.Owner, d.host.Version
	require.NoError(w.t, w.writer.Publish(w.t.Context(), stream,
		projection.Entry{Key: projection.HostKey(projection.KindCertificate, hostname), Record: d.certificate.Encode()},
		projection.Entry{Key: projection.HostKey(projection.KindSite, hostname), Record: d.site.Encode()},
		projection.Entry{Key: projection.HostKey(projection.KindHost, hostname), Record: d.host.Encode()}))
}

func ownedBy(tenant uuid.UUID) func(*domain) { return func(d *domain) { d.host.Owner = tenant } }
func fallingBackTo(url string) func(*domain) {
	return func(d *domain) { d.site.FallbackURL = []byte(url) }
}

func furnished(d *domain) {
	d.site.RootURL, d.site.FallbackURL = []byte("https://acme.example/"), []byte("https://old.example/{code}")
	d.site.AppleAssociation, d.site.AssetLinks = []byte(`{"applinks":{}}`), []byte(`[]`)
	d.site.ChallengeToken, d.site.ChallengeAnswer = []byte("token"), []byte("token.thumbprint")
	d.site.SetPages(projection.Pages{
		"unknown": {Title: "Acme: lost"}, "expired": {Title: "Acme: over"}, "deactivated": {Title: "Acme: off"},
	})
}

func (n *testNode) awaitPlain404(path string) {
	n.t.Helper()
	require.Equal(n.t, string(pages.Visitor{}.Terminal("unknown", projection.Page{})), n.await(404, path).body, path)
}

func TestADomainAnswersInItsOwnWay(t *testing.T) {
	w := newWorld(t)
	d := w.brand(furnished)
	w.create("abc")
	w.create("deleted", state(projection.Deleted))
	w.create("expired", expiring(w.now()))
	w.create("off", state(projection.Deactivated))
	w.create("phish", state(projection.Blocked))
	n := w.start(env{"CACHING_MODE": "cdn"})

	require.Equal(t, destination("abc"), n.await(302, "/abc").location())
	for _, path := range []string{"/never", "/deleted", "/a/b", "/%00"} {
		got := n.await(302, path+"?q=1")
		require.Equal(t, "https://old.example"+path+"?q=1", got.location())
		require.Equal(t, "unknown", got.header.Get("Waypost-State"))
		require.Equal(t, []string{"no-store"}, got.header.Values("Cache-Control"))
	}
	require.Contains(t, n.await(410, "/expired").body, "Acme: over")
	require.Contains(t, n.await(410, "/off").body, "Acme: off")
	require.NotContains(t, n.await(403, "/phish").body, "Acme")
	require.Equal(t, "https://acme.example/", n.await(302, "/").location())
	for path, body := range map[string]string{
		"/.well-known/apple-app-site-association": `{"applinks":{}}`, "/apple-app-site-association": `{"applinks":{}}`,
		"/.well-known/assetlinks.json": `[]`,
	} {
		got := n.await(200, path)
		require.Equal(t, body, got.body)
		require.Equal(t, "application/json", got.header.Get("Content-Type"))
	}
	require.Equal(t, "token.thumbprint", n.await(200, challengePath+"token").body)
	n.awaitPlain404(challengePath + "other")

	w.changeDomain(projection.Changes, d, fallingBackTo(""))
	require.Contains(t, n.await(404, "/never").body, "Acme: lost")

	w.changeDomain(projection.Changes, d, func(d *domain) { d.site = projection.Site{} })
	require.Equal(t, string(pages.Visitor{}.Home()), n.await(200, "/").body)
	for _, path := range []string{"/never", "/.well-known/assetlinks.json", challengePath, challengePath + "token"} {
		n.awaitPlain404(path)
	}
}

func TestADomainsOwnPageLeadsToTheReportForm(t *testing.T) {
	w := newWorld(t)
	w.brand(furnished, fallingBackTo(""))
	page := w.start(env{"API_URL": "https://app.example"}).await(404, "/never").body
	require.Contains(t, page, "Acme: lost")
	require.Contains(t, page, `href="https://app.example/report"`)
}

func TestANewOwnerNeitherServesNorCapturesOldCodes(t *testing.T) {
	w := newWorld(t)
	d := w.brand()
	w.create("abc")
	w.create("deleted", state(projection.Deleted))
	w.create("off", state(projection.Deactivated))
	w.create("phish", state(projection.Blocked))
	n := w.start(nil)
	n.warm("/abc")

	for _, owner := range []uuid.UUID{uuid.Nil, uuid.New()} {
		w.changeDomain(projection.Stops, d, ownedBy(owner), furnished)
		for _, path := range []string{"/abc", "/abc.", "/deleted", "/off"} {
			n.awaitPlain404(path)
		}
		n.await(403, "/phish")
	}
	n.await(302, "/never")

	w.changeDomain(projection.Stops, d, ownedBy(w.tenant))
	require.Equal(t, destination("abc"), n.await(302, "/abc").location())
}

func TestAStoppedOwnerSendsNobodyAnywhere(t *testing.T) {
	for _, stopped := range []projection.State{projection.Blocked, projection.Deleted} {
		w := newWorld(t)
		w.brand(furnished)
		n := w.start(nil)
		n.await(302, "/never")

		w.setTenant(w.tenant, 2, stopped)
		n.awaitPlain404("/never")
		n.awaitPlain404("/.well-known/assetlinks.json")
		require.Equal(t, string(pages.Visitor{}.Home()), n.await(200, "/").body)
		n.await(200, challengePath+"token")
	}
}

func TestAnEarlierOwnersSiteIsNotServedStale(t *testing.T) {
	w := newWorld(t)
	d := w.brand(furnished)
	w.create("abc")
	n := w.start(nil)
	n.await(302, "/")
	n.warm("/abc")
	w.changeDomain(projection.Stops, d, ownedBy(uuid.Nil))
	n.awaitPlain404("/abc")

	w.redis.Kill()
	n.awaitLapse()
	n.awaitPlain404("/abc")
	require.Equal(t, 200, n.get("/").status)
}

func TestUnknownHostsCountAsMisses(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	n := w.start(env{"RATE_LIMITS": "on"})
	n.warm("/abc")
	asked := 0
	require.Eventually(t, func() bool {
		asked++
		return n.get("/abc", "Host", strconv.Itoa(asked)+".example").status == 429
	}, patience, poll/10)
	require.Greater(t, asked, missBurst)
	n.await(302, "/abc")
}
