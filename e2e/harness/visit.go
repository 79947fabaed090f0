package harness

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"io"
	"maps"
	"net/http"
	"net/url"
	"sync/atomic"
)

// Browser is the user agent of a visit that counts as a person's.
const Browser = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

// Answer is what a visitor got.
type Answer struct {
	Status                      int
	Location, State, RetryAfter string
}

// Visit opens a short URL at one node, as a browser would if the link's host led there.
func Visit(ctx context.Context, nodeURL, shortURL string, header http.Header) (Answer, error) {
	return visit(ctx, HTTP, nodeURL, shortURL, header)
}

// VisitSecurely opens a short URL at a node's TLS address, on a new connection. It also returns
// the certificate, which must be for the link's host and chain to the roots.
func VisitSecurely(
	ctx context.Context, tlsAddr, shortURL string, roots *x509.CertPool,
) (Answer, *x509.Certificate, error) {
	short, err := url.Parse(shortURL)
	if err != nil {
		return Answer{}, nil, err
	}
	var leaf atomic.Pointer[x509.Certificate]
	config := &tls.Config{ServerName: short.Hostname(), RootCAs: roots, VerifyConnection: func(
		state tls.ConnectionState,
	) error {
		leaf.Store(state.PeerCertificates[0])
		return nil
	}}
	client := *HTTP
	client.Transport = &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}
	answer, err := visit(ctx, &client, "https://"+tlsAddr, shortURL, nil)
	return answer, leaf.Load(), err
}

func visit(ctx context.Context, client *http.Client, nodeURL, shortURL string, header http.Header) (Answer, error) {
	short, err := url.Parse(shortURL)
	if err != nil {
		return Answer{}, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, nodeURL+short.RequestURI(), http.NoBody)
	if err != nil {
		return Answer{}, err
	}
	req.Host = short.Host
	req.Header.Set("User-Agent", Browser)
	maps.Copy(req.Header, header)
	resp, err := client.Do(req)
	if err != nil {
		return Answer{}, err
	}
	defer resp.Body.Close()
	_, err = io.Copy(io.Discard, resp.Body)
	return Answer{
		Status: resp.StatusCode, Location: resp.Header.Get("Location"),
		State: resp.Header.Get("Waypost-State"), RetryAfter: resp.Header.Get("Retry-After"),
	}, err
}
