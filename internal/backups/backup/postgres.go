package backup

import (
	"bytes"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"

	"waypost/internal/local/localstack"
)

// database is a connection, and what Postgres's own programs need to make another.
type database struct {
	*sql.DB
	major             int
	address, password string
}

func connect(ctx context.Context, databaseURL string) (*database, error) {
	address, err := withoutPassword(databaseURL)
	if err != nil {
		return nil, err
	}
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_DATABASE_URL: %w", err)
	}
	db := &database{DB: stdlib.OpenDB(*config.ConnConfig), address: address, password: config.ConnConfig.Password}
	if err := db.QueryRowContext(ctx, `
		SELECT current_setting('server_version_num')::integer / 10000`).Scan(&db.major); err != nil {
		db.close()
		return nil, fmt.Errorf("reach the database: %w", err)
	}
	return db, nil
}

func (db *database) close() { _ = db.Close() }

// sharedParameters mean the same to our driver and to Postgres's programs, which refuse any that they do not know.
var sharedParameters = map[string]bool{
	"host": true, "port": true, "user": true, "dbname": true, "options": true, "connect_timeout": true,
	"target_session_attrs": true,
	"passfile":             true, "service": true, "channel_binding": true, "require_auth": true,
	"sslmode": true, "sslcert": true, "sslkey": true, "sslrootcert": true, "sslsni": true, "sslnegotiation": true,
}

// withoutPassword returns an address that is fit for a command line, which every user of the machine can read.
func withoutPassword(databaseURL string) (string, error) {
	address, err := url.Parse(databaseURL)
	if err != nil || (address.Scheme != "postgres" && address.Scheme != "postgresql") {
		return "", errors.New("WAYPOST_DATABASE_URL must have the form postgres://USER:PASSWORD@HOST/DATABASE")
	}
	if address.User != nil {
		address.User = url.User(address.User.Username())
	}
	query := address.Query()
	maps.DeleteFunc(query, func(name string, _ []string) bool { return !sharedParameters[name] })
	address.RawQuery = strings.ReplaceAll(query.Encode(), "+", "%20") // They do not take + for a space.
	return address.String(), nil
}

func (db *database) program(ctx context.Context, name string, args ...string) (*exec.Cmd, error) {
	path, err := localstack.FindPostgresClient(ctx, name, db.major)
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, append(args, "--no-password", "--dbname="+db.address)...)
	cmd.Env = append(os.Environ(), "PGPASSWORD="+db.password)
	return cmd, nil
}

func run(cmd *exec.Cmd) error {
	var complaints bytes.Buffer
	cmd.Stderr = &complaints
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, bytes.TrimSpace(complaints.Bytes()))
	}
	return nil
}
