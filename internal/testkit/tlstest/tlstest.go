// Package tlstest owns a certificate authority that the test's own process trusts as if it were a public one.
package tlstest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"net"
	"os"
	"sync"
	"time"
)

var authority = sync.OnceValue(func() tls.Certificate {
	root := sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "Test authority"}, IsCA: true, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageCertSign, NotAfter: time.Now().Add(24 * time.Hour),
	}, nil)
	roots := x509.NewCertPool()
	roots.AddCert(root.Leaf)
	must(0, os.Setenv("GODEBUG", os.Getenv("GODEBUG")+",x509usefallbackroots=1"))
	x509.SetFallbackRoots(roots)
	return root
})

// Trusted is a good certificate for the names and addresses.
func Trusted(hosts ...string) tls.Certificate { return sign(leaf(time.Hour, hosts), new(authority())) }

// Bad returns certificates that must not pass for a host's, by what Go says of each.
func Bad(host string) map[string]tls.Certificate {
	return map[string]tls.Certificate{
		"expired":           sign(leaf(-time.Hour, []string{host}), new(authority())),
		"unknown authority": sign(leaf(time.Hour, []string{host}), nil),
		"is valid for":      Trusted("other.example", "192.0.2.1"),
	}
}

func leaf(lasts time.Duration, hosts []string) *x509.Certificate {
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "Test server"}, NotAfter: time.Now().Add(lasts)}
	for _, host := range hosts {
		if address := net.ParseIP(host); address != nil {
			template.IPAddresses = append(template.IPAddresses, address)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return template
}

// sign makes a certificate its own signer if it is given none.
func sign(template *x509.Certificate, by *tls.Certificate) tls.Certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	if template.NotBefore = time.Now().Add(-24 * time.Hour); by == nil {
		by = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	der := must(x509.CreateCertificate(rand.Reader, template, by.Leaf, &key.PublicKey, by.PrivateKey))
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: must(x509.ParseCertificate(der))}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
