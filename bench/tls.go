package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

const handshakers = 16

// Both servers then use TLS 1.3 with AES-128.
const nginxTLS = `listen %s ssl backlog=4096;
		ssl_certificate chain.pem;
		ssl_certificate_key key.pem;
		ssl_protocols TLSv1.3;
		ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;`

func (in *installation) startTLSNode(ctx context.Context) (*server, error) {
	addr, err := freeAddr()
	if err != nil {
		return nil, err
	}
	node, err := in.startNode(ctx, onServerCore, "WAYPOST_REDIRECT_TLS_ADDR="+addr,
		"WAYPOST_CERTIFICATE_KEY="+certificateKey)
	if err != nil {
		return nil, err
	}
	node.tlsAddr = addr
	return node, nil
}

// startTLSPair returns nginx and a warm node, with one certificate.
func (b *bench) startTLSPair(ctx context.Context) (nginx, node *server, err error) {
	ca, err := newAuthority()
	if err != nil {
		return nil, nil, err
	}
	certificate, err := ca.issue(hostname)
	if err != nil {
		return nil, nil, err
	}
	addr, err := freeAddr()
	err = errors.Join(err, b.installCertificates(ctx, map[string]issued{hostname: certificate}),
		os.WriteFile(filepath.Join(b.dir, "chain.pem"), certificate.chain, 0o600),
		os.WriteFile(filepath.Join(b.dir, "key.pem"), certificate.key, 0o600))
	if err != nil {
		return nil, nil, err
	}
	if err = b.seed(ctx, usualLinks); err != nil {
		return nil, nil, err
	}
	if nginx, err = b.startNginx(ctx, fmt.Sprintf(nginxTLS, addr)); err != nil {
		return nil, nil, err
	}
	nginx.tlsAddr = addr
	if node, err = b.startTLSNode(ctx); err != nil {
		return nil, nil, err
	}
	return nginx, node, warm(ctx, node, usualLinks)
}

func overTLS(ctx context.Context, b *bench) error {
	nginx, node, err := b.startTLSPair(ctx)
	if err != nil {
		return err
	}
	l := load{pattern: "zipf", links: usualLinks, secure: true}
	requests, err := b.compare([2]string{"nginx, keep-alive", "waypost, keep-alive"},
		[2]contender{b.under(ctx, nginx, l), b.under(ctx, node, l)})
	if err != nil {
		return err
	}
	b.showRatios(requests)
	shaking := func(s *server) contender { return func(int) (result, error) { return b.shakeHands(ctx, s) } }
	handshakes, err := b.compare([2]string{"nginx, full handshakes", "waypost, full handshakes"},
		[2]contender{shaking(nginx), shaking(node)})
	if err != nil {
		return err
	}
	b.showRatios(handshakes)
	b.atLeast("requests/s against nginx", "%.2f", requests.rate, 0.9)
	b.atLeast("handshakes/s against nginx", "%.2f", handshakes.rate, 0.9)
	return checkClicksLogged(ctx, node)
}

// firstVisit takes a server's session tickets, as a browser does, and never offers one.
type firstVisit struct{}

func (firstVisit) Get(string) (*tls.ClientSessionState, bool) { return nil, false }
func (firstVisit) Put(string, *tls.ClientSessionState)        {}

// visitOverTLS asks for a path on a connection of its own, and fails unless it is redirected.
func visitOverTLS(s *server, name, path string) error {
	client := fasthttp.HostClient{Addr: s.tlsAddr, IsTLS: true, ReadTimeout: 10 * time.Second, TLSConfig: &tls.Config{
		ServerName: name, ClientSessionCache: firstVisit{}, CurvePreferences: []tls.CurveID{tls.X25519},
		InsecureSkipVerify: true, // The server is ours, and checking its chain would make the client the limit.
	}}
	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)
	request.SetRequestURI("https://" + name + path)
	request.SetConnectionClose()
	err := client.Do(request, response)
	if err == nil && response.StatusCode() != http.StatusFound {
		err = fmt.Errorf("%s%s answered %d", name, path, response.StatusCode())
	}
	return err
}

// shakeHands runs a round of first visits. wrk cannot, as it resumes its sessions.
func (b *bench) shakeHands(ctx context.Context, s *server) (result, error) {
	before, err := cpuTime(s.PID())
	if err != nil {
		return result{}, err
	}
	began := time.Now()
	var latencies [handshakers][]time.Duration
	group, ctx := errgroup.WithContext(ctx)
	for i := range latencies {
		group.Go(func() error {
			for at := began; at.Sub(began) < b.round && ctx.Err() == nil; at = time.Now() {
				if err := visitOverTLS(s, hostname, "/"+code(zipfRank(usualLinks))); err != nil {
					return err
				}
				latencies[i] = append(latencies[i], time.Since(at))
			}
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return result{}, err
	}
	took, all := time.Since(began), slices.Concat(latencies[:]...)
	after, err := cpuTime(s.PID())
	count := float64(len(all))
	return result{
		count / took.Seconds(), milliseconds(quantile(all, 0.99)), float64((after - before).Microseconds()) / count,
	}, err
}
