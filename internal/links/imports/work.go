package imports

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/problem"
	"waypost/internal/platform/store"
)

// Queue is its own, so that no import delays other work.
const Queue = "imports"

const (
	heartbeat = 2 * time.Second
	// A worker that has been silent for a lease is taken for dead. River's rescuer waits out a job's whole timeout,
	// which must cover reading a file in one pass: 10 seconds for 50,000 rows, so minutes for a million.
	lease = 15 * time.Second
	// shift is how long a run goes on before it lets other imports have a turn.
	shift        = 20 * time.Second
	turnInterval = time.Second
	superseded   = "import_superseded"
)

// Job reads or runs an import, as its state says. Any number may be queued: one at a time holds it.
type Job struct {
	ID uuid.UUID `json:"id"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "import" }

// InsertOpts implements river.JobArgsWithInsertOpts. Revive does the retrying.
func (Job) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue, MaxAttempts: 1} }

// work is an import in the hands of one worker.
type work struct {
	*Service
	Import
	token uuid.UUID
	homes homes
	// read counts the rows so far, for the heartbeat to show.
	read                atomic.Int64
	mostRows, mostBytes int64
}

// Work returns how soon it wants to be called again, if at all.
func (s *Service) Work(ctx context.Context, job Job) (again time.Duration, err error) {
	ctx = access.AcrossTenants(ctx)
	w := &work{Service: s, token: uuid.New()}
	// A tenant reads one import and runs one at a time, so that it cannot take every worker.
	held, err := store.Rows[Import](ctx, s.Store, `
		UPDATE imports i SET worker = $2, touched_at = $3
		WHERE id = $1 AND state IN ('READING', 'RUNNING') AND NOT EXISTS (
			SELECT FROM imports
			WHERE tenant_id = i.tenant_id AND state = i.state AND worker IS NOT NULL AND touched_at > $4
		) AND (worker IS NULL OR touched_at <= $4) RETURNING `+columns, job.ID, w.token, s.Now(), s.Now().Add(-lease))
	if err != nil {
		return 0, err
	}
	if len(held) == 0 {
		return s.awaitTurn(ctx, job.ID)
	}
	w.Import = held[0]
	working, stop := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(func() { w.beat(working, stop) })
	more, err := w.do(working)
	taken := (working.Err() != nil && ctx.Err() == nil) || store.Violates(err, superseded)
	stop()
	beating.Wait()
	if taken {
		return 0, nil
	}
	if err := w.release(context.WithoutCancel(ctx), err); err != nil || !more {
		return 0, err
	}
	return time.Millisecond, nil
}

// awaitTurn snoozes a job whose import waits for another of its tenant's, and ends one that has nothing to do.
func (s *Service) awaitTurn(ctx context.Context, id uuid.UUID) (again time.Duration, err error) {
	waiting, err := store.Column[int](ctx, s.Store, `
		SELECT 1 FROM imports WHERE id = $1 AND state IN ('READING', 'RUNNING') AND worker IS NULL`, id)
	if err != nil || len(waiting) == 0 {
		return 0, err
	}
	return turnInterval, nil
}

func (w *work) do(ctx context.Context) (more bool, err error) {
	ctx = access.As(ctx, access.Principal{
		TenantID: w.TenantID, UserID: w.UserID.UUID, KeyID: w.KeyID.UUID, Hidden: w.MadeWithout,
		Scopes: []access.Scope{access.LinksRead, access.LinksWrite},
	})
	if w.homes, err = w.findHomes(ctx); err != nil {
		return false, err
	}
	if w.State == Reading {
		return false, w.preview(ctx)
	}
	return w.run(ctx)
}

// release lets go of the import. What the tenant can mend stops it with a message, and what passes is tried again.
func (w *work) release(ctx context.Context, cause error) error {
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	var state State
	var message string
	switch code := fault.CodeOf(cause); {
	case cause == nil, errors.Is(cause, context.Canceled):
	case store.Unreachable(cause), code == fault.Unavailable && w.State == Running:
		return cause // The lease's end is the pause before the next try.
	case w.State == Running:
		state, message = Paused, problem.Safe(ctx, cause, "import", w.ID).Message
	default:
		state, message = Failed, problem.Safe(ctx, cause, "import", w.ID).Message
	}
	_, err := w.Store.Exec(ctx, `
		UPDATE imports
		SET worker = NULL, state = coalesce(nullif($3, ''), state), message = coalesce(nullif($4, ''), message),
			account = CASE WHEN $3 = '' THEN account END
		WHERE id = $1 AND worker = $2`, w.ID, w.token, state, message)
	return err
}

// beat keeps the lease, and stops the work once it is lost.
func (w *work) beat(ctx context.Context, stop func()) {
	ticker := time.NewTicker(heartbeat)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		kept, err := w.Store.Exec(ctx, `
			UPDATE imports SET touched_at = $3, row_count = CASE state WHEN 'READING' THEN $4 ELSE row_count END
			WHERE id = $1 AND worker = $2`,
			w.ID, w.token, w.Now(), w.read.Load())
		if err == nil && kept.RowsAffected() == 0 {
			stop()
		}
	}
}

// set changes the import's row, and fails the transaction unless this worker still holds it. Its arguments begin at $3.
func (w *work) set(ctx context.Context, tx *store.Tx, assignments string, args ...any) {
	tx.Queue(ctx, `
		WITH held AS (UPDATE imports SET `+assignments+` WHERE id = $1 AND worker = $2 RETURNING 1)
		SELECT refuse('`+superseded+`') WHERE NOT EXISTS (SELECT FROM held)`, append([]any{w.ID, w.token}, args...)...)
}

// Revive queues a job for each import that nobody is working on, such as after a crash.
func (s *Service) Revive(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	idle, err := store.Column[uuid.UUID](ctx, s.Store, `
		SELECT id FROM imports WHERE state IN ('READING', 'RUNNING') AND touched_at <= $1 ORDER BY created_at`,
		s.Now().Add(-lease))
	if err != nil {
		return err
	}
	for _, id := range idle {
		// River's unique jobs would not do: they count a killed worker's job, which stays "running".
		queued, err := s.Store.Jobs.JobList(ctx, river.NewJobListParams().Queues(Queue).
			States(rivertype.JobStateAvailable).Where(`args->>'id' = @id`, river.NamedArgs{"id": id.String()}).First(1))
		if err == nil && len(queued.Jobs) == 0 {
			_, err = s.Store.Jobs.Insert(ctx, Job{ID: id}, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
