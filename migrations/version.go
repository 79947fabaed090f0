package migrations

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/pressly/goose/v3"
)

// Querier is a database or a transaction.
type Querier interface {
	QueryRow(ctx context.Context, query string, args ...any) pgx.Row
}

// SQL makes a Querier of a database or transaction of database/sql.
func SQL(db sqlQuerier) Querier { return viaSQL{db} }

type sqlQuerier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

type viaSQL struct{ sqlQuerier }

func (db viaSQL) QueryRow(ctx context.Context, query string, args ...any) pgx.Row {
	return db.QueryRowContext(ctx, query, args...)
}

// Latest is the schema version that this release writes.
func Latest() (latest int64) {
	entries, _ := files.ReadDir(".") // Embedded files are always there.
	for _, entry := range entries {
		version, _ := goose.NumericComponent(entry.Name())
		latest = max(latest, version)
	}
	return latest
}

// Version is a database's schema version, or 0 if it has none. Unlike goose, it makes no table to find out.
func Version(ctx context.Context, db Querier) (version int64, err error) {
	var migrated bool
	if err = db.QueryRow(ctx, `SELECT to_regclass('goose_db_version') IS NOT NULL`).Scan(&migrated); migrated {
		err = db.QueryRow(ctx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`).Scan(&version)
	}
	if err != nil {
		return 0, fmt.Errorf("read the schema version: %w", err)
	}
	return version, nil
}

// Check fails unless the database has this release's schema. A process asks only when it starts,
// so those that are running go on through an upgrade.
func Check(ctx context.Context, db Querier) error {
	version, err := readable(ctx, db)
	var confined bool
	if err == nil && version == Latest() {
		err = db.QueryRow(ctx, isConfinedSQL).Scan(&confined)
	}
	if err == nil && !confined {
		return errors.New("the database schema is out of date: run `waypost migrate`")
	}
	return err
}

// readable returns the schema version, unless a later release wrote it.
func readable(ctx context.Context, db Querier) (int64, error) {
	version, err := Version(ctx, db)
	if version > Latest() {
		err = fmt.Errorf(
			"the database has schema version %d, and this release reads up to %d: use a newer release of Waypost",
			version, Latest())
	}
	return version, err
}
