package backup

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"io"
	"time"

	"waypost/internal/clicks/chclicks"
	"waypost/internal/core/settings"
	"waypost/internal/core/vault"
	"waypost/internal/local/up"
	"waypost/migrations"
)

// Settings are all that taking a backup needs.
type Settings struct {
	Vault      vault.Settings
	ClickHouse chclicks.Settings
	// Every is 0 where Postgres is backed up in another way.
	Every time.Duration `env:"BACKUP_EVERY" envDefault:"24h"`
	Keep  int           `env:"BACKUP_KEEP" envDefault:"7"`

	DatabaseURL string          `env:"DATABASE_URL"`
	DirectURL   string          `env:"BACKUP_DATABASE_URL"`
	PgBouncer   settings.Switch `env:"PGBOUNCER" envDefault:"off"`

	DataDir        string `env:"DATA_DIR"`
	CertificateKey string `env:"CERTIFICATE_KEY"`
	VisitorKey     string `env:"VISITOR_KEY"`
}

// Check refuses values that parse but cannot work.
func (s *Settings) Check() error {
	switch {
	case s.Every != 0 && s.Every < time.Minute:
		return errors.New("WAYPOST_BACKUP_EVERY must be a minute or more, such as 24h, or 0 for no scheduled backups")
	case s.Keep < 1:
		return errors.New("WAYPOST_BACKUP_KEEP must be 1 or more")
	}
	return s.Vault.Check()
}

// manifest carries the keys that the data is of little use without, so that the recovery key is all one must keep.
func (s *Settings) manifest() Manifest {
	if secrets, err := up.ReadSecrets(s.DataDir); s.DataDir != "" && err == nil {
		return Manifest{label: label{Format, s.DataDir}, Secrets: secrets}
	}
	return Manifest{label: label{Format: Format}, Secrets: up.Secrets{
		SecretKey: s.Vault.SecretKey, CertificateKey: s.CertificateKey, VisitorKey: s.VisitorKey,
		BackupKey: s.Vault.Key,
	}}
}

// Take writes one consistent snapshot of a database, which may be in use.
func Take(ctx context.Context, s Settings, out io.Writer) (Manifest, error) {
	manifest := s.manifest()
	if s.PgBouncer && s.DirectURL == "" {
		return manifest,
			errors.New("pg_dump cannot work through PgBouncer: set WAYPOST_BACKUP_DATABASE_URL to Postgres itself")
	}
	db, err := connect(ctx, cmp.Or(s.DirectURL, s.DatabaseURL))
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
	if err := tx.QueryRowContext(ctx, `SELECT pg_export_snapshot(), now()`).
		Scan(&snapshot, &manifest.TakenAt); err != nil {
		return manifest, err
	}
	manifest.Postgres, manifest.TakenAt = db.major, manifest.TakenAt.UTC()
	if err := manifest.describe(ctx, tx); err != nil {
		return manifest, err
	}
	dump, err := db.program(ctx, "pg_dump", "--format=custom", "--snapshot="+snapshot)
	if err != nil {
		return manifest, err
	}
	contents := func(to io.Writer) error {
		dump.Stdout = to
		return errors.Join(run(dump), tx.Rollback()) // An open snapshot keeps Postgres from vacuuming.
	}
	if manifest.Clicks != nil {
		clickHouse, err := openClickHouse(s.ClickHouse)
		if err != nil {
			return manifest, err
		}
		// It ends with the connection, which is this backup's own.
		if _, err := tx.ExecContext(ctx, chclicks.KeepClicksSQL); err != nil {
			return manifest, err
		}
		contents = manifest.withClicks(ctx, clickHouse, contents)
	}
	return manifest, write(out, s.Vault.Keys(), manifest, contents)
}

func (m *Manifest) describe(ctx context.Context, tx *sql.Tx) (err error) {
	if m.Schema, err = migrations.Version(ctx, migrations.SQL(tx)); err != nil {
		return err
	}
	if m.Schema == 0 {
		return errors.New("this database holds no Waypost data")
	}
	if err := CheckFinished(ctx, migrations.SQL(tx)); err != nil {
		return err
	}
	if err := m.describeClicks(ctx, tx); err != nil {
		return err
	}
	var hasJournal bool // A database that is yet to be upgraded may have none.
	if err := tx.QueryRowContext(ctx, `SELECT to_regclass('journal') IS NOT NULL`).Scan(&hasJournal); !hasJournal {
		return err
	}
	return tx.QueryRowContext(ctx, `SELECT place, id, position FROM journal`).
		Scan(&m.Journal.Place, &m.Journal.ID, &m.Journal.Position)
}
