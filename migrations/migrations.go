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

// Apply brings the database up to date. Two calls at once take turns. It refuses a newer schema.
func Apply(ctx context.Context, databaseURL string) error {
	db, err := open(databaseURL)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()

	turn, err := TakeTurn(ctx, db)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Rollback() }()
	if _, err := readable(ctx, SQL(db)); err != nil {
		return err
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
	if err := confine(ctx, db); err != nil {
		return fmt.Errorf("set up row-level security: %w", err)
	}
	return nil
}

func open(databaseURL string) (*sql.DB, error) {
	// The pool's parser, since Postgres would refuse the URL's pool_max_conns.
	config, err := pgxpool.ParseConfig(databaseURL)
	if err != nil {
		return nil, fmt.Errorf("open the database: %w", err)
	}
	// With no prepared statement, and a lock that is a transaction's, this also works through a pooler.
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	return stdlib.OpenDB(*config.ConnConfig), nil
}

// TakeTurn keeps every other migration waiting until the transaction that it returns has ended.
func TakeTurn(ctx context.Context, db *sql.DB) (*sql.Tx, error) {
	turn, err := db.BeginTx(ctx, nil)
	if err != nil {
		return nil, fmt.Errorf("reach the database: %w", err)
	}
	if _, err := turn.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('waypost.migrate'))`); err != nil {
		_ = turn.Rollback()
		return nil, fmt.Errorf("wait for another migration: %w", err)
	}
	return turn, nil
}
