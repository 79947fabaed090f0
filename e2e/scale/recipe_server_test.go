//go:build scale

package scale

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/localstack"
	"waypost/internal/local/process"
	"waypost/internal/testkit/dnstest"
	"waypost/internal/testkit/pebbletest"
	"waypost/internal/testkit/testenv"
)

const (
	recipeApp      = "app.wp.example"
	recipeShort    = "go.wp.example"
	recipeOperator = "operator@wp.example"
)

// emptyServer is a folder that stands for a machine. The commands that would change the real one are
// only noted, and the test plays systemd's part from the units that were installed.
type emptyServer struct {
	t                 *testing.T
	root, databaseURL string
	ports             map[string]int
	env               []string
	dns               *dnstest.Server
	ca                *pebbletest.Authority
	output            harness.Output
}

func newEmptyServer(t *testing.T) *emptyServer {
	t.Helper()
	s := &emptyServer{t: t, root: t.TempDir(), ports: map[string]int{}, dns: dnstest.Start(t)}
	for name := range strings.FieldsSeq(
		"HTTP HTTPS API REDIRECT HANDOVER POSTGRES REDIS SERVE_ADMIN REDIRECT_ADMIN SHIP_ADMIN MAIL") {
		s.ports[name] = testenv.FreePort(t)
		s.env = append(s.env, fmt.Sprintf("%s_PORT=%d", name, s.ports[name]))
	}
	s.dns.Set(recipeApp, "A", localstack.Loopback)
	s.dns.Set(recipeShort, "A", localstack.Loopback)
	s.ca = pebbletest.Start(t, pebbletest.Options{Resolver: s.dns.Addr, HTTPPort: s.ports["HTTP"]})

	postgres := localstack.Postgres{
		Dir: filepath.Join(t.TempDir(), "postgres"), Port: s.ports["POSTGRES"], Password: rand.Text(), Disposable: true,
	}
	running, err := postgres.Start(t.Context())
	require.NoError(t, err)
	t.Cleanup(func() { running.Stop(time.Minute) })
	// As in the package, the only role is postgres, and the name that the recipe gives its own is free.
	s.databaseURL = fmt.Sprintf("postgres://postgres:%s@%s/", postgres.Password, s.addr("POSTGRES"))
	outputOf(t, "", "", "psql", postgres.URL("postgres"), "-c",
		fmt.Sprintf("CREATE ROLE postgres SUPERUSER LOGIN PASSWORD '%s'", postgres.Password))
	outputOf(t, "", "", "psql", s.databaseURL, "-c", "ALTER ROLE waypost RENAME TO founder")

	for _, command := range []string{"apt-get", "systemctl", "systemd-sysusers", "chgrp"} {
		s.add("stand-ins/"+command, "#!/bin/sh\necho "+command+` "$@" >>"$ROOT/commands"`)
	}
	s.add("stand-ins/runuser",
		fmt.Sprintf("#!/bin/sh\nshift 3\nPGHOST=127.0.0.1 PGUSER=postgres PGPASSWORD=%s exec \"$@\"",
			postgres.Password))
	s.add("etc/redis/redis.conf", "bind 127.0.0.1\ndir "+s.root)
	s.add("etc/caddy/Caddyfile", "# The package's own")
	programs, err := harness.BinDir()
	require.NoError(t, err)
	s.env = append(s.env, "ROOT="+s.root, "HOME="+s.root, "PATH="+s.path("stand-ins")+":"+os.Getenv("PATH"),
		"PROGRAMS="+programs,
		"BIND=127.0.0.1", "ACME_DIRECTORY="+s.ca.Directory, "ACME_ROOTS="+s.ca.RootsFile,
		"WAYPOST_DNS_RESOLVER="+s.dns.Addr, "WAYPOST_FETCH_DESTINATIONS=off", "WAYPOST_DBIP_URL=http://"+s.addr("MAIL"))
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(s.output.String())
		}
	})
	return s
}

func (s *emptyServer) path(name string) string { return filepath.Join(s.root, name) }
func (s *emptyServer) addr(port string) string {
	return localstack.Addr(localstack.Loopback, s.ports[port])
}

func (s *emptyServer) read(name string) string {
	text, err := os.ReadFile(s.path(name))
	require.NoError(s.t, err)
	return string(text)
}

// add appends a line to a file, which it makes if need be.
func (s *emptyServer) add(name, line string) {
	old, _ := os.ReadFile(s.path(name))
	require.NoError(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o700))
	require.NoError(s.t, os.WriteFile(s.path(name), append(old, line+"\n"...), 0o700))
}

// setUp runs the recipe. Nothing listens at the mail server that it is given.
func (s *emptyServer) setUp(args ...string) (string, error) {
	return s.run("smtp://"+s.addr("MAIL")+"\nAma's Links\n", "../../deploy/server/setup.sh", args...)
}

func (s *emptyServer) run(input, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Env, cmd.Stdin = s.env, strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	return string(out), err
}

func (s *emptyServer) start(env []string, program string, args ...string) *process.Process {
	cmd := exec.CommandContext(context.WithoutCancel(s.t.Context()), program, args...)
	cmd.Env = slices.Concat(env, s.env)
	running, err := process.Start(process.Spec{Name: program, Cmd: cmd, Output: &s.output, StopSignal: syscall.SIGTERM})
	require.NoError(s.t, err)
	s.t.Cleanup(running.Kill)
	return running
}

func (s *emptyServer) startCaddy() *process.Process {
	return s.start(nil, "caddy", "run", "--config", s.path("etc/caddy/Caddyfile"))
}

// startUnit runs a unit that the recipe enabled, and waits until it is ready.
func (s *emptyServer) startUnit(name, adminPort string) *process.Process {
	require.Regexp(s.t, `(?m)^systemctl enable .*`+name, s.read("commands"))
	var env, command []string
	for _, line := range regexp.MustCompile(`(?m)^(EnvironmentFile|ExecStart)=(.+)$`).
		FindAllStringSubmatch(s.read("etc/systemd/system/"+name+".service"), -1) {
		if line[1] == "ExecStart" {
			command = strings.Fields(line[2])
		} else {
			env = append(env, strings.Split(strings.ReplaceAll(strings.TrimSpace(s.read(line[2])), `"`, ""), "\n")...)
		}
	}
	running := s.start(env, s.path(command[0]), command[1:]...)
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Minute)
	defer cancel()
	require.NoError(s.t, running.AwaitReady(ctx, harness.Admin("http://"+s.addr(adminPort)).Ready))
	return running
}
