package store

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// Writer is any kind of transaction.
type Writer interface {
	Write(ctx context.Context, statement string, args ...any) error
}

// Raw is a transaction of pgx's own, which COPY needs.
type Raw struct{ Tx pgx.Tx }

// Write implements Writer.
func (r Raw) Write(ctx context.Context, statement string, args ...any) error {
	_, err := r.Tx.Exec(ctx, statement, args...)
	return err
}

// Batch is a transaction that is sent in one round trip, so that its locks are never held across
// the network. It cannot read before it decides: a refusal is a constraint's error. See Violates.
type Batch struct{ statements pgx.Batch }

// Add adds a statement.
func (b *Batch) Add(statement string, args ...any) { b.statements.Queue(statement, args...) }

// Write implements Writer. Any error comes from Commit.
func (b *Batch) Write(_ context.Context, statement string, args ...any) error {
	b.Add(statement, args...)
	return nil
}

// Lock is Tx.Lock.
func (b *Batch) Lock(name string) { b.statements.Queue(lockStatement, name) }

// Enqueue adds a job. It wakes no worker, since a NOTIFY makes all commits take turns; the queue's poll finds it.
func (b *Batch) Enqueue(job interface {
	river.JobArgs
	river.JobArgsWithInsertOpts
}) error {
	args, err := json.Marshal(job)
	options := job.InsertOpts()
	b.statements.Queue(`INSERT INTO river_job (kind, queue, args, max_attempts) VALUES ($1, $2, $3, $4)`,
		job.Kind(), cmp.Or(options.Queue, river.QueueDefault), args,
		cmp.Or(options.MaxAttempts, river.MaxAttemptsDefault))
	return err
}

// Commit runs all of the batch or none of it.
func (s *Store) Commit(ctx context.Context, batch *Batch) error {
	conn, err := s.Pool.Acquire(ctx)
	if err != nil {
		return err
	}
	defer conn.Release()
	// A caller that hangs up must not leave it unknown whether the commit happened.
	sending := context.WithoutCancel(ctx)
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		sending, cancel = context.WithDeadline(sending, deadline)
		defer cancel()
	}
	return conn.SendBatch(sending, &batch.statements).Close()
}
