package queues

import (
	"context"
	"strconv"
	"strings"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/core/settings"
	"waypost/internal/platform/store"
)

const (
	idPrefix      = "job_"
	maxErrorChars = 1000
)

// Failure is a job whose last attempt failed. It leaves out the job's arguments, which may hold secrets.
type Failure struct {
	ID, Kind, Queue       string
	Attempts, MaxAttempts int
	FailedAt              time.Time
	Error                 string
	NextAttemptAt         *time.Time
	RequestID             *string
}

// Failures returns the newest first. A chore goes by its own name, and only its latest failure is listed.
func (s *Service) Failures(ctx context.Context, first *int) ([]Failure, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	window, err := paging.Request{First: first}.Window(false)
	if err != nil {
		return nil, err
	}
	rows, err := store.Rows[Failure](ctx, s.Store, `
		SELECT $1::text || id, coalesce(chore, kind), queue, attempt, max_attempts, failed_at,
			coalesce(errors[cardinality(errors)]->>'error', ''),
			CASE state WHEN 'retryable' THEN scheduled_at END, metadata->'queued_by'->>'request_id'
		FROM river_job JOIN (
			SELECT max(id) AS id, chore, max(coalesce(finalized_at, attempted_at, created_at)) AS failed_at
			FROM river_job, LATERAL (SELECT CASE kind WHEN 'chore' THEN args->>'name' END AS chore) named
			WHERE state IN ('retryable', 'discarded')
			GROUP BY chore, CASE WHEN chore IS NULL THEN id END ORDER BY failed_at DESC LIMIT $2
		) latest USING (id) ORDER BY failed_at DESC`, idPrefix, paging.MaxSize)
	for i := range rows {
		masked := []rune(settings.Redact(rows[i].Error))
		rows[i].Error = string(masked[:min(len(masked), maxErrorChars)])
	}
	return paging.Cut(window, rows).Items, err
}

// Retry makes a failed job due now, with one more attempt if it had none left.
func (s *Service) Retry(ctx context.Context, id string) error {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return err
	}
	notFailed := fault.New(fault.NotFound, "There is no such failed job. It may have run again since.")
	digits, isJob := strings.CutPrefix(id, idPrefix)
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !isJob {
		return notFailed
	}
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		failed, err := store.Column[int64](ctx, tx, `
			SELECT id FROM river_job WHERE id = $1 AND state IN ('retryable', 'discarded') FOR UPDATE`, number)
		if err != nil {
			return err
		}
		if len(failed) == 0 {
			return notFailed
		}
		_, err = s.Store.Jobs.JobRetryTx(ctx, tx.ForRiver(), number)
		return err
	})
	if store.Violates(err, "river_job_unique_idx") {
		return fault.New(fault.InvalidInput, "A newer job is already queued to do the same work.")
	}
	if err == nil {
		s.Log.InfoContext(ctx, "an operator retried a job", "job_id", number, "operator", access.Actor(ctx).UUID)
	}
	return err
}
