package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
)

// The server under test and wrk each get a core.
var (
	onServerCore = []string{"taskset", "-c", "0"}
	onLoadCore   = []string{"taskset", "-c", "1"}
	onAnyCore    []string
)

// server is a redirect node or nginx.
type server struct {
	*process.Process
	name, addr string
	// tlsAddr is empty unless the server has TLS.
	tlsAddr string
	// adminAddr and readyAfter are a node's.
	adminAddr  string
	readyAfter time.Duration
}

func freeAddr() (string, error) {
	port, err := localstack.FreePort(localstack.Loopback)
	return localstack.Addr(localstack.Loopback, port), err
}

// startNode runs a node with click logging, GeoIP and rate limits on, unless env says otherwise.
func (in *installation) startNode(ctx context.Context, core []string, env ...string) (s *server, err error) {
	s = &server{name: "waypost"}
	if s.addr, err = freeAddr(); err != nil {
		return nil, err
	}
	if s.adminAddr, err = freeAddr(); err != nil {
		return nil, err
	}
	geoIP, err := in.geoIPFile()
	if err != nil {
		return nil, err
	}
	began := time.Now()
	s.Process, err = in.run(ctx, "waypost-redirect", append([]string{
		"WAYPOST_REDIRECT_ADDR=" + s.addr, "WAYPOST_ADMIN_ADDR=" + s.adminAddr,
		"WAYPOST_REDIRECT_REDIS_URL=" + in.local.RedirectRedisURL,
		"WAYPOST_REDIRECT_REPLICA_URL=" + in.local.RedirectReplicaURL,
		"WAYPOST_CLICK_DIR=" + filepath.Join(in.dir, "clicks-"+s.addr), "WAYPOST_VISITOR_KEY=a key for the benchmarks",
		"WAYPOST_GEOIP_DB=" + geoIP, "WAYPOST_TRUSTED_PROXIES=" + localstack.Loopback, "WAYPOST_DRAIN_DELAY=0s",
	}, env...), append(slices.Clone(core), filepath.Join(in.bin, "waypost-redirect"))...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = s.AwaitReady(ctx, func(ctx context.Context) error {
		_, err := s.admin(ctx, "/readyz")
		return err
	})
	s.readyAfter = time.Since(began)
	return s, err
}

// nginx logs the fields that a click holds. It neither locates nor hashes the visitor.
const nginxConfig = `daemon off;
master_process off;
user root; # Its one process stays who it is, but the default names a group that may not exist.
pid nginx.pid;
error_log stderr;
events { worker_connections 4096; }
http {
	client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp; uwsgi_temp_path tmp; scgi_temp_path tmp;
	log_format click '$msec $host $uri $request_method $http_x_forwarded_for '
		'"$http_referer" "$http_user_agent" "$http_accept_language"';
	access_log access.log click buffer=256k flush=1s;
	keepalive_requests 1000000000;
	server_tokens off;
	map_hash_max_size 1048576;
	map_hash_bucket_size 128;
	map $uri $destination {
%s	}
	server {
		listen %s backlog=4096;
		%s
		location / {
			if ($destination = "") { return 404; }
			add_header Cache-Control "private, max-age=0";
			return 302 $destination;
		}
	}
}
`

// startNginx serves the seeded links from a map. The directives go in its server block.
func (in *installation) startNginx(ctx context.Context, directives ...string) (s *server, err error) {
	s = &server{name: "nginx"}
	if s.addr, err = freeAddr(); err != nil {
		return nil, err
	}
	var links strings.Builder
	for n := 1; n <= in.seeded; n++ {
		fmt.Fprintf(&links, "\t\t/%s %q;\n", code(n), destination(n))
	}
	config := filepath.Join(in.dir, "nginx.conf")
	if err := os.WriteFile(config,
		fmt.Appendf(nil, nginxConfig, links.String(), s.addr, strings.Join(directives, "\n")), 0o600); err != nil {
		return nil, err
	}
	s.Process, err = in.run(ctx, "nginx", nil,
		append(slices.Clone(onServerCore), "nginx", "-e", "stderr", "-p", in.dir, "-c", config)...)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	return s, s.AwaitReady(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", s.addr)
		if err != nil {
			return err
		}
		return conn.Close()
	})
}

func (s *server) admin(ctx context.Context, path string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+s.adminAddr+path, nil)
	if err != nil {
		return nil, err
	}
	return fetch(request)
}

// metrics is a node's /metrics page.
type metrics string

func (s *server) metrics(ctx context.Context) (metrics, error) {
	page, err := s.admin(ctx, "/metrics")
	return metrics(page), err
}

// sum adds up the series of a metric whose labels hold a text.
func (m metrics) sum(name, labels string) (total float64) {
	for line := range strings.Lines(string(m)) {
		if series, text, _ := strings.Cut(strings.TrimSpace(line), " "); strings.HasPrefix(series, name) &&
			strings.Contains(series, labels) {
			value, _ := strconv.ParseFloat(text, 64) // Prometheus wrote it.
			total += value
		}
	}
	return total
}

// cpuTime is what all threads of a process have used, in the kernel too.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	afterName := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	var user, system int
	_, err = fmt.Sscan(afterName[11]+" "+afterName[12], &user, &system)
	const tick = 10 * time.Millisecond
	return time.Duration(user+system) * tick, err
}

// numberAfter reads the number that follows a label in a listing.
func numberAfter(listing, label string) (number float64, err error) {
	_, rest, _ := strings.Cut(listing, label)
	if _, err = fmt.Sscan(rest, &number); err != nil {
		err = fmt.Errorf("find %q: %w", label, err)
	}
	return number, err
}

// peakMemory is the most bytes that the server has had resident.
func (s *server) peakMemory() (float64, error) { return peakMemoryOf(s.PID()) }

func peakMemoryOf(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	kibibytes, err := numberAfter(string(status), "VmHWM:")
	return kibibytes * 1024, err
}
