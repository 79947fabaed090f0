package certificates_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/domains/certificates"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/dnstest"
	"waypost/internal/testkit/pebbletest"
)

const (
	host           = "go.acme.example"
	certificateKey = "a key for certificates in tests only"
	day            = 24 * time.Hour
)

// fixture is an installation in which a customer has proven host.
type fixture struct {
	*apptest.Fixture
	t        *testing.T
	owner    apptest.Person
	domainID uuid.UUID
	dns      *dnstest.Server
	ca       *pebbletest.Authority
}

func newFixture(t *testing.T, settings ...string) *fixture {
	t.Helper()
	f := &fixture{Fixture: apptest.New(t, append([]string{"CERTIFICATE_KEY=" + certificateKey}, settings...)...), t: t}
	f.owner = f.SignUp()
	f.domainID = f.prove(host)
	return f
}

// newManaged adds an authority, and a web server that answers its challenges as a node would.
func newManaged(t *testing.T, settings ...string) (f *fixture) {
	t.Helper()
	node := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		hostname, _, _ := net.SplitHostPort(r.Host)
		var answer []byte
		_ = f.Store.Unscoped.QueryRow(r.Context(), `
			SELECT challenge_answer FROM projected_hosts WHERE hostname = $1 AND challenge_token = $2`,
			hostname, path.Base(r.URL.Path)).Scan(&answer)
		_, _ = w.Write(answer)
	}))
	t.Cleanup(node.Close)
	resolver := dnstest.Start(t)
	resolver.Set(host, "A", "127.0.0.1")
	ca := pebbletest.Start(t, pebbletest.Options{
		Resolver: resolver.Addr, HTTPPort: node.Listener.Addr().(*net.TCPAddr).Port,
	})
	f = newFixture(t, append(settings, "ACME_DIRECTORY="+ca.Directory, "ACME_ROOTS_FILE="+ca.RootsFile,
		"DNS_RESOLVER="+resolver.Addr)...)
	f.dns, f.ca = resolver, ca
	node.Start()
	return f
}

func (f *fixture) prove(hostname string) uuid.UUID {
	f.t.Helper()
	id := uuid.New()
	_, err := f.Store.Unscoped.Exec(f.t.Context(), `
		WITH claim AS (
			INSERT INTO domains (id, tenant_id, hostname, origin, code_length, created_at, verified_at)
			VALUES ($1, $2, $3, 'https://' || $3, 7, now(), now()))
		INSERT INTO hosts (id, hostname, domain_id) VALUES (gen_random_uuid(), $3, $1)`, id, f.owner.TenantID, hostname)
	require.NoError(f.t, err)
	return id
}

func (f *fixture) want(hostname string, byDNS bool) {
	f.t.Helper()
	require.NoError(f.t, f.Store.InTx(f.t.Context(), func(tx *store.Tx) error {
		return f.Certificates.Want(f.t.Context(), tx, hostname, byDNS)
	}))
}

func (f *fixture) forget() error {
	return f.Store.InTx(f.t.Context(), func(tx *store.Tx) error {
		return f.Certificates.Forget(f.t.Context(), tx, host)
	})
}

func (f *fixture) upload(chainPEM, keyPEM string) error {
	return f.Store.InTx(f.t.Context(), func(tx *store.Tx) error {
		_, err := f.Certificates.Upload(f.t.Context(), tx, host, chainPEM, keyPEM)
		return err
	})
}

func (f *fixture) removeUpload() error {
	return f.Store.InTx(f.t.Context(), func(tx *store.Tx) error {
		_, err := f.Certificates.RemoveUpload(f.t.Context(), tx, host)
		return err
	})
}

// work runs the host's job, and returns the status that it leaves.
func (f *fixture) work(hostname string) certificates.Status {
	f.t.Helper()
	require.NoError(f.t, f.Certificates.Work(f.t.Context(), certificates.Job{Hostname: hostname}))
	return f.status(hostname)
}

func (f *fixture) status(hostname string) certificates.Status {
	f.t.Helper()
	statuses, err := f.Certificates.Statuses(f.t.Context(), []string{hostname})
	require.NoError(f.t, err)
	return statuses[hostname]
}

func (f *fixture) issue() certificates.Status {
	f.t.Helper()
	f.want(host, false)
	status := f.work(host)
	require.Equal(f.t, certificates.Active, status.State, status.Problem)
	return status
}

func (f *fixture) advanceTo(moment time.Time) { f.Advance(moment.Sub(f.Now())) }

// served reads the host's certificate as a node would, and fails unless the key is the leaf's.
func (f *fixture) served() tls.Certificate {
	f.t.Helper()
	var chain, sealed []byte
	require.NoError(f.t, f.Store.Unscoped.QueryRow(f.t.Context(), `
		SELECT chain, sealed_key FROM projected_hosts WHERE hostname = $1`, host).Scan(&chain, &sealed))
	key, _, err := f.Certificates.Settings.Key.Open("certificate "+host, sealed)
	require.NoError(f.t, err)
	require.NotContains(f.t, string(sealed), string(key))
	pair, err := tls.X509KeyPair(chain, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	require.NoError(f.t, err)
	return pair
}

// trusted returns the served leaf, which must chain to the authority's root.
func (f *fixture) trusted() *x509.Certificate {
	f.t.Helper()
	pair, intermediates := f.served(), x509.NewCertPool()
	for _, der := range pair.Certificate[1:] {
		issuer, err := x509.ParseCertificate(der)
		require.NoError(f.t, err)
		intermediates.AddCert(issuer)
	}
	_, err := pair.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: f.ca.Roots, Intermediates: intermediates})
	require.NoError(f.t, err)
	return pair.Leaf
}

func (f *fixture) hasNoCertificate() bool {
	return f.Count(`
		SELECT count(*) FROM hosts
		WHERE hostname = $1 AND chain IS NULL AND sealed_key IS NULL AND challenge_token IS NULL`, host) == 1
}
