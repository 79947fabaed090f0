// Package pebbletest owns a certificate authority for tests: Pebble on loopback, behind a front
// through which a test can fail, delay or count its requests.
package pebbletest

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
	"waypost/internal/testkit/testenv"
)

// What the paths of Pebble's endpoints begin with.
const (
	Anything    = "/"
	NewAccount  = "/sign-me-up"
	NewOrder    = "/order-plz"
	Challenge   = "/chalZ/"
	Finalize    = "/finalize-order/"
	RenewalInfo = "/draft-ietf-acme-ari-03/renewalInfo/"
)

// Options say where the authority validates.
type Options struct {
	// Resolver is the only DNS server that it asks.
	Resolver string
	// HTTPPort stands for port 80.
	HTTPPort int
	// Lifetime is 90 days unless set.
	Lifetime time.Duration
}

// Authority is a running Pebble.
type Authority struct {
	// Directory and RootsFile are for WAYPOST_ACME_DIRECTORY and WAYPOST_ACME_ROOTS_FILE.
	Directory, RootsFile string
	// Roots is what its certificates chain to.
	Roots *x509.CertPool
	// Pebble passes a request on, for a handler that only adds to that.
	Pebble http.Handler

	mutex    sync.Mutex
	handlers map[string]http.HandlerFunc
	paths    []string
}

// Start runs an authority until the test ends.
func Start(t testing.TB, o Options) *Authority {
	t.Helper()
	require.NotEmpty(t, o.Resolver, "Pebble would ask the system's resolver")
	a := &Authority{handlers: map[string]http.HandlerFunc{}}
	front := httptest.NewTLSServer(http.HandlerFunc(a.serve))
	t.Cleanup(front.Close)

	// Pebble borrows the front's certificate, so that one client trusts both.
	dir := t.TempDir()
	key, err := x509.MarshalPKCS8PrivateKey(front.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	a.RootsFile = write(t, dir, "front.pem",
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: front.Certificate().Raw}))
	addr, management := localstack.Addr(localstack.Loopback, testenv.FreePort(t)), localstack.Addr(localstack.Loopback,
		testenv.FreePort(t))
	config, err := json.Marshal(map[string]any{"pebble": map[string]any{
		"listenAddress": addr, "managementListenAddress": management, "httpPort": o.HTTPPort, "keyAlgorithm": "ecdsa",
		"certificate": a.RootsFile,
		"privateKey":  write(t, dir, "key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})),
		"profiles":    map[string]any{"default": map[string]any{"validityPeriod": int(o.Lifetime.Seconds())}},
	}})
	require.NoError(t, err)

	cmd := exec.CommandContext(context.WithoutCancel(t.Context()), "pebble", "-config",
		write(t, dir, "config.json", config), "-dnsserver", o.Resolver)
	cmd.Env = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "PEBBLE_AUTHZREUSE=0"}
	pebble, err := process.Start(process.Spec{Name: "pebble", Cmd: cmd, StopSignal: syscall.SIGKILL})
	require.NoError(t, err, "run the tests under `scripts/with.sh pebble --`")
	t.Cleanup(pebble.Kill)

	starting, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.NoError(t, pebble.AwaitReady(starting, func(ctx context.Context) error {
		if _, err := get(ctx, front.Client(), "https://"+addr+"/dir"); err != nil {
			return err
		}
		root, err := get(ctx, front.Client(), "https://"+management+"/roots/0")
		a.Roots = x509.NewCertPool()
		a.Roots.AppendCertsFromPEM(root)
		return err
	}))
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "https", Host: addr})
	proxy.Transport = front.Client().Transport
	// The ACME library remembers directories by URL, and a later test may be given the same port.
	a.Pebble, a.Directory = proxy, fmt.Sprintf("%s/dir?pebble=%d", front.URL, pebble.PID())
	return a
}

// Handle answers in Pebble's place for paths that begin so. Nil ends that.
func (a *Authority) Handle(prefix string, handler http.HandlerFunc) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.handlers[prefix] = handler; handler == nil {
		delete(a.handlers, prefix)
	}
}

// Advise sets the renewal window of every certificate.
func (a *Authority) Advise(start, end time.Time) {
	a.Handle(RenewalInfo, func(w http.ResponseWriter, _ *http.Request) { Window(w, start, end) })
}

// Window answers a request for renewal information.
func Window(w http.ResponseWriter, start, end time.Time) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"suggestedWindow": map[string]time.Time{"start": start, "end": end}})
}

// Requests counts those so far whose path begins so.
func (a *Authority) Requests(prefix string) (count int) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, path := range a.paths {
		if strings.HasPrefix(path, prefix) {
			count++
		}
	}
	return count
}

// HangUp is a handler for an authority that is down.
func HangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func (a *Authority) serve(w http.ResponseWriter, r *http.Request) {
	a.mutex.Lock()
	a.paths = append(a.paths, r.URL.Path)
	handler, longest := a.Pebble, 0
	for prefix, candidate := range a.handlers {
		if strings.HasPrefix(r.URL.Path, prefix) && len(prefix) > longest {
			handler, longest = candidate, len(prefix)
		}
	}
	a.mutex.Unlock()
	handler.ServeHTTP(w, r)
}

func write(t testing.TB, dir, name string, content []byte) string {
	t.Helper()
	path := filepath.Join(dir, name)
	require.NoError(t, os.WriteFile(path, content, 0o600))
	return path
}

func get(ctx context.Context, client *http.Client, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
