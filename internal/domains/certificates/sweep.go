package certificates

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"waypost/internal/core/access"
)

const sweepSize = 250

// WantShared wants a certificate for each shared domain that is neither an address nor a local name.
func (s *Service) WantShared(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	_, err := s.store.Exec(ctx, `
		INSERT INTO certificates AS c (hostname, wanted, due_at)
		SELECT h.hostname, true, $1 FROM hosts h JOIN domains d ON d.id = h.domain_id
		WHERE d.shared AND h.hostname ~ '\.[a-z][a-z0-9-]*$'
			AND h.hostname !~ '\.(localhost|local|internal|home\.arpa)$'
		ON CONFLICT (hostname) DO UPDATE SET wanted = true WHERE NOT c.wanted`, s.now())
	return err
}

// Sweep queues a job for hosts that are due and that no worker holds, once the queue has drained.
// Those without a certificate go first, then those nearest to expiry.
func (s *Service) Sweep(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	if !s.Settings.Managed() {
		return nil
	}
	waiting, err := s.store.Jobs.JobList(ctx,
		river.NewJobListParams().Queues(Queue).States(rivertype.JobStateAvailable).First(1))
	if err != nil || len(waiting.Jobs) > 0 {
		return err
	}
	rows, _ := s.store.Query(ctx, `
		WITH due AS MATERIALIZED (
			SELECT hostname FROM certificates WHERE `+isDue+`
			ORDER BY expires_at NULLS FIRST LIMIT $3)
		SELECT hostname FROM due WHERE pg_try_advisory_xact_lock(`+workLock+`)`, s.now(), s.Settings.Directory,
		sweepSize)
	jobs, err := pgx.CollectRows(rows, func(row pgx.CollectableRow) (river.InsertManyParams, error) {
		var job Job
		err := row.Scan(&job.Hostname)
		return river.InsertManyParams{Args: job}, err
	})
	if err != nil || len(jobs) == 0 {
		return err
	}
	_, err = s.store.Jobs.InsertMany(ctx, jobs)
	return err
}
