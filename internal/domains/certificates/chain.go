package certificates

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"slices"
	"strings"
	"time"
)

const (
	maxPEMBytes = 32 << 10
	minRSABits  = 2048
	// A larger key would make each handshake dear for every other tenant of the node.
	maxRSABits = 4096
)

// chain is a leaf, then each issuer in turn.
type chain []*x509.Certificate

// parseChain drops whatever else is in the text, so that a key pasted with it is never stored in the clear.
func parseChain(text string) (chain, error) {
	if len(text) > maxPEMBytes {
		return nil, badChain("The chain is larger than %d KB.", maxPEMBytes>>10)
	}
	var parsed chain
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, badChain("Certificate %d in the chain cannot be read.", len(parsed)+1)
		}
		parsed = append(parsed, certificate)
	}
	switch len(parsed) {
	case 0:
		return nil, badChain("Paste the certificate as PEM text, which begins with -----BEGIN CERTIFICATE-----.")
	case strings.Count(text, "-----BEGIN CERTIFICATE-----"):
		return parsed, nil
	default:
		return nil, badChain("A certificate in the chain is cut short or damaged.")
	}
}

// check does not ask whether browsers trust the root, since the host may be behind a CDN that has its own.
func (c chain) check(hostname string, now time.Time) error {
	for i, certificate := range c {
		switch {
		case now.After(certificate.NotAfter):
			return badChain("Certificate %d in the chain expired on %s.", i+1, date(certificate.NotAfter))
		case now.Before(certificate.NotBefore):
			return badChain("Certificate %d in the chain is not valid until %s.", i+1, date(certificate.NotBefore))
		case i > 0 && c[i-1].CheckSignatureFrom(certificate) != nil:
			return badChain(
				"Certificate %d did not sign the one before it. Put your own first, then each issuer in turn.", i+1)
		}
	}
	leaf := c[0]
	forServers := func(usage x509.ExtKeyUsage) bool {
		return usage == x509.ExtKeyUsageServerAuth || usage == x509.ExtKeyUsageAny
	}
	switch {
	case leaf.VerifyHostname(hostname) != nil:
		return badChain("The certificate is for %s, not %s.",
			cmp.Or(strings.Join(leaf.DNSNames, ", "), "no hostname"), hostname)
	case len(leaf.ExtKeyUsage) > 0 && !slices.ContainsFunc(leaf.ExtKeyUsage, forServers):
		return badChain("The certificate is not for web servers.")
	case len(c) == 1 && len(leaf.IssuingCertificateURL) > 0 && !bytes.Equal(leaf.RawIssuer, leaf.RawSubject):
		return badChain("The chain lacks the intermediate certificate of %s. Paste it after your own.", c.issuer())
	}
	return nil
}

// matchKey returns the leaf's private key.
func (c chain) matchKey(keyPEM string) (crypto.PrivateKey, error) {
	switch {
	case len(keyPEM) > maxPEMBytes || !strings.Contains(keyPEM, "PRIVATE KEY-----"):
		return nil,
			badKey("Paste the private key as PEM text, which begins with -----BEGIN PRIVATE KEY----- or the like.")
	case strings.Contains(keyPEM, "ENCRYPTED"):
		return nil, badKey("The private key has a passphrase. Remove it first.")
	case !isUsable(c[0].PublicKey):
		return nil, badKey("The key must be RSA of %d to %d bits, or ECDSA on P-256 or P-384.", minRSABits, maxRSABits)
	}
	pair, err := tls.X509KeyPair([]byte(c.encode()), []byte(keyPEM))
	if err != nil {
		return nil, badKey("This is not the private key of the first certificate in the chain.")
	}
	return pair.PrivateKey, nil
}

func isUsable(public crypto.PublicKey) bool {
	switch key := public.(type) {
	case *rsa.PublicKey:
		return key.N.BitLen() >= minRSABits && key.N.BitLen() <= maxRSABits
	case *ecdsa.PublicKey:
		return key.Curve == elliptic.P256() || key.Curve == elliptic.P384()
	default:
		return false
	}
}

func (c chain) encode() string {
	var text []byte
	for _, certificate := range c {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return string(text)
}

func (c chain) issuer() string {
	name := c[0].Issuer
	return printable(cmp.Or(strings.Join(name.Organization, ", "), name.CommonName))
}

func (c chain) expiry() time.Time {
	return slices.MinFunc(c, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }).NotAfter
}

func date(t time.Time) string { return t.UTC().Format("2 January 2006 at 15:04 UTC") }

// printable makes another party's text short, and fit for Postgres.
func printable(text string) string {
	const maxChars = 500
	chars := []rune(strings.Join(strings.Fields(strings.ReplaceAll(text, "\x00", " ")), " "))
	return string(chars[:min(len(chars), maxChars)])
}
