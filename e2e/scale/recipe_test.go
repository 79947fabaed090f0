//go:build scale

package scale

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"runtime"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/localstack"
	"waypost/internal/testkit/paymentstest"
	"waypost/internal/testkit/pebbletest"
)

func TestTheRecipeTakesAnEmptyServerToHTTPS(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the recipe is for Linux")
	}
	s, provider := newEmptyServer(t), paymentstest.Start(t)
	out, err := s.setUp(recipeApp, recipeApp, recipeOperator)
	require.Error(t, err)
	require.Contains(t, out, "two different hostnames")
	out, err = s.setUp(recipeApp, recipeShort, recipeOperator)
	require.NoError(t, err, out)
	password := regexp.MustCompile(`the password (\w+)`).FindStringSubmatch(out)
	require.NotNil(t, password, out)
	for _, setting := range provider.Settings("paystack") {
		s.add("etc/waypost/serve.env", "WAYPOST_"+setting)
	}
	s.start(nil, "redis-server", s.path("etc/redis/redis.conf"))
	caddy := s.startCaddy()
	s.startUnit("waypost-redirect", "REDIRECT_ADMIN")
	serve := s.startUnit("waypost-serve", "SERVE_ADMIN")
	s.startUnit("waypost-ship", "SHIP_ADMIN")

	app := s.secureWayToApp()
	s.await(func(c *assert.CollectT) {
		page, err := harness.Visit(t.Context(), app, "https://"+recipeApp+"/", nil)
		require.NoError(c, err)
		require.Equal(c, http.StatusOK, page.Status)
	})
	plain, err := harness.Visit(t.Context(), "http://"+s.addr("HTTP"), "http://"+recipeApp+"/links", nil)
	require.NoError(t, err)
	require.Equal(t, "https://"+recipeApp+"/links", plain.Location)

	var session struct{ AccessToken string }
	require.NoError(t, harness.Client{APIURL: app}.Do(t.Context(),
		`mutation($in: SignInInput!) { signIn(input: $in) { accessToken userErrors { code message } } }`,
		harness.Object{"in": harness.Object{"email": recipeOperator, "password": password[1]}}, &session))
	owner, err := harness.Client{APIURL: app, Key: session.AccessToken}.NewTenant(t.Context(), "Acme", 0)
	require.NoError(t, err)
	payByWebhook(t, owner, provider)

	shared, err := owner.CreateLink(t.Context(), harness.Object{"url": "https://shop.example/shared"})
	require.NoError(t, err)
	s.awaitHTTPS(shared)
	branded := s.brandedLink(owner, "go.acme.example")
	s.awaitHTTPS(branded)
	s.requireVisitorsAreToldApart(owner)
	_, _, err = harness.VisitSecurely(t.Context(), s.addr("HTTPS"), "https://unknown.example/", s.ca.Roots)
	require.Error(t, err)
	require.Equal(t, 3, s.ca.Requests(pebbletest.Finalize), "the app's and the two short domains'")
	for _, wrong := range []string{"", "caddy:wrong@"} {
		answer, err := harness.Visit(t.Context(), "http://"+wrong+s.addr("HANDOVER"),
			"http://node/?server_name="+recipeShort, nil)
		require.NoError(t, err)
		require.Equal(t, http.StatusUnauthorized, answer.Status)
	}

	out, err = s.run("", s.path("usr/local/bin/waypost-admin"), "doctor")
	require.Error(t, err)
	require.Equal(t, []string{"FAIL  mail", "warn  geoip", "warn  visit"},
		regexp.MustCompile(`(?m)^(FAIL|warn)  \w+`).FindAllString(out, -1), out)

	serve.Kill()
	caddy.Kill()
	s.startCaddy()
	s.awaitHTTPS(branded)

	settings := s.read("etc/waypost/serve.env") + s.read("etc/waypost/redirect.env")
	out, err = s.setUp()
	require.NoError(t, err, out)
	require.Equal(t, settings, s.read("etc/waypost/serve.env")+s.read("etc/waypost/redirect.env"),
		"an upgrade keeps the settings")
	for _, secret := range regexp.MustCompile(`[0-9a-f]{64}`).FindAllString(settings, -1) {
		require.NotContains(t, s.output.String(), secret)
	}
}

func (s *emptyServer) await(check func(*assert.CollectT)) {
	s.t.Helper()
	require.EventuallyWithT(s.t, check, time.Minute, 200*time.Millisecond)
}

