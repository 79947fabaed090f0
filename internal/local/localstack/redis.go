package localstack

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"waypost/internal/local/process"
)

const (
	redisUser         = "default"
	redisReadOnlyUser = "redirect"

	// ReadOnlyACL is all that a redirect node may do.
	ReadOnlyACL = "%R~* -@all +get +mget +xread +xrange +xrevrange +xinfo +ping +hello +select +info " +
		"+cluster|slots +readonly"
)

// Redis describes a private Redis server. It saves nothing by itself, since all that it holds is
// rebuilt from Postgres, but it loads a dump.rdb that it finds in Dir.
type Redis struct {
	Dir              string
	Port             int
	Password         string
	ReadOnlyPassword string
	// Log, if set, receives the server's output.
	Log io.Writer
}

// URL returns the server's address with the full user's password.
func (r Redis) URL() string { return r.url(redisUser, r.Password) }

// ReadOnlyURL returns the server's address with the password of the user that ReadOnlyACL binds.
func (r Redis) ReadOnlyURL() string { return r.url(redisReadOnlyUser, r.ReadOnlyPassword) }

// Evict ends a server that an earlier owner of the folder left running.
func (r Redis) Evict() error {
	_, err := process.Evict(r.record(), syscall.SIGTERM, evictGrace)
	return err
}

// Start runs the server and waits until it has loaded its data. The server outlives ctx.
func (r Redis) Start(ctx context.Context) (*process.Process, error) {
	bin, err := findRedis(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.Evict(); err != nil {
		return nil, err
	}
	if err := CheckPort(Loopback, r.Port); err != nil {
		return nil, fmt.Errorf("start redis: %w", err)
	}
	if err := os.MkdirAll(r.Dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.WriteFile(filepath.Join(r.Dir, "redis.conf"), []byte(r.config()), 0o600); err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(context.WithoutCancel(ctx), bin, "./redis.conf")
	cmd.Dir = r.Dir
	cmd.Env = serverEnv()
	spec := process.Spec{Name: "redis", Cmd: cmd, Output: r.Log, StopSignal: syscall.SIGTERM, Record: r.record()}
	return startServer(ctx, spec, r.ping)
}

func (r Redis) record() string { return filepath.Join(r.Dir, "process") }

func (r Redis) url(user, password string) string {
	u := url.URL{Scheme: "redis", User: url.UserPassword(user, password), Host: Addr(Loopback, r.Port)}
	return u.String()
}

func (r Redis) config() string {
	return fmt.Sprintf(`bind %s
port %d
dir ./
save ""
appendonly no
maxmemory-policy noeviction
user %s on #%x ~* &* +@all
user %s on #%x %s
`, Loopback, r.Port,
		redisUser, sha256.Sum256([]byte(r.Password)),
		redisReadOnlyUser, sha256.Sum256([]byte(r.ReadOnlyPassword)), ReadOnlyACL)
}

// ping speaks the protocol itself, because a client library would log and back off on each of the
// refused connections that are expected here.
func (r Redis) ping(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", Addr(Loopback, r.Port))
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if _, err := fmt.Fprintf(conn, "*2\r\n$4\r\nAUTH\r\n$%d\r\n%s\r\nPING\r\n", len(r.Password),
		r.Password); err != nil {
		return err
	}
	replies := bufio.NewReader(conn)
	for range 2 {
		reply, err := replies.ReadString('\n')
		if err != nil {
			return err
		}
		if !strings.HasPrefix(reply, "+") {
			return fmt.Errorf("redis answered %q", strings.TrimSpace(reply))
		}
	}
	return nil
}
