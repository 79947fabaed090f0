package main

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"waypost/e2e/harness"
	"waypost/internal/core/settings"
	"waypost/internal/local/process"
	"waypost/internal/local/up"
)

const (
	startTimeout = 2 * time.Minute
	stopGrace    = 30 * time.Second
)

// installation is a `waypost up` in a scratch folder, and the servers that were started beside it.
type installation struct {
	// searchable keeps the search index, which is slow to build and which redirects do not use.
	searchable bool
	bin, dir   string
	local      up.Local
	// clickHouse is the address of the clicks, unless they are in Postgres.
	clickHouse string
	db         *pgx.Conn
	redis      *redis.Client
	processes  []*process.Process
	// cluster is set where single processes take the place of `waypost up`.
	cluster *harness.Cluster
	// tenant owns the seeded links.
	tenant tenant
	seeded int
}

func (in *installation) start(ctx context.Context, more ...string) (err error) {
	if in.dir, err = os.MkdirTemp("", "waypost-bench-"); err != nil {
		return err
	}
	data := filepath.Join(in.dir, "data")
	env := []string{"WAYPOST_RATE_LIMITS=off", "WAYPOST_FETCH_DESTINATIONS=off"}
	for _, setting := range more {
		env = append(env, settings.Prefix+setting)
	}
	stack, err := in.run(ctx, "waypost up", env,
		filepath.Join(in.bin, "waypost"), "up", "--data", data, "--api-port", "0", "--redirect-port", "0")
	if err != nil {
		return err
	}
	starting, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	err = stack.AwaitReady(starting, func(context.Context) (err error) {
		in.local, err = up.ReadLocal(data)
		return err
	})
	if err != nil {
		return err
	}
	return in.connect(ctx)
}

// restartAsCluster replaces the installation with single processes. beforeServe may change their addresses.
func (in *installation) restartAsCluster(
	ctx context.Context, env harness.Env, beforeServe func(*harness.Cluster) error,
) (err error) {
	err = errors.Join(in.close(), os.Setenv("WAYPOST_BIN_DIR", in.bin))
	if *in = (installation{bin: in.bin}); err != nil {
		return err
	}
	if in.dir, err = os.MkdirTemp("", "waypost-bench-"); err != nil {
		return err
	}
	env["SHORT_URL"], env["RATE_LIMITS"] = "http://"+hostname, "off"
	if in.cluster, err = harness.StartStores(ctx, in.dir, env, harness.Stores{}); err != nil {
		return err
	}
	c := in.cluster
	if err := errors.Join(beforeServe(c), c.StartAPI(ctx)); err != nil {
		return err
	}
	in.local = up.Local{
		APIURL: c.Serve.URL, OperatorKey: c.Operator.Key, DatabaseURL: c.DatabaseURL, RedisURL: c.RedisURL,
		RedirectRedisURL: c.RedirectRedisURL,
	}
	return in.connect(ctx)
}

func (in *installation) connect(ctx context.Context) error {
	options, err := redis.ParseURL(in.local.RedisURL)
	if err != nil {
		return err
	}
	options.ReadTimeout = time.Minute // emptying a million keys takes a while
	in.redis = redis.NewClient(options)
	if in.db, err = pgx.Connect(ctx, in.local.DatabaseURL); err != nil {
		return err
	}
	in.tenant, err = in.provision(ctx, seededTenant)
	return err
}

// run starts a program, which close stops. The caller's own WAYPOST_* settings do not reach it.
func (in *installation) run(
	ctx context.Context, name string, env []string, command ...string,
) (*process.Process, error) {
	cmd := exec.CommandContext(context.WithoutCancel(ctx), command[0], command[1:]...)
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, settings.Prefix)
	})
	cmd.Env = slices.Concat(inherited, env)
	started, err := process.Start(process.Spec{Name: name, Cmd: cmd, StopSignal: syscall.SIGTERM})
	if err == nil {
		in.processes = append(in.processes, started)
	}
	return started, err
}

// restart replaces the installation with one that has more settings, given without their prefix.
func (in *installation) restart(ctx context.Context, more ...string) error {
	err := in.close()
	*in = installation{bin: in.bin}
	return errors.Join(err, in.start(ctx, more...))
}

func (in *installation) close() (err error) {
	if in.db != nil {
		err = in.db.Close(context.Background())
	}
	if in.redis != nil {
		err = errors.Join(err, in.redis.Close())
	}
	for _, p := range slices.Backward(in.processes) {
		p.Stop(stopGrace)
	}
	if in.cluster != nil {
		in.cluster.Close()
	}
	return errors.Join(err, os.RemoveAll(in.dir))
}