// transport reaches the server's HTTPS port from an address, whatever the URL's host.
func (s *emptyServer) transport(from string) *http.Transport {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.ParseIP(from)}}
	return &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: s.ca.Roots}, DisableKeepAlives: true,
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return dialer.DialContext(ctx, network, s.addr("HTTPS"))
		},
	}
}

// secureWayToApp returns a URL for plain clients, whose requests go on to the app over verified HTTPS.
func (s *emptyServer) secureWayToApp() string {
	way := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite: func(r *httputil.ProxyRequest) {
			r.SetURL(&url.URL{Scheme: "https", Host: recipeApp})
			if r.In.Header.Get("Authorization") == "Bearer" { // from a client with no key yet
				r.Out.Header.Del("Authorization")
			}
		},
		Transport: s.transport(localstack.Loopback),
	})
	s.t.Cleanup(way.Close)
	return way.URL
}

func payByWebhook(t *testing.T, owner harness.Tenant, provider *paymentstest.Server) {
	t.Helper()
	const amount = 500
	var begun struct{ TopUp struct{ CheckoutURL string } }
	require.NoError(t, owner.Do(t.Context(),
		`mutation($n: Int64!) { walletTopUp(input: {amount: $n, email: "payer@example.com"}) { topUp { checkoutUrl }
			userErrors { code message } } }`,
		harness.Object{"n": amount}, &begun))
	hook := paymentstest.Paystack("charge.success", provider.Pay(begun.TopUp.CheckoutURL).Transaction())
	response, err := harness.HTTP.Do(hook.Request(t, owner.APIURL))
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	require.Equal(t, http.StatusOK, response.StatusCode)
	balance, err := owner.Balance(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, amount, balance)
}

// brandedLink does only what a customer would.
func (s *emptyServer) brandedLink(owner harness.Tenant, hostname string) harness.Link {
	var added struct {
		Domain struct {
			ID         string
			DNSRecords []struct{ Type, Name, Value string }
		}
	}
	require.NoError(s.t, owner.Do(s.t.Context(),
		`mutation($name: String!) { domainAdd(input: {hostname: $name}) { domain { id dnsRecords { type name value } }
			userErrors { code message } } }`,
		harness.Object{"name": hostname}, &added))
	for _, record := range added.Domain.DNSRecords {
		s.dns.Set(record.Name, record.Type, record.Value)
	}
	require.NoError(s.t, owner.MutateID(s.t.Context(), "domainVerify", added.Domain.ID))
	link, err := owner.CreateLink(s.t.Context(),
		harness.Object{"url": "https://shop.example/branded", "domain": hostname})
	require.NoError(s.t, err)
	return link
}

func (s *emptyServer) awaitHTTPS(link harness.Link) {
	s.t.Helper()
	s.await(func(c *assert.CollectT) {
		answer, _, err := harness.VisitSecurely(s.t.Context(), s.addr("HTTPS"), link.ShortURL, s.ca.Roots)
		require.NoError(c, err)
		require.Equal(c, link.URL, answer.Location)
	})
}

// requireVisitorsAreToldApart clicks three times from two addresses, each time with other made-up headers.
func (s *emptyServer) requireVisitorsAreToldApart(owner harness.Tenant) {
	t := s.t
	link, err := owner.CreateLink(t.Context(), harness.Object{"url": "https://shop.example/counted"})
	require.NoError(t, err)
	for claimed, from := range map[string]string{
		"192.0.2.1": "127.0.0.2", "192.0.2.2": "127.0.0.2", "192.0.2.3": "127.0.0.3",
	} {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, link.ShortURL, http.NoBody)
		require.NoError(t, err)
		request.Header = http.Header{
			"User-Agent": {harness.Browser}, "X-Forwarded-For": {claimed}, "Cf-Ipcountry": {"GH"},
		}
		response, err := s.transport(from).RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, link.URL, response.Header.Get("Location"))
	}
	db, err := pgx.Connect(t.Context(), s.databaseURL+"waypost")
	require.NoError(t, err)
	defer db.Close(t.Context())
	s.await(func(c *assert.CollectT) {
		var clicks, visitors, believed int
		require.NoError(c,
			db.QueryRow(t.Context(), `SELECT count(*), count(DISTINCT visitor), count(*) FILTER (WHERE country = 'GH')
			FROM clicks
			WHERE link_id = (SELECT id FROM links WHERE url = $1)`, link.URL).Scan(&clicks, &visitors, &believed))
		require.Equal(c, []int{3, 2, 0}, []int{clicks, visitors, believed})
	})
}
