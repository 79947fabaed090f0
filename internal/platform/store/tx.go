package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"

	"waypost/ent"
	"waypost/internal/core/telemetry"
)

const rollbackTimeout = 5 * time.Second

// Tx is one transaction: what is written through Ent or SQL, and the jobs that Enqueue adds, commit together.
// It takes no connection until its first statement is sent.
type Tx struct {
	Ent *ent.Client

	store *Store
	conn  *pgxpool.Conn
	// begin is the statement that opens it, until that has been sent.
	begin string
	// alone is set for a single statement of the Store, which needs no BEGIN or COMMIT.
	alone       bool
	scope       scope
	queued      []queued
	afterCommit []func()
}

type queued struct {
	*pgx.QueuedQuery
	scope scope
}

// InTx runs work in a transaction, and commits it if work returns nil.
func (s *Store) InTx(ctx context.Context, work func(*Tx) error) error {
	return s.run(ctx, "BEGIN", work)
}

// InSnapshot is InTx for work whose every statement must see the database as it was at one instant.
func (s *Store) InSnapshot(ctx context.Context, work func(*Tx) error) error {
	return s.run(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ", work)
}

func (s *Store) run(ctx context.Context, begin string, work func(*Tx) error) error {
	tx := &Tx{store: s, begin: begin}
	tx.Ent = entOn(tx)
	defer tx.release(ctx)
	if err := work(tx); err != nil {
		return err
	}
	if err := tx.commit(ctx); err != nil {
		return err
	}
	for _, then := range tx.afterCommit {
		then()
	}
	return nil
}

func (tx *Tx) commit(ctx context.Context) error {
	if tx.conn == nil && len(tx.queued) == 0 {
		return nil
	}
	if err := tx.connect(ctx); err != nil {
		return err
	}
	// A caller that hangs up must not leave it unknown whether the commit happened.
	sending, cancel := KeepGoing(ctx)
	defer cancel()
	batch := tx.takeQueued()
	batch.Queue("COMMIT").Exec(func(tag pgconn.CommandTag) error {
		if tag.String() == "ROLLBACK" {
			return pgx.ErrTxCommitRollback
		}
		return nil
	})
	err := tx.conn.SendBatch(sending, batch).Close()
	if err == nil {
		tx.release(ctx)
	}
	return err
}

// KeepGoing returns a context that ends at the deadline of ctx, but not when its caller hangs up.
func KeepGoing(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithDeadline(context.WithoutCancel(ctx), deadline)
	}
	return context.WithCancel(context.WithoutCancel(ctx))
}

func (tx *Tx) release(ctx context.Context) {
	if tx.conn == nil {
		return
	}
	if pg := tx.conn.Conn().PgConn(); !pg.IsClosed() && pg.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), rollbackTimeout)
		defer cancel()
		_, _ = tx.conn.Exec(ctx, "ROLLBACK") // If it fails, the pool closes the connection.
	}
	tx.conn.Release()
	tx.conn = nil
}

func (tx *Tx) connect(ctx context.Context) (err error) {
	if tx.conn == nil {
		tx.conn, err = tx.store.Unscoped.Acquire(ctx)
	}
	return err
}

// takeQueued returns all that is yet to be sent, each statement in its own scope.
func (tx *Tx) takeQueued() *pgx.Batch {
	batch := &pgx.Batch{}
	if tx.begin != "" {
		batch.Queue(tx.begin)
	}
	for _, next := range tx.queued {
		if next.scope != tx.scope {
			tx.store.roles.Load().enter(batch, next.scope)
		}
		tx.scope, batch.QueuedQueries = next.scope, append(batch.QueuedQueries, next.QueuedQuery)
	}
	tx.begin, tx.queued = "", nil
	return batch
}

// Queue adds a statement that is sent with the next one that is waited for, or with the commit, and whose error
// comes from there. It costs no round trip, and a lock that is queued last is never held across the network.
func (tx *Tx) Queue(ctx context.Context, sql string, args ...any) *pgx.QueuedQuery {
	statement := &pgx.QueuedQuery{SQL: sql, Arguments: args}
	tx.queued = append(tx.queued, queued{statement, scopeOf(ctx)})
	return statement
}

