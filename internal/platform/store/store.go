// Package store owns the connection to Postgres, and the transaction that rows and jobs share.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"time"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivertype"

	"waypost/ent"
	_ "waypost/ent/runtime" // installs the tenant mixin
)

const (
	defaultPoolSize = 24
	connectTimeout  = 5 * time.Second
	// River skips the wake-up for a job that is queued this soon after another.
	wakeUpCooldown = 5 * time.Millisecond
)

// Store is one pool of connections, in the three shapes that its users need.
type Store struct {
	Pool *pgxpool.Pool
	SQL  *sql.DB
	Ent  *ent.Client
	// Jobs only inserts. The workers have their own client.
	Jobs JobClient
}

// JobClient is River's client. Its own type is generic, so every package that named it would compile it again.
type JobClient interface {
	Insert(context.Context, river.JobArgs, *river.InsertOpts) (*rivertype.JobInsertResult, error)
	InsertTx(context.Context, *sql.Tx, river.JobArgs, *river.InsertOpts) (*rivertype.JobInsertResult, error)
	InsertMany(context.Context, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	JobRetryTx(context.Context, *sql.Tx, int64) (*rivertype.JobRow, error)
}

// Open returns a store, which connects when first used. The URL's pool_max_conns sizes it.
func Open(ctx context.Context, databaseURL string, options ...func(*pgxpool.Config)) (*Store, error) {
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, fmt.Errorf("not a Postgres URL: %w", err)
	}
	if !strings.Contains(databaseURL, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	for _, option := range options {
		option(config)
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	db := stdlib.OpenDBFromPool(pool)
	jobs, err := river.NewClient(riverdatabasesql.New(db), &river.Config{
		FetchCooldown: wakeUpCooldown, Logger: slog.Default(),
	})
	if err != nil {
		pool.Close()
		return nil, err
	}
	return &Store{
		Pool: pool, SQL: db, Jobs: jobs, Ent: ent.NewClient(ent.Driver(entsql.OpenDB(dialect.Postgres, db))),
	}, nil
}

// Close ends every connection.
func (s *Store) Close() {
	_ = s.SQL.Close()
	s.Pool.Close()
}

// Unreachable reports whether err means that Postgres is down or restarting, so that a retry may work.
func Unreachable(err error) bool {
	if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
		return strings.HasPrefix(refused.Code, "08") || strings.HasPrefix(refused.Code, "57P") ||
			refused.Code == "53300"
	}
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	return connecting || network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, context.DeadlineExceeded)
}

// Violates reports whether err is Postgres refusing a row because of the named constraint or index.
func Violates(err error, constraint string) bool {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refused.ConstraintName == constraint
}

// NoRows reports whether err is either driver saying that a query found nothing.
func NoRows(err error) bool { return errors.Is(err, sql.ErrNoRows) }

// Deadlocked reports whether Postgres ended the transaction to free another, so that a retry may work.
func Deadlocked(err error) bool {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refused.Code == "40P01"
}

// Conflicted reports whether a transaction with one snapshot met a row that another had changed since.
func Conflicted(err error) bool {
	refused, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refused.Code == "40001"
}
