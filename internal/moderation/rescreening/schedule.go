package rescreening

import (
	"context"
	"errors"
	"math"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"waypost/internal/core/access"
	"waypost/internal/links"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const (
	// Queue has one worker in each process.
	Queue = "rescreening"
	// lease is how long a destination is left to the process that took it.
	lease = 10 * time.Minute
	// shift ends a run before the next minute's begins.
	shift = 50 * time.Second
)

// due is a destination that has been taken for checking.
type due struct {
	Subject   uuid.UUID
	Location  string
	AddedAt   time.Time
	Urgent    bool
	GoneSince *time.Time
	// Link is the subject, or null if that is a domain.
	Link     uuid.NullUUID
	TenantID uuid.UUID
	// Live is false if no visitor can be sent there now.
	Live, Private, OnShared, Detoured bool
}

// Job is one process's shift of routine checks.
type Job struct{}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "rescreen" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Job) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue, MaxAttempts: 1} }

// CallWorker has a Job wait for the next process that is free. One that finds plenty to do calls another, so the
// checks spread over the fleet.
func (s *Service) CallWorker(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		var waiting bool
		err := tx.QueryRow(ctx, `SELECT EXISTS (SELECT FROM river_job WHERE state = 'available' AND queue = $1)`,
			Queue).
			Scan(&waiting)
		if err != nil || waiting {
			return err
		}
		return tx.Enqueue(ctx, Job{})
	})
}

// CheckUrgent re-screens what is due and cannot wait: surges, the most clicked, edits and doubts.
func (s *Service) CheckUrgent(ctx context.Context) error { return s.checkDue(ctx, true) }

// CheckRoutine re-screens the rest of what is due, longest waiting first.
func (s *Service) CheckRoutine(ctx context.Context) error { return s.checkDue(ctx, false) }

func (s *Service) checkDue(ctx context.Context, urgent bool) error {
	ctx = access.AcrossTenants(ctx)
	var checks errgroup.Group
	checks.SetLimit(s.AtOnce)
	var failure error
	for end, alone := time.Now().Add(shift), !urgent; time.Now().Before(end); {
		taken, err := s.take(ctx, urgent)
		if err != nil || len(taken) == 0 {
			failure = errors.Join(failure, err)
			break
		}
		if alone && len(taken) == s.AtOnce {
			alone, failure = false, s.CallWorker(ctx)
		}
		for _, d := range taken {
			checks.Go(func() error { return s.check(ctx, d) })
		}
	}
	return errors.Join(checks.Wait(), failure)
}

func (s *Service) take(ctx context.Context, urgent bool) ([]due, error) {
	now := s.Now()
	return store.Rows[due](ctx, s.Store, `
		WITH taken AS (
			UPDATE destinations SET due_at = $3 WHERE ctid = ANY(ARRAY(
				SELECT ctid FROM destinations WHERE urgent = $1 AND due_at <= $2 ORDER BY due_at
				LIMIT $4 FOR UPDATE SKIP LOCKED))
			RETURNING subject_id, location, added_at, urgent, gone_since
		)
		SELECT taken.*, l.id, d.owner,
			coalesce(d.verified_at IS NOT NULL AND t.suspended_at IS NULL AND t.deleted_at IS NULL
				AND (l.id IS NULL OR (`+links.UnstoppedSQL+`
					AND (l.plan ? 'expiredUrl' OR `+links.UnexpiredSQL("$2")+`))), false),
			coalesce(l.private, false), d.shared, coalesce(l.plan ? 'detour', false)
		FROM taken LEFT JOIN links l ON l.id = subject_id,
			LATERAL (SELECT *, coalesce(l.tenant_id, tenant_id) AS owner FROM domains
				WHERE id = coalesce(l.domain_id, subject_id)) d
			JOIN tenants t ON t.id = d.owner`, urgent, now, now.Add(lease), s.AtOnce)
}

// rest is how long a destination is left after a check. A young one is watched closely, since the
// usual trick is to change the page soon after it has passed.
func rest(age time.Duration, unsettled, broken bool) time.Duration {
	switch {
	case unsettled:
		return min(max(age, time.Minute), 24*time.Hour)
	case broken:
		return min(max(3*age, time.Hour), 24*time.Hour)
	default:
		return min(max(3*age, 15*time.Minute), screening.LongestRest)
	}
}

// Overdue is a gauge of how long the longest-waiting check has been due. It is NaN while Postgres cannot say.
func (s *Service) Overdue() prometheus.Collector {
	return prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_rescreening_overdue_seconds",
		Help: "How long the longest-waiting destination has been due for a check.",
	}, func() float64 {
		ctx, cancel := context.WithTimeout(access.AcrossTenants(context.Background()), time.Second)
		defer cancel()
		now := s.Now()
		var oldest time.Time
		err := s.Store.QueryRow(ctx, `
			SELECT least($1, (SELECT min(due_at) FROM destinations WHERE urgent),
				(SELECT min(due_at) FROM destinations WHERE NOT urgent))`, now).Scan(&oldest)
		if err != nil {
			return math.NaN()
		}
		return now.Sub(oldest).Truncate(time.Second).Seconds()
	})
}
