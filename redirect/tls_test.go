package redirect

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"math/big"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/keyring"
	"waypost/internal/edge/projection"
)

const certificateKey = "a key of thirty-two characters or more"

var withTLS = env{
	"REDIRECT_TLS_ADDR": "127.0.0.1:0",
	"CERTIFICATE_KEY":   "a newer key under which nothing is sealed yet," + certificateKey,
}

// authority signs certificates for the world's hostname.
type authority struct {
	t     *testing.T
	key   *ecdsa.PrivateKey
	root  *x509.Certificate
	roots *x509.CertPool
}

func newAuthority(t *testing.T) *authority {
	t.Helper()
	a := &authority{t: t, roots: x509.NewCertPool()}
	a.root = &x509.Certificate{IsCA: true, BasicConstraintsValid: true, NotAfter: time.Now().Add(time.Hour)}
	var err error
	a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	der, err := x509.CreateCertificate(rand.Reader, a.root, a.root, a.key.Public(), a.key)
	require.NoError(t, err)
	a.root, err = x509.ParseCertificate(der)
	require.NoError(t, err)
	a.roots.AddCert(a.root)
	return a
}

func (a *authority) issue(serial int64, sealedUnder string) func(*domain) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(a.t, err)
	leaf := &x509.Certificate{SerialNumber: big.NewInt(serial), DNSNames: []string{hostname}, NotAfter: a.root.NotAfter}
	der, err := x509.CreateCertificate(rand.Reader, leaf, a.root, key.Public(), a.key)
	require.NoError(a.t, err)
	pkcs8, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(a.t, err)
	var ring keyring.Keyring
	require.NoError(a.t, ring.UnmarshalText([]byte(sealedUnder)))
	sealed, err := ring.Seal("certificate "+hostname, pkcs8)
	require.NoError(a.t, err)
	return func(d *domain) { d.certificate.SealedKey, d.certificate.Chain = sealed, [][]byte{der, a.root.Raw} }
}

// handshake returns the serial number of the certificate that the node presents.
func (a *authority) handshake(n *testNode, name string) (int64, error) {
	dialer := tls.Dialer{Config: &tls.Config{RootCAs: a.roots, ServerName: name}}
	conn, err := dialer.DialContext(a.t.Context(), "tcp", n.TLSAddr().String())
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	return conn.(*tls.Conn).ConnectionState().PeerCertificates[0].SerialNumber.Int64(), nil
}

func (a *authority) awaitSerial(n *testNode, want int64) {
	a.t.Helper()
	require.Eventually(a.t, func() bool { got, _ := a.handshake(n, hostname); return got == want }, patience, poll)
}

func TestLinksAreServedOverTLS(t *testing.T) {
	w, ca := newWorld(t), newAuthority(t)
	w.brand(ca.issue(1, certificateKey))
	w.create("abc")
	require.Nil(t, w.start(nil).TLSAddr())
	n := w.start(withTLS)
	ca.awaitSerial(n, 1)
	n.warm("/abc")

	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		client := &http.Transport{ForceAttemptHTTP2: true, DisableKeepAlives: true, TLSClientConfig: &tls.Config{
			RootCAs: ca.roots, ServerName: "GO.example", MaxVersion: version,
			ClientSessionCache: tls.NewLRUClientSessionCache(1),
		}}
		for _, resumed := range []bool{false, true} {
			request, err := http.NewRequestWithContext(t.Context(), http.MethodGet,
				"https://"+n.TLSAddr().String()+"/abc", nil)
			require.NoError(t, err)
			request.Host = hostname
			response, err := client.RoundTrip(request)
			require.NoError(t, err)
			require.NoError(t, response.Body.Close())
			require.Equal(t, destination("abc"), response.Header.Get("Location"))
			require.Equal(t, "http/1.1", response.TLS.NegotiatedProtocol)
			require.Len(t, response.TLS.PeerCertificates, 2)
			require.Equal(t, resumed, response.TLS.DidResume)
		}
	}

	// The node must close a connection that is left idle.
	n.http.CloseIdleConnections()
	n.http = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: ca.roots, ServerName: hostname}}
	require.Equal(t, 302, n.do(http.MethodGet, "https://"+n.TLSAddr().String()+"/abc").status)
	require.NoError(t, n.Close())
}

func TestAVisitorResumesOnAnotherNodeUntilTheKeysHaveRotated(t *testing.T) {
	w, ca := newWorld(t), newAuthority(t)
	w.brand(ca.issue(1, certificateKey))
	w.create("abc")
	nodes := []*testNode{w.start(withTLS), w.start(withTLS)}
	client := &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{
		RootCAs: ca.roots, ServerName: hostname, ClientSessionCache: tls.NewLRUClientSessionCache(1),
	}}
	for i, visit := range []struct {
		after   time.Duration
		resumed bool
	}{{0, false}, {0, true}, {24 * time.Hour, true}, {30 * time.Hour, false}, {0, true}} {
		n := nodes[i%2]
		w.advance(visit.after)
		ca.awaitSerial(n, 1)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, "https://"+n.TLSAddr().String(), nil)
		require.NoError(t, err)
		response, err := client.RoundTrip(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
		require.Equal(t, visit.resumed, response.TLS.DidResume, i)
	}
}

func TestANameWithNoCertificateFailsTheHandshake(t *testing.T) {
	w, ca := newWorld(t), newAuthority(t)
	d := w.brand()
	n := w.start(withTLS)
	for _, name := range []string{"other.example", hostname, "127.0.0.1"} { // an address is sent as no name
		require.Eventually(t, func() bool {
			_, err := ca.handshake(n, name)
			return err != nil && err.Error() == "remote error: tls: unrecognized name"
		}, patience, poll, name)
	}
	require.Zero(t, n.metric("waypost_redirect_cached_certificates"))

	w.changeDomain(projection.Changes, d, ca.issue(1, certificateKey))
	ca.awaitSerial(n, 1)
}

func TestNoHandshakeFailsThroughRenewalsAndAnOutage(t *testing.T) {
	w, ca := newWorld(t), newAuthority(t)
	d := w.brand(ca.issue(1, certificateKey))
	n := w.start(withTLS)
	ca.awaitSerial(n, 1)
	var done atomic.Bool
	var failures atomic.Int64
	var visitors sync.WaitGroup
	stop := func() { done.Store(true); visitors.Wait() }
	defer stop()
	for range 2 {
		visitors.Go(func() {
			for !done.Load() {
				if _, err := ca.handshake(n, hostname); err != nil {
					failures.Add(1)
				}
			}
		})
	}

	for serial := int64(2); serial <= 5; serial++ {
		w.changeDomain(projection.Changes, d, ca.issue(serial, certificateKey))
		ca.awaitSerial(n, serial)
	}
	w.changeDomain(projection.Changes, d, ca.issue(6, "a key that this node has not been given yet"), furnished)
	n.await(302, "/")
	ca.awaitSerial(n, 5)

	w.redis.Kill()
	n.awaitLapse()
	w.advance(time.Hour)
	ca.awaitSerial(n, 5)
	stop()
	require.Zero(t, failures.Load())
}

func TestTLSNeedsItsKey(t *testing.T) {
	s := Settings{TLSAddr: "127.0.0.1:0"}
	require.ErrorContains(t, s.Check(), "WAYPOST_CERTIFICATE_KEY")
}
