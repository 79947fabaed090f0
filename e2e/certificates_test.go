package e2e

import (
	"crypto/rand"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/localstack"
	"waypost/internal/testkit/dnstest"
	"waypost/internal/testkit/pebbletest"
	"waypost/internal/testkit/testenv"
)

// secured is a cluster with one node that serves TLS, and the DNS and the authority around it.
type secured struct {
	*cluster
	dns     *dnstest.Server
	ca      *pebbletest.Authority
	tlsAddr string
}

type dnsRecord struct{ Type, Name, Value string }

type brandedDomain struct {
	ID, Hostname      string
	DNSRecords        []dnsRecord
	CertificateRecord dnsRecord
	Certificate       struct{ State, Problem string }
}

const domainFields = `id hostname dnsRecords { type name value } certificateRecord { type name value } certificate { state problem }`

// startSecured returns once the shared domain has its certificate.
func startSecured(t *testing.T) *secured {
	t.Helper()
	const zone = "acme." + harness.ShortHost
	local := func(port int) string { return localstack.Addr(localstack.Loopback, port) }
	httpPort, zoneAddr := testenv.FreePort(t), local(testenv.FreePort(t))
	s := &secured{dns: dnstest.Start(t), tlsAddr: local(testenv.FreePort(t))}
	s.dns.Set(harness.ShortHost, "A", localstack.Loopback)
	s.dns.Delegate(zone, zoneAddr)
	s.ca = pebbletest.Start(t, pebbletest.Options{Resolver: s.dns.Addr, HTTPPort: httpPort, Lifetime: 5 * time.Minute})
	s.adviseLateRenewal()

	// No order may be validated before the node listens.
	listening := make(chan struct{})
	s.ca.Handle(pebbletest.NewAccount, func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-listening:
			s.ca.Pebble.ServeHTTP(w, r)
		case <-t.Context().Done():
		}
	})
	s.cluster = startClusterWith(t, harness.Env{
		"DNS_RESOLVER": s.dns.Addr, "CERTIFICATE_KEY": rand.Text() + rand.Text(), "ACME_DIRECTORY": s.ca.Directory,
		"ACME_ROOTS_FILE": s.ca.RootsFile,
		"ACME_ZONE":       zone, "ACME_ZONE_SERVER": "ns." + harness.ShortHost, "ACME_ZONE_ADDR": zoneAddr,
	})
	s.startNode(harness.Env{"REDIRECT_ADDR": local(httpPort), "REDIRECT_TLS_ADDR": s.tlsAddr})
	close(listening)
	s.awaitHTTPS(createLink(t, s.owner.Client, "https://shop.example/shared"), nil)
	return s
}

func (s *secured) adviseLateRenewal() {
	s.ca.Advise(time.Now().Add(time.Hour), time.Now().Add(2*time.Hour))
}

func (s *secured) addDomain(pasted string) brandedDomain {
	s.t.Helper()
	var added struct{ Domain brandedDomain }
	require.NoError(s.t, s.owner.Do(s.t.Context(),
		`mutation($name: String!) { domainAdd(input: {hostname: $name}) { domain { `+domainFields+
			` } userErrors { code message } } }`,
		harness.Object{"name": pasted}, &added))
	return added.Domain
}

// prove sets the records, has them checked, and makes a link on the domain.
func (s *secured) prove(domain brandedDomain, records ...dnsRecord) harness.Link {
	s.t.Helper()
	for _, record := range records {
		s.dns.Set(record.Name, record.Type, record.Value)
	}
	require.NoError(s.t, s.owner.MutateID(s.t.Context(), "domainVerify", domain.ID))
	link, err := s.owner.CreateLink(s.t.Context(), harness.Object{
		"url": "https://shop.example/branded", "domain": domain.Hostname,
	})
	require.NoError(s.t, err)
	return link
}

