package certificates_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/domains/certificates"
)

type pair struct {
	certificate *x509.Certificate
	signer      crypto.Signer
	chain, key  string
}

// sign makes a certificate for host that lasts 60 days. Without an issuer it signs itself.
func sign(t *testing.T, issuer *pair, key crypto.Signer, adjust func(*x509.Certificate)) *pair {
	t.Helper()
	template := &x509.Certificate{
		DNSNames: []string{host}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(60 * day),
	}
	if adjust != nil {
		adjust(template)
	}
	if key == nil {
		key, _ = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	}
	if issuer == nil {
		issuer = &pair{certificate: template, signer: key}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, issuer.certificate, key.Public(), issuer.signer)
	require.NoError(t, err)
	certificate, err := x509.ParseCertificate(der)
	require.NoError(t, err)
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	return &pair{
		certificate: certificate, signer: key, chain: encode("CERTIFICATE", der) + issuer.chain,
		key: encode("PRIVATE KEY", keyDER),
	}
}

func encode(kind string, der []byte) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}))
}

func newIssuer(t *testing.T) *pair {
	t.Helper()
	return sign(t, nil, nil, func(c *x509.Certificate) {
		c.IsCA, c.BasicConstraintsValid, c.DNSNames, c.Subject = true, true, nil,
			pkix.Name{Organization: []string{"Example Trust"}}
	})
}

func TestAnUploadIsChecked(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	issuer := newIssuer(t)
	with := func(adjust func(*x509.Certificate)) *pair { return sign(t, issuer, nil, adjust) }
	good := with(func(c *x509.Certificate) { c.IssuingCertificateURL = []string{"http://trust.example/issuer"} })
	leaf := encode("CERTIFICATE", good.certificate.Raw)
	weak, err := rsa.GenerateKey(rand.Reader, 1024)
	require.NoError(t, err)

	for _, c := range []struct {
		field, says string
		*pair
	}{
		{"chain", "PEM", &pair{chain: "hello", key: good.key}},
		{"chain", "larger", &pair{chain: strings.Repeat(good.chain, 100), key: good.key}},
		{"chain", "cannot be read", &pair{chain: encode("CERTIFICATE", []byte("hello")), key: good.key}},
		{"chain", "cut short", &pair{chain: good.chain[:len(good.chain)-60], key: good.key}},
		{"chain", "intermediate", &pair{chain: leaf, key: good.key}},
		{"chain", "did not sign", &pair{chain: issuer.chain + leaf, key: good.key}},
		{"chain", "is for other.example", with(func(c *x509.Certificate) { c.DNSNames = []string{"other.example"} })},
		{"chain", "expired", with(func(c *x509.Certificate) { c.NotAfter = time.Now().Add(-time.Minute) })},
		{"chain", "not valid until", with(func(c *x509.Certificate) { c.NotBefore = time.Now().Add(day) })},
		{"chain", "web servers", with(func(c *x509.Certificate) {
			c.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageClientAuth}
		})},
		{"privateKey", "PEM", &pair{chain: good.chain}},
		{"privateKey", "passphrase", &pair{chain: good.chain, key: encode("ENCRYPTED PRIVATE KEY", []byte("hello"))}},
		{"privateKey", "not the private key", &pair{chain: good.chain, key: issuer.key}},
		{"privateKey", "2048", sign(t, issuer, weak, nil)},
	} {
		var refusal *fault.Error
		require.ErrorAs(t, f.upload(c.chain, c.key), &refusal, c.says)
		require.Equal(t, fault.At(c.field, fault.InvalidInput, "%s", refusal.Message), refusal)
		require.Contains(t, refusal.Message, c.says)
	}
	require.True(t, f.hasNoCertificate())
}

func TestAWildcardPastedWithItsKeyIsStoredWithoutIt(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	own := sign(t, newIssuer(t), key, func(c *x509.Certificate) { c.DNSNames = []string{"*.acme.example"} })
	bundle := encode("RSA PRIVATE KEY", x509.MarshalPKCS1PrivateKey(key)) + own.chain
	require.NoError(t, f.upload(bundle, bundle))
	require.Equal(t, own.certificate, f.served().Leaf)
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM hosts WHERE chain = $1 AND version = 2`, own.chain))
	status := f.status(host)
	require.Equal(t, certificates.Active, status.State)
	require.Equal(t, "Example Trust", status.Issuer)
	require.True(t, status.Uploaded)

	require.NoError(t, f.removeUpload())
	require.True(t, f.hasNoCertificate())
	require.Equal(t, certificates.Status{State: certificates.None}, f.status(host))
	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.removeUpload()))
}

func TestARemovedUploadServesUntilAManagedCertificateIsInPlace(t *testing.T) {
	t.Parallel()
	f := newManaged(t)
	own := sign(t, newIssuer(t), nil, nil)
	require.NoError(t, f.upload(own.chain, own.key))
	f.want(host, false)
	require.True(t, f.work(host).Uploaded)

	require.NoError(t, f.removeUpload())
	require.Equal(t, certificates.Renewing, f.status(host).State)
	require.Equal(t, own.certificate, f.served().Leaf)
	status := f.work(host)
	require.Equal(t, certificates.Active, status.State, status.Problem)
	f.trusted()
}
