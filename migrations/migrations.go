// Package migrations owns the database schema: versioned SQL, embedded, and River's own tables.
// A released file is never edited; a change is a new file.
package migrations

import (
	"context"
	"database/sql"
	"embed"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/rivermigrate"
)

//go:embed *.sql
var files embed.FS

// Apply brings the database up to date. Two calls at once take turns.
func Apply(ctx context.Context, databaseURL string) error {
	// The pool's parser, since Postgres would refuse the URL's pool_max_conns.
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return fmt.Errorf("open the database: %w", err)
	}
	// With no prepared statement, and a lock that is a transaction's, this also works through a pooler.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	db := stdlib.OpenDB(*config.ConnConfig)
	defer func() { _ = db.Close() }()

	turn, err := db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("reach the database: %w", err)
	}
	defer func() { _ = turn.Rollback() }()
	if _, err := turn.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('waypost.migrate'))`); err != nil {
		return fmt.Errorf("wait for another migration: %w", err)
	}

	queue, err := rivermigrate.New(riverdatabasesql.New(db), nil)
	if err != nil {
		return err
	}
	if _, err := queue.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return fmt.Errorf("migrate the job queue: %w", err)
	}
	schema, err := goose.NewProvider(goose.DialectPostgres, db, files)
	if err != nil {
		return err
	}
	if _, err := schema.Up(ctx); err != nil {
		return fmt.Errorf("migrate the schema: %w", err)
	}
	return nil
}

// Check fails when the database lacks a migration that this binary relies on.
func Check(ctx context.Context, db *sql.DB) error {
	schema, err := goose.NewProvider(goose.DialectPostgres, db, files)
	if err != nil {
		return err
	}
	pending, err := schema.HasPending(ctx)
	if err != nil {
		return fmt.Errorf("read the schema version: %w", err)
	}
	if pending {
		return fmt.Errorf("the database schema is out of date: run `waypost migrate`")
	}
	return nil
}
