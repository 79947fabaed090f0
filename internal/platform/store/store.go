// Package store owns the connection to Postgres, and the transaction that rows and jobs share.
//
// Every statement runs for the tenant in its context, under a role that Postgres confines to that tenant's rows.
// With no tenant there, a statement that touches a tenant's table fails. Work that spans tenants says so with
// access.AcrossTenants.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"waypost/ent"
	_ "waypost/ent/runtime" // installs the tenant mixin
)

const (
	defaultPoolSize = 24
	connectTimeout  = 5 * time.Second
)

// DB is a Store or a Tx.
type DB interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
}

// Store is a pool of connections. Each of its statements is a transaction of its own.
type Store struct {
	Ent *ent.Client
	// Jobs only queues. The workers have their own client.
	Jobs JobClient
	// Unscoped knows no tenants. It is for River's workers, the projection, checks of health and tests.
	Unscoped *pgxpool.Pool

	roles atomic.Pointer[roles]
	guard atomic.Pointer[func(context.Context, DB) error]
}

// JobClient is River's client. Its own type is generic, so every package that named it would compile it again.
type JobClient interface {
	Insert(context.Context, river.JobArgs, *river.InsertOpts) (*rivertype.JobInsertResult, error)
	InsertTx(context.Context, pgx.Tx, river.JobArgs, *river.InsertOpts) (*rivertype.JobInsertResult, error)
	InsertMany(context.Context, []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	JobList(context.Context, *river.JobListParams) (*river.JobListResult, error)
	JobRetryTx(context.Context, pgx.Tx, int64) (*rivertype.JobRow, error)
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
	s := &Store{}
	s.Ent, config.AfterConnect = entOn(s), s.admit
	if s.Unscoped, err = pgxpool.NewWithConfig(ctx, config); err != nil {
		return nil, err
	}
	if s.Jobs, err = river.NewClient(riverpgxv5.New(s.Unscoped), &river.Config{Logger: slog.Default()}); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// Close ends every connection.
func (s *Store) Close() { s.Unscoped.Close() }

// Guard has each new connection checked before anything uses it, since it may lead to another server than the last.
func (s *Store) Guard(check func(context.Context, DB) error) { s.guard.Store(&check) }

var errNotAdmitted = errors.New("the database cannot be used")

func (s *Store) admit(ctx context.Context, conn *pgx.Conn) error {
	sendUUIDsAsBytes(conn.TypeMap())
	if s.roles.Load() == nil {
		found, err := findRoles(ctx, conn)
		if err != nil {
			return err
		}
		s.roles.Store(found)
	}
	if check := s.guard.Load(); check != nil {
		if err := (*check)(ctx, conn); err != nil {
			return fmt.Errorf("%w: %w", errNotAdmitted, err)
		}
	}
	return nil
}

// Query implements DB.
func (s *Store) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return (&Tx{store: s, alone: true}).Query(ctx, sql, args...)
}

// QueryRow implements DB.
func (s *Store) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return (&Tx{store: s, alone: true}).QueryRow(ctx, sql, args...)
}

// Exec implements DB.
func (s *Store) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return (&Tx{store: s, alone: true}).Exec(ctx, sql, args...)
}
