package redirect

import (
	"crypto/tls"
	"errors"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/core/keyring"
	"waypost/internal/edge/codes"
	"waypost/redirect/lookup"
)

var (
	errNoCertificate = errors.New("no certificate for the name")
	// A fatal unrecognized_name alert. The library sends one only after the key exchange, which is the costly part.
	unrecognizedName = []byte{21, 3, 3, 0, 2, 2, 112}
	onlyHTTP1        = []string{"http/1.1"}
)

// handshakes chooses each connection's certificate by the name in its hello.
type handshakes struct {
	handler *handler
	counts  [len(helloResults)]atomic.Uint64
	config  *tls.Config

	keys keyring.Keyring
	// period is the one whose ticket keys the config has.
	mu     sync.Mutex
	period int64
}

// A ticket is sealed with the key of its period, and opens during the next ticketPeriods too.
const (
	ticketPeriod  = 6 * time.Hour
	ticketPeriods = 4
)

func newHandshakes(h *handler, keys keyring.Keyring) *handshakes {
	t := &handshakes{handler: h, keys: keys}
	t.config = &tls.Config{MinVersion: tls.VersionTLS12, GetConfigForClient: t.configure}
	return t
}

// rotateTickets derives the keys from the time, so that all nodes agree on them with no word between them.
func (t *handshakes) rotateTickets() {
	now := t.handler.now().Unix() / int64(ticketPeriod.Seconds())
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.period == now {
		return
	}
	var keys [][32]byte
	add := func(period int64) {
		for _, key := range t.keys.Derive("tickets " + strconv.FormatInt(period, 10)) {
			keys = append(keys, [32]byte(key))
		}
	}
	for age := range int64(ticketPeriods + 1) {
		add(now - age)
	}
	add(now + 1) // Another node's clock may be ahead.
	t.period = now
	t.config.SetSessionTicketKeys(keys)
}

var helloResults = [...]string{
	lookup.Found: "served", lookup.Absent: "unknown", lookup.Unavailable: "unavailable", lookup.Refused: "limited",
}

func (t *handshakes) secure(listener net.Listener) net.Listener {
	return tls.NewListener(listener, t.config)
}

func (t *handshakes) configure(hello *tls.ClientHelloInfo) (*tls.Config, error) {
	certificate, outcome := t.find(hello)
	t.counts[outcome].Add(1)
	if outcome == lookup.Absent {
		_, _ = hello.Conn.Write(unrecognizedName) // The handshake fails either way.
	}
	if certificate == nil {
		return nil, errNoCertificate
	}
	t.rotateTickets()
	return &tls.Config{
		MinVersion: tls.VersionTLS12, NextProtos: onlyHTTP1, Certificates: []tls.Certificate{*certificate},
	}, nil
}

func (t *handshakes) find(hello *tls.ClientHelloInfo) (*tls.Certificate, lookup.Outcome) {
	h := t.handler
	r := h.requests.Get().(*request)
	defer h.requests.Put(r)
	r.client = peerOf(hello.Conn.RemoteAddr())
	r.search.At = h.now()
	r.search.Hostname = codes.CanonicalHost(r.search.Hostname[:0], []byte(hello.ServerName))
	if !couldBeHostname(r.search.Hostname) {
		return nil, lookup.Absent
	}
	certificate, outcome := h.store.FindCertificate(&r.search)
	if !h.proxies.Trusts(r.client) { // a hello does not say which of a proxy's clients sent it
		h.chargeForWaste(r)
	}
	return certificate, outcome
}

func (t *handshakes) register(registry prometheus.Registerer) {
	for outcome, result := range helloResults {
		registry.MustRegister(prometheus.NewCounterFunc(prometheus.CounterOpts{
			Name:        "waypost_redirect_tls_hellos_total",
			Help:        "TLS handshakes begun, by whether the name had a certificate.",
			ConstLabels: prometheus.Labels{"result": result},
		}, func() float64 { return float64(t.counts[outcome].Load()) }))
	}
}
