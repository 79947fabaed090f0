package redirect

import (
	"context"
	"crypto/subtle"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"time"

	"waypost/internal/edge/codes"
	"waypost/redirect/lookup"
)

const minHandoverToken = 32

// handover gives certificates to a proxy on this machine that ends TLS in the node's place. They come
// from the node's own cache, so HTTPS outlives an outage of the API as it does without the proxy.
type handover struct {
	handler *handler
	token   []byte
}

func isLoopback(addr string) bool {
	parsed, err := netip.ParseAddrPort(addr)
	return err == nil && parsed.Addr().IsLoopback()
}

// handOver serves until ctx ends.
func (n *Node) handOver(ctx context.Context, s *Settings) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.HandoverAddr)
	if err != nil {
		return fmt.Errorf("WAYPOST_REDIRECT_HANDOVER_ADDR: %w", err)
	}
	server := &http.Server{Handler: handover{n.handler, []byte(s.HandoverToken)}, ReadHeaderTimeout: 5 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	n.running.Go(func() { _ = server.Serve(listener) }) // It fails only by being closed.
	return nil
}

// ServeHTTP answers Caddy's `get_certificate http` with the chain and the key.
func (o handover) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	if _, token, _ := req.BasicAuth(); subtle.ConstantTimeCompare([]byte(token), o.token) != 1 {
		http.Error(w, "the password is not WAYPOST_REDIRECT_HANDOVER_TOKEN", http.StatusUnauthorized)
		return
	}
	h := o.handler
	r := h.requests.Get().(*request)
	defer h.requests.Put(r)
	r.client = netip.IPv6Loopback()
	r.search.At = h.now()
	r.search.Hostname = codes.CanonicalHost(r.search.Hostname[:0], []byte(req.URL.Query().Get("server_name")))
	if !couldBeHostname(r.search.Hostname) {
		http.Error(w, "server_name is not a hostname", http.StatusNotFound)
		return
	}
	certificate, outcome := h.store.FindCertificate(&r.search)
	if outcome == lookup.Absent {
		http.Error(w, errNoCertificate.Error(), http.StatusNotFound)
		return
	} else if certificate == nil {
		http.Error(w, "the certificate cannot be read now", http.StatusServiceUnavailable)
		return
	}
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	// A failed write means that the proxy has gone.
	for _, link := range certificate.Certificate {
		_ = pem.Encode(w, &pem.Block{Type: "CERTIFICATE", Bytes: link})
	}
	_ = pem.Encode(w, &pem.Block{Type: "PRIVATE KEY", Bytes: key})
}
