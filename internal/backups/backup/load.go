package backup

import (
	"context"
	"errors"
	"fmt"

	"waypost/internal/clicks/chclicks"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
	"waypost/migrations"
)

// unfinished is a table that exists from before a backup is loaded until the restore is finished.
// It keeps `serve` from giving out codes that only the journal knows to be taken.
const unfinished = "unfinished_restore"

// Load fills an empty database, all or nothing. Nothing serves from it until MarkFinished.
func (a *Archive) Load(ctx context.Context, databaseURL string, clickHouse chclicks.Settings) error {
	db, err := connect(ctx, databaseURL)
	if err != nil {
		return err
	}
	defer db.close()
	if db.major < a.Postgres {
		return fmt.Errorf("the backup was taken from Postgres %d, and this server is %d: restore it to %[1]d or later",
			a.Postgres, db.major)
	}
	// Taking turns with migrations also keeps two restores apart.
	turn, err := migrations.TakeTurn(ctx, db.DB)
	if err != nil {
		return err
	}
	defer func() { _ = turn.Rollback() }()
	var tables int
	err = db.QueryRowContext(ctx, `
		SELECT count(*) FROM pg_tables WHERE schemaname = current_schema AND tablename <> $1`, unfinished).Scan(&tables)
	if err != nil {
		return err
	}
	if tables > 0 {
		return fmt.Errorf(
			"the database is not empty (it has %d tables): restore into a new database or data folder, "+
				"before anything migrates it", tables)
	}
	load, err := db.program(ctx, "pg_restore", "--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
	if err != nil {
		return err
	}
	if a.Clicks != nil { // They go first, since loading them can be repeated.
		if err := a.loadClicks(ctx, clickHouse); err != nil {
			return err
		}
	}
	if load.Stdin, _, err = a.open(); err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, markUnfinished); err != nil {
		return err
	}
	if err := run(load); err != nil {
		return errors.Join(err, db.forgetFailedLoad(context.WithoutCancel(ctx)))
	}
	return nil
}

// forgetFailedLoad keeps the mark if the load was interrupted only after its commit.
func (db *database) forgetFailedLoad(ctx context.Context) error {
	if version, err := migrations.Version(ctx, migrations.SQL(db)); err != nil || version > 0 {
		return err
	}
	_, err := db.ExecContext(ctx, markFinished)
	return err
}

// ErrUnfinished means that a database has gone back in time, and has not yet been brought up to date.
var ErrUnfinished = errors.New(
	"a restore of this database is not finished: let it end, or start `serve`, which finishes it")

// CheckFinished fails with ErrUnfinished between MarkUnfinished and MarkFinished.
func CheckFinished(ctx context.Context, db migrations.Querier) error {
	var marked bool
	err := db.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, unfinished).Scan(&marked)
	if marked {
		return ErrUnfinished
	}
	return err
}

const (
	markUnfinished = `CREATE TABLE IF NOT EXISTS ` + unfinished + ` ()`
	markFinished   = `DROP TABLE IF EXISTS ` + unfinished
)

// MarkUnfinished outlasts a crash, after which the next `serve` finishes the restore.
func MarkUnfinished(ctx context.Context, db store.DB) error {
	_, err := db.Exec(access.AcrossTenants(ctx), markUnfinished)
	return err
}

// MarkFinished lets `serve` start.
func MarkFinished(ctx context.Context, db store.DB) error {
	_, err := db.Exec(access.AcrossTenants(ctx), markFinished)
	return err
}