// Query implements DB. As with pgx, its error also comes from the rows.
func (tx *Tx) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	if err := tx.connect(ctx); err != nil {
		return &rows{err: err}, err
	}
	tx.Queue(ctx, sql, args...)
	batch := tx.takeQueued()
	r := &rows{batch: tx.conn.SendBatch(ctx, batch)}
	if tx.alone {
		r.release = func() { tx.release(ctx) }
	}
	for _, earlier := range batch.QueuedQueries[:batch.Len()-1] {
		if earlier.Fn != nil {
			r.err = earlier.Fn(r.batch)
		} else {
			_, r.err = r.batch.Exec()
		}
		if r.err != nil {
			r.Close()
			return r, r.err
		}
	}
	if r.Rows, r.err = r.batch.Query(); r.err != nil {
		r.Close()
	}
	return r, r.err
}

// QueryRow implements DB.
func (tx *Tx) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	found, _ := tx.Query(ctx, sql, args...)
	return firstRow{found}
}

// Exec implements DB.
func (tx *Tx) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	found, _ := tx.Query(ctx, sql, args...)
	found.Close()
	return found.CommandTag(), found.Err()
}

// Write is Exec for a caller that needs no count of rows.
func (tx *Tx) Write(ctx context.Context, sql string, args ...any) error {
	_, err := tx.Exec(ctx, sql, args...)
	return err
}

// CopyFrom needs access.AcrossTenants for a tenant's table, since Postgres applies no policy to COPY.
func (tx *Tx) CopyFrom(ctx context.Context, table string, columns []string, source pgx.CopyFromSource) error {
	if err := tx.Write(ctx, "SELECT"); err != nil { // It sends what is queued, and enters the scope.
		return err
	}
	_, err := tx.conn.CopyFrom(ctx, pgx.Identifier{table}, columns, source)
	return err
}

// Enqueue adds a job that exists only if the transaction commits. It carries the request's IDs.
func (tx *Tx) Enqueue(ctx context.Context, job river.JobArgs) error {
	options := &river.InsertOpts{Metadata: telemetry.JobMetadata(ctx)}
	if _, err := tx.store.Jobs.InsertTx(ctx, tx.ForRiver(), job, options); err != nil {
		return fmt.Errorf("queue %s: %w", job.Kind(), err)
	}
	return nil
}

// ForRiver returns the transaction as River's calls take it. They only run statements on it.
func (tx *Tx) ForRiver() pgx.Tx { return riverTx{Tx: tx} }

type (
	riverTx struct {
		*Tx
		unused
	}
	unused struct{ pgx.Tx }
)

// Conn is nil, which River takes for a connection in pgx's usual binary mode.
func (riverTx) Conn() *pgx.Conn { return nil }

func (riverTx) CopyFrom(context.Context, pgx.Identifier, []string, pgx.CopyFromSource) (int64, error) {
	return 0, errors.ErrUnsupported
}

// AfterCommit calls then once the transaction has committed. A crash may lose the call.
func (tx *Tx) AfterCommit(then func()) { tx.afterCommit = append(tx.afterCommit, then) }

// LockSQL makes transactions that name the same thing take turns, until each ends.
const LockSQL = `SELECT pg_advisory_xact_lock(hashtextextended($1, 0))`

// Lock waits for LockSQL.
func (tx *Tx) Lock(ctx context.Context, name string) error { return tx.Write(ctx, LockSQL, name) }

// Try undoes work if it fails, and leaves the transaction usable.
func (tx *Tx) Try(ctx context.Context, work func() error) error {
	if err := tx.Write(ctx, "SAVEPOINT try"); err != nil {
		return err
	}
	before := tx.scope
	err := work()
	if err == nil {
		err = tx.Write(ctx, "RELEASE try")
	}
	if err == nil {
		return nil
	}
	tx.scope, tx.queued = before, nil
	_, undone := tx.conn.Exec(ctx, "ROLLBACK TO try; RELEASE try")
	return errors.Join(err, undone)
}