func (s *secured) awaitCertificate(domain brandedDomain, state string, withProblem bool) {
	s.t.Helper()
	eventually(s.t, func(c require.TestingT) {
		var now brandedDomain
		require.NoError(c, s.owner.Do(s.t.Context(), `query($id: ID!) { domain(id: $id) { `+domainFields+` } }`,
			harness.Object{"id": domain.ID}, &now))
		require.Equal(c, state, now.Certificate.State)
		require.Equal(c, withProblem, now.Certificate.Problem != "", now.Certificate.Problem)
	})
}

// awaitHTTPS waits for the link to redirect under a trusted certificate other than old, and returns it.
func (s *secured) awaitHTTPS(link harness.Link, old *x509.Certificate) (leaf *x509.Certificate) {
	s.t.Helper()
	eventually(s.t, func(c require.TestingT) {
		answer, got, err := harness.VisitSecurely(s.t.Context(), s.tlsAddr, link.ShortURL, s.ca.Roots)
		require.NoError(c, err)
		require.Equal(c, redirectTo(link.URL), answer)
		require.False(c, got.Equal(old))
		leaf = got
	})
	return leaf
}

func TestABrandedDomainKeepsHTTPSThroughAnOutageAndACrash(t *testing.T) {
	t.Parallel()
	s := startSecured(t)
	domain := s.addDomain("https://Go.Acme.example/")
	_, _, err := harness.VisitSecurely(t.Context(), s.tlsAddr, "https://go.acme.example/", s.ca.Roots)
	require.ErrorContains(t, err, "unrecognized name")
	require.Equal(t, 1, s.ca.Requests(pebbletest.NewOrder), "only the shared domain's, before the proof")

	// The authority's last word on the first certificate is to renew it at once. Then it goes down.
	s.ca.Handle(pebbletest.RenewalInfo, func(w http.ResponseWriter, _ *http.Request) {
		s.ca.Handle(pebbletest.Anything, pebbletest.HangUp)
		pebbletest.Window(w, time.Now().Add(-time.Hour), time.Now())
	})
	link := s.prove(domain, domain.DNSRecords...)
	require.Equal(t, "https://go.acme.example/"+link.Code, link.ShortURL)
	first := s.awaitHTTPS(link, nil)
	load := startVisitors(t, func() (harness.Answer, error) {
		answer, _, err := harness.VisitSecurely(t.Context(), s.tlsAddr, link.ShortURL, s.ca.Roots)
		return answer, err
	})
	s.awaitCertificate(domain, "RENEWING", true)

	// It comes back, and the worker is killed after the certificate is signed but before it hears so.
	signed := make(chan struct{}, 1)
	s.ca.Handle(pebbletest.Finalize, func(_ http.ResponseWriter, r *http.Request) {
		s.ca.Pebble.ServeHTTP(httptest.NewRecorder(), r)
		s.ca.Handle(pebbletest.Finalize, nil)
		signed <- struct{}{}
		<-r.Context().Done()
	})
	s.adviseLateRenewal()
	s.ca.Handle(pebbletest.Anything, nil)
	eventually(t, func(c require.TestingT) { require.Len(c, signed, 1) })
	s.Serve.Kill()
	orders := s.ca.Requests(pebbletest.NewOrder)
	load.await(30)
	require.True(t, first.Equal(s.awaitHTTPS(link, nil)))

	s.start(s.Serve)
	s.awaitHTTPS(link, first)
	s.awaitCertificate(domain, "ACTIVE", false)
	t.Logf("%d visits, each with a full handshake", load.end(redirectTo(link.URL)))
	require.Equal(t, orders, s.ca.Requests(pebbletest.NewOrder), "the order was carried on")
	require.Equal(t, 3, s.ca.Requests(pebbletest.Finalize), "the shared domain's certificate, and two for this one")
}

func TestADomainThatStillPointsElsewhereGetsItsCertificateByDNS(t *testing.T) {
	t.Parallel()
	s := startSecured(t)
	domain := s.addDomain("links.acme.example")
	proof := domain.DNSRecords[0]
	require.Equal(t, "TXT", proof.Type)
	s.awaitHTTPS(s.prove(domain, proof, domain.CertificateRecord), nil)
	s.awaitCertificate(domain, "ACTIVE", false)
}
