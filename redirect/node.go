// Package redirect owns the redirect plane: a node that answers visitors from the projection and
// logs their clicks. It can write to no store. Package lookup finds a link's records, package
// answer decides what they mean, and this one speaks HTTP.
package redirect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"waypost/internal/core/admin"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/geoip"
	"waypost/redirect/lookup"
)

// drainTimeout bounds the wait for requests under way, which only a slow client makes long.
const drainTimeout = 3 * time.Second

// Options are what a test may replace. Both have defaults.
type Options struct {
	Now func() time.Time
	Log *slog.Logger
}

// Node is a running redirect server.
type Node struct {
	drainDelay time.Duration
	handler    *handler
	server     *fasthttp.Server
	listeners  []net.Listener
	tlsAddr    net.Addr
	admin      *admin.Server

	cancel  context.CancelFunc
	running sync.WaitGroup
	close   func() error
}

// Start listens and serves until Close. It does not wait for Redis; /readyz does.
func Start(ctx context.Context, s Settings, options Options) (*Node, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Now == nil {
		options.Now = time.Now
	}
	n := &Node{drainDelay: s.DrainDelay, handler: newHandler(&s, options.Now)}
	n.close = sync.OnceValue(n.drain)
	ctx, n.cancel = context.WithCancel(context.WithoutCancel(ctx))
	if err := n.open(ctx, &s, options); err != nil {
		return nil, errors.Join(err, n.release())
	}
	n.server = newServer(n.handler.serve, options.Log)
	for _, listener := range n.listeners {
		n.running.Go(func() { _ = n.server.Serve(listener) }) // The listener fails only by being closed.
	}
	if s.ReplicaURL == "" {
		options.Log.Warn("WAYPOST_REDIRECT_REPLICA_URL is not set, so no stop arrives while Redis is down")
	}
	options.Log.Info("serving redirects", "addr", n.Addr().String(), "admin", n.AdminAddr().String(),
		"caching", s.CachingMode)
	return n, nil
}

func (n *Node) open(ctx context.Context, s *Settings, options Options) (err error) {
	h := n.handler
	registry := admin.NewRegistry()
	registry.MustRegister(&h.counts)
	sources := lookup.Options{RedisURL: s.RedisURL, ReplicaURL: s.ReplicaURL, Now: options.Now, Log: options.Log}
	if s.usesCertificates() {
		sources.CertificateKey = s.CertificateKey
	}
	if h.store, err = lookup.Open(ctx, sources); err != nil {
		return err
	}
	h.store.Register(registry)
	h.places = geoip.Open(s.GeoIPDB, options.Log)
	n.running.Go(func() { h.places.Watch(ctx) })
	// Not waited for, as a stuck disk must not hold up a stop.
	go h.keepTelling(ctx, s.ClickDir, options.Log)
	if s.logsClicks() {
		log, err := clicklog.Open(clicklog.Options{
			Dir: s.ClickDir, MaxBytes: s.ClickLogMaxBytes, MaxAge: s.ClickLogMaxAge, Now: options.Now, Log: options.Log,
		})
		if err != nil {
			return err
		}
		registry.MustRegister(log)
		h.clicks = &clickRecorder{
			log: log, served: clicklog.StartCounter(s.ClickDir, options.Now),
		}
	} else {
		n.running.Go(func() { h.followSharing(ctx, options.Log) })
	}
	if n.listeners, err = listen(ctx, s.Addr, options.Log); err != nil {
		return fmt.Errorf("WAYPOST_REDIRECT_ADDR: %w", err)
	}
	if s.TLSAddr != "" {
		listeners, err := listen(ctx, s.TLSAddr, options.Log)
		if err != nil {
			return fmt.Errorf("WAYPOST_REDIRECT_TLS_ADDR: %w", err)
		}
		hellos := newHandshakes(h, s.CertificateKey)
		hellos.register(registry)
		for _, listener := range listeners {
			n.listeners = append(n.listeners, hellos.secure(listener))
		}
		n.tlsAddr = listeners[0].Addr()
		options.Log.Info("serving TLS", "addr", n.tlsAddr.String())
	}
	if s.HandoverAddr != "" {
		if err := n.handOver(ctx, s); err != nil {
			return err
		}
	}
	n.admin, err = admin.Listen(ctx, s.AdminAddr, registry, n.ready)
	return err
}

// Addr is where visitors are served.
func (n *Node) Addr() net.Addr { return n.listeners[0].Addr() }

// TLSAddr is where visitors are served over TLS, or nil.
func (n *Node) TLSAddr() net.Addr { return n.tlsAddr }

// AdminAddr is where /healthz, /readyz and /metrics are served.
func (n *Node) AdminAddr() net.Addr { return n.admin.Addr() }

func (n *Node) ready(context.Context) error {
	if n.handler.draining.Load() {
		return errors.New("shutting down")
	}
	return n.handler.store.Ready()
}

// Close fails /readyz, serves on for the drain delay, finishes the requests under way and writes
// out their clicks.
func (n *Node) Close() error { return n.close() }

func (n *Node) drain() error {
	n.handler.draining.Store(true)
	time.Sleep(n.drainDelay)
	ctx, cancel := context.WithTimeout(context.Background(), drainTimeout)
	defer cancel()
	_ = n.server.ShutdownWithContext(ctx) // Whoever is still sending a request by then gets no answer.
	return n.release()
}

// release closes whatever open got as far as.
func (n *Node) release() (err error) {
	for _, listener := range n.listeners {
		_ = listener.Close() // The server has usually closed it.
	}
	n.cancel()
	n.running.Wait()
	if n.handler.clicks != nil {
		n.handler.clicks.served.Close()
		err = n.handler.clicks.log.Close()
	}
	if n.handler.store != nil {
		n.handler.store.Close()
	}
	if n.admin != nil {
		n.admin.Close()
	}
	return err
}
