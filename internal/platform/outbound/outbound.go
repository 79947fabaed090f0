// Package outbound owns the one HTTP client that may be pointed at a tenant's URL. It reaches only
// public addresses, and caps time and size.
package outbound

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"waypost/internal/core/dnscheck"
	"waypost/internal/core/settings"
)

const (
	timeout        = 10 * time.Second
	maxHeaderBytes = 64 << 10
	maxBodyBytes   = 1 << 20
)

// Settings say what the client may contact.
type Settings struct {
	Fetch settings.Switch `env:"FETCH_DESTINATIONS" envDefault:"on"`
	Allow Networks        `env:"OUTBOUND_ALLOW"`
}

// Client is safe for concurrent use.
type Client struct {
	fetches   bool
	timeout   time.Duration
	transport *http.Transport
}

// New returns a client that asks the resolver at host:port, or the system's if that is empty.
func New(s Settings, dnsResolver string) *Client {
	// The check is made on the address being dialled, since a name can resolve differently each time.
	dialer := &net.Dialer{Timeout: timeout, Control: newGuard(s.Allow).control}
	dialer.Resolver = dnscheck.Resolver(dnsResolver).ForDialing()
	return &Client{fetches: bool(s.Fetch), timeout: timeout, transport: &http.Transport{
		Proxy:                  nil, // A proxy would do the dialling, unguarded.
		DialContext:            dialer.DialContext,
		ForceAttemptHTTP2:      true,
		TLSHandshakeTimeout:    timeout,
		MaxResponseHeaderBytes: maxHeaderBytes,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    8,
		IdleConnTimeout:        30 * time.Second,
	}}
}

// Fetches reports whether links' destinations may be contacted. Do does not ask: it also serves
// URLs that are not destinations.
func (c *Client) Fetches() bool { return c.fetches }

// Do sends one request and follows no redirect. Reading the body fails after 1 MiB, or ten seconds
// after the call. An address that may not be reached gives ErrRefused.
func (c *Client) Do(request *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithTimeout(request.Context(), c.timeout)
	// Not http.Client, which fails on a Location that browsers follow but net/url cannot parse.
	response, err := c.transport.RoundTrip(request.WithContext(ctx))
	if err != nil {
		cancel()
		return nil, err
	}
	response.Body = timedBody{http.MaxBytesReader(nil, response.Body, maxBodyBytes), cancel}
	return response, nil
}

type timedBody struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (b timedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
