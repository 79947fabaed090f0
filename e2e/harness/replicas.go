package harness

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/redis/go-redis/v9"

	"waypost/internal/local/localstack"
	"waypost/migrations"
)

// CopyPostgres gives a server that has not started the files of a standby, which will follow the primary at a URL.
func CopyPostgres(ctx context.Context, primary, standby localstack.Postgres, follows string) error {
	conn, err := pgx.Connect(ctx, primary.URL(localstack.MaintenanceDatabase))
	if err != nil {
		return err
	}
	var programs string
	err = conn.QueryRow(ctx, `SELECT setting FROM pg_config WHERE name = 'BINDIR'`).Scan(&programs)
	if err := errors.Join(err, conn.Close(ctx)); err != nil {
		return err
	}
	data := filepath.Join(standby.Dir, "data")
	said, err := exec.CommandContext(ctx, filepath.Join(programs, "pg_basebackup"), "--dbname", follows,
		"--pgdata", data, "--write-recovery-conf", "--checkpoint", "fast", "--no-sync").CombinedOutput()
	if err != nil {
		return fmt.Errorf("pg_basebackup: %w: %s", err, said)
	}
	// Root's Postgres runs under another account.
	original, err := os.Stat(filepath.Join(primary.Dir, "data"))
	if err != nil {
		return err
	}
	owner := original.Sys().(*syscall.Stat_t)
	return filepath.WalkDir(data, func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, int(owner.Uid), int(owner.Gid))
	})
}

// ReplicaURL returns a node's read-only way into the cluster's database.
func (c *Cluster) ReplicaURL(ctx context.Context) (string, error) {
	address, err := url.Parse(c.DatabaseURL)
	if err != nil {
		return "", err
	}
	address.User = url.UserPassword("node", c.visitorKey)
	return address.String(), migrations.AdmitNodes(ctx, c.DatabaseURL, address.String())
}

// AddrOf returns a URL's host:port.
func AddrOf(address string) string {
	parsed, _ := url.Parse(address) // The harness made it.
	return parsed.Host
}

// Via returns a URL with another host:port.
func Via(address, addr string) string { return strings.Replace(address, AddrOf(address), addr, 1) }

// StartRedisReplica returns once a new Redis has all that the one at host:port has. Both have the cluster's users.
func (c *Cluster) StartRedisReplica(ctx context.Context, name, follows string) (*Service, error) {
	config, log := c.redis, &Output{}
	ports, err := freePorts(1)
	if err != nil {
		return nil, err
	}
	config.Dir, config.Port, config.Log = filepath.Join(c.dir, name), ports[0], log
	replica := c.add(&Service{Name: name, Output: log, URL: config.URL(), start: config.Start})
	if err := replica.Start(ctx); err != nil {
		return nil, err
	}
	login := func(addr string) *redis.Client {
		return redis.NewClient(&redis.Options{Addr: addr, Password: config.Password})
	}
	client, primary := login(AddrOf(replica.URL)), login(follows)
	defer func() { _, _ = client.Close(), primary.Close() }()
	host, port, _ := net.SplitHostPort(follows)
	if err := errors.Join(primary.ConfigSet(ctx, "repl-diskless-sync-delay", "0").Err(),
		client.ConfigSet(ctx, "masterauth", config.Password).Err(),
		client.ReplicaOf(ctx, host, port).Err()); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	return replica, replica.AwaitReady(ctx, func(ctx context.Context) error {
		if info, err := client.Info(ctx, "replication").Result(); !strings.Contains(info, "master_link_status:up") {
			return errors.Join(err, errors.New("it does not follow its primary yet"))
		}
		return nil
	})
}
