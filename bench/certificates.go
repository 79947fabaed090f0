package main

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/asn1"
	"encoding/pem"
	"slices"
	"time"

	"waypost/internal/core/keyring"
)

const certificateKey = "a key for the benchmarks' certificates"

// authority issues P-256 certificates with an intermediate, padded to the size of a public authority's.
type authority struct {
	key    *ecdsa.PrivateKey
	issuer *x509.Certificate
	ring   keyring.Keyring
}

// issued is PEM, and the key as a node needs it.
type issued struct{ chain, key, sealedKey []byte }

func padded(template *x509.Certificate, bytes int) *x509.Certificate {
	template.NotAfter = time.Now().AddDate(0, 0, 90)
	template.ExtraExtensions = []pkix.Extension{{Id: asn1.ObjectIdentifier{2, 999}, Value: make([]byte, bytes)}}
	return template
}

func newAuthority() (a *authority, err error) {
	a = new(authority)
	if a.key, err = ecdsa.GenerateKey(elliptic.P256(), rand.Reader); err != nil {
		return nil, err
	}
	template := padded(&x509.Certificate{
		Subject: pkix.Name{CommonName: "Benchmark"}, IsCA: true, BasicConstraintsValid: true,
	}, 750)
	der, err := x509.CreateCertificate(rand.Reader, template, template, a.key.Public(), a.key)
	if err != nil {
		return nil, err
	}
	if a.issuer, err = x509.ParseCertificate(der); err != nil {
		return nil, err
	}
	return a, a.ring.UnmarshalText([]byte(certificateKey))
}

func (a *authority) issue(name string) (issued, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return issued{}, err
	}
	leaf, err := x509.CreateCertificate(rand.Reader, padded(&x509.Certificate{DNSNames: []string{name}}, 550), a.issuer,
		key.Public(), a.key)
	if err != nil {
		return issued{}, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return issued{}, err
	}
	encode := func(kind string, der []byte) []byte { return pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}) }
	sealed, err := a.ring.Seal("certificate "+name, der)
	return issued{slices.Concat(encode("CERTIFICATE", leaf), encode("CERTIFICATE", a.issuer.Raw)), encode("PRIVATE KEY",
		der), sealed}, err
}
