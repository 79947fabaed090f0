package store

import (
	"context"
	"database/sql"
	"fmt"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/riverqueue/river"

	"waypost/ent"
	"waypost/internal/core/telemetry"
)

// Tx is one transaction. Rows written through Ent or SQL and jobs queued by Enqueue commit together.
type Tx struct {
	Ent *ent.Client
	SQL *sql.Tx

	jobs JobClient
}

// InTx runs work in a transaction, and commits it if work returns nil.
func (s *Store) InTx(ctx context.Context, work func(*Tx) error) error {
	// A caller that hangs up must not leave it unknown whether the commit happened.
	conn, err := s.SQL.Conn(ctx)
	if err != nil {
		return fmt.Errorf("begin: %w", err)
	}
	defer func() { _ = conn.Close() }()
	tx, err := conn.BeginTx(context.WithoutCancel(ctx), nil)
	if err != nil {
		return fmt.Errorf("begin: %w", err)
	}
	defer func() { _ = tx.Rollback() }()
	driver := joinedDriver{entsql.NewDriver(dialect.Postgres, entsql.Conn{ExecQuerier: tx})}
	if err := work(&Tx{Ent: ent.NewClient(ent.Driver(driver)), SQL: tx, jobs: s.Jobs}); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("commit: %w", err)
	}
	return nil
}

// Enqueue queues a job that exists only if the transaction commits. It carries the request's IDs.
func (tx *Tx) Enqueue(ctx context.Context, job river.JobArgs) error {
	if _, err := tx.jobs.InsertTx(ctx, tx.SQL, job,
		&river.InsertOpts{Metadata: telemetry.JobMetadata(ctx)}); err != nil {
		return fmt.Errorf("queue %s: %w", job.Kind(), err)
	}
	return nil
}

// Lock makes transactions that name the same thing take turns, until each ends.
func (tx *Tx) Lock(ctx context.Context, name string) error {
	return tx.Write(ctx, lockStatement, name)
}

const lockStatement = `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`

// Write implements Writer.
func (tx *Tx) Write(ctx context.Context, statement string, args ...any) error {
	_, err := tx.SQL.ExecContext(ctx, statement, args...)
	return err
}

// joinedDriver keeps ent from beginning a transaction of its own inside ours.
type joinedDriver struct{ *entsql.Driver }

func (d joinedDriver) Tx(context.Context) (dialect.Tx, error) { return dialect.NopTx(d), nil }

// ForNoKeyUpdate is a query modifier that locks rows, yet lets others insert rows that refer to them.
func ForNoKeyUpdate(s *entsql.Selector) { s.For(entsql.LockNoKeyUpdate) }
