package backup

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"waypost/migrations"
)

// Take writes one consistent snapshot of a database, which may be in use.
func Take(ctx context.Context, databaseURL string, secrets json.RawMessage, out io.Writer) (Manifest, error) {
	manifest := Manifest{Format: Format, Secrets: secrets}
	db, err := connect(ctx, databaseURL)
	if err != nil {
		return manifest, err
	}
	defer db.close()
	// The manifest and the dump share this transaction's snapshot.
	tx, err := db.BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return manifest, err
	}
	defer func() { _ = tx.Rollback() }()
	var snapshot string
	if err := tx.QueryRowContext(ctx, `SELECT pg_export_snapshot(), now()`).Scan(&snapshot, &manifest.TakenAt); err != nil {
		return manifest, err
	}
	manifest.Postgres, manifest.TakenAt = db.major, manifest.TakenAt.UTC()
	if manifest.Schema, err = migrations.Version(ctx, tx); err != nil {
		return manifest, err
	}
	if manifest.Schema == 0 {
		return manifest, errors.New("this database holds no Waypost data")
	}
	if err := CheckFinished(ctx, tx); err != nil {
		return manifest, err
	}
	dump, err := db.program(ctx, "pg_dump", "--format=custom", "--snapshot="+snapshot)
	if err != nil {
		return manifest, err
	}
	return manifest, write(out, manifest, func(to io.Writer) error {
		dump.Stdout = to
		return run(dump)
	})
}

// WriteFile gives a private file its name only once it is whole and on the disk. It replaces none.
func WriteFile(path string, fill func(io.Writer) error) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s already exists: choose another name, or - for standard output", path)
	}
	dir, err := os.Open(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer dir.Close()
	file, err := os.CreateTemp(dir.Name(), "."+filepath.Base(path)+"-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), path); err != nil {
		return err
	}
	return dir.Sync()
}
