package certificates

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/mholt/acmez/v3/acme"
	"github.com/riverqueue/river"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

const (
	// Queue is certificates' own, so that a slow authority holds up nothing else.
	Queue = "certificates"
	// JobTimeout leaves time to record why an order ran out of its own.
	JobTimeout   = orderTimeout + 30*time.Second
	orderTimeout = 3 * time.Minute

	// isDue takes the time as $1 and the directory as $2.
	isDue = `wanted AND NOT uploaded AND due_at <= $1
		AND NOT EXISTS (SELECT FROM acme_accounts WHERE directory = $2 AND paused_until > $1)`
	workLock = `hashtextextended('certificate ' || hostname, 0)`
)

// Job does whatever is due for a host. It is never retried: the row stays due, and the sweep queues another.
type Job struct {
	Hostname string `json:"hostname"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "certificate" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Job) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: Queue, MaxAttempts: 1} }

// attempt is one job's view of a host.
type attempt struct {
	*Service
	ca      *authority
	account acme.Account

	id       uuid.UUID
	hostname string
	byDNS    bool
	current  chain // nil before the first certificate
	renewAt  *time.Time
	failures int
	orderURL string
	orderKey []byte
}

// errSuperseded means that the host has changed hands, or been given an upload, since the job began.
var errSuperseded = errors.New("the certificate is no longer wanted")

// Work orders a certificate, carries on with an order, or asks the authority when to renew.
func (s *Service) Work(ctx context.Context, job Job) error {
	ctx = access.AcrossTenants(ctx)
	if !s.Settings.Managed() {
		return nil
	}
	return s.alone(ctx, job.Hostname, func() error {
		a, err := s.load(ctx, job.Hostname)
		if err == nil {
			err = a.run(ctx)
		}
		if errors.Is(err, pgx.ErrNoRows) || errors.Is(err, errSuperseded) {
			return nil
		}
		return err
	})
}

// alone runs work unless another worker has the host. The lock is an idle transaction's, so it holds
// through a pooler and goes with a killed process, and Postgres ends that of a machine that has vanished.
func (s *Service) alone(ctx context.Context, hostname string, work func() error) error {
	pooled, err := s.store.Unscoped.Acquire(ctx)
	if err != nil {
		return err
	}
	conn := pooled.Hijack()
	defer conn.Close(ctx)
	tx, err := conn.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback(ctx) }() // Closing would too, but a moment later.
	var locked bool
	err = tx.QueryRow(ctx,
		`SELECT pg_try_advisory_xact_lock(`+workLock+`), set_config('idle_in_transaction_session_timeout', $2, true)
		FROM (SELECT $1::text) h (hostname)`, hostname, fmt.Sprint(JobTimeout.Milliseconds())).Scan(&locked, nil)
	if err != nil || !locked {
		return err
	}
	return work()
}

func (s *Service) load(ctx context.Context, hostname string) (*attempt, error) {
	a := &attempt{Service: s, ca: s.newAuthority(), hostname: hostname}
	var chainPEM string
	err := s.store.QueryRow(ctx, `
		SELECT c.id, by_dns, coalesce(chain, ''), renew_at, failures, order_url, order_key
		FROM certificates c JOIN hosts USING (hostname) WHERE hostname = $3 AND `+isDue, s.now(),
		s.Settings.Directory, hostname,
	).Scan(&a.id, &a.byDNS, &chainPEM, &a.renewAt, &a.failures, &a.orderURL, &a.orderKey)
	a.current, _ = parseChain(chainPEM) // One that cannot be read is replaced.
	return a, err
}

func (a *attempt) run(ctx context.Context) error {
	if a.current != nil && a.renewAt != nil && a.now().Before(*a.renewAt) {
		return a.takeAdvice(ctx)
	}
	ordering, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	err := a.obtain(ordering)
	if err == nil || errors.Is(err, errSuperseded) || ctx.Err() != nil {
		return err
	}
	return a.fail(ctx, err)
}

// takeAdvice moves the renewal if the authority now wants it at another time, as before a revocation.
func (a *attempt) takeAdvice(ctx context.Context) error {
	advice, err := a.ca.GetRenewalInfo(ctx, a.current[0])
	if err != nil && !errors.Is(err, acme.ErrUnsupported) {
		a.log.WarnContext(ctx, "the authority gave no renewal advice", "hostname", a.hostname, "error", err)
	}
	now := a.now()
	next := planFor(a.current[0], advice, *a.renewAt, now)
	return a.save(ctx, `renew_at = $2, overdue_at = $3, due_at = $4`, next.renewAt, next.overdueAt,
		later(next.dueAt, earlier(now.Add(a.ca.hold), next.renewAt)))
}

// fail records why there is no certificate yet, and when to try again. An order outlives an outage, but not a refusal.
func (a *attempt) fail(ctx context.Context, cause error) error {
	now := a.now()
	problem, answered := errors.AsType[acme.Problem](cause)
	outcome, waits, reason, order := "failed", outageWaits,
		"The certificate could not be ordered just now. It will be tried again.", ""
	var err error
	switch {
	case a.ca.hold > 0:
		outcome, reason = "limited",
			"The certificate authority has asked us to wait until "+date(now.Add(a.ca.hold))+". "+problem.Detail
		// Any other limit is on one name or one customer's domain, and must not hold up the rest.
		if a.ca.status == http.StatusServiceUnavailable || a.account.Location == "" ||
			strings.Contains(problem.Detail, "too many new orders") {
			err = a.pause(ctx, now.Add(a.ca.hold))
		}
	case problem.Type == acme.ProblemTypeAccountDoesNotExist:
		order, err = `, `+noOrder, a.setAccountURL(ctx, "")
	case answered && problem.Status < http.StatusInternalServerError:
		outcome, waits, reason, order = "refused", refusalWaits, "The certificate authority refused: "+problem.Detail,
			`, `+noOrder
	}
	if err != nil {
		return err
	}
	wait := waits[min(a.failures, len(waits)-1)]
	dueAt, retryAt := now.Add(max(wait, a.ca.hold)), now.Add(max(min(wait, hurriedRetry), a.ca.hold))
	a.metrics.attempts.WithLabelValues(outcome).Inc()
	a.log.WarnContext(ctx, "no certificate was issued", "hostname", a.hostname, "retry", dueAt, "error", cause)
	return a.store.InTx(ctx, func(tx *store.Tx) error {
		if err := a.saveIn(ctx, tx, `failures = failures + 1, problem = $2, due_at = $3, retry_at = $4`+order,
			printable(reason), dueAt, retryAt); err != nil {
			return err
		}
		return a.announce(ctx, tx, webhooks.CertificateFailed, a.hostname)
	})
}

func (a *attempt) save(ctx context.Context, assignments string, values ...any) error {
	return a.store.InTx(ctx, func(tx *store.Tx) error { return a.saveIn(ctx, tx, assignments, values...) })
}

// saveIn sets columns of the certificate's row, whose values are $2 onwards.
func (a *attempt) saveIn(ctx context.Context, tx *store.Tx, assignments string, values ...any) error {
	result, err := tx.Exec(ctx, `UPDATE certificates SET `+assignments+` WHERE id = $1 AND NOT uploaded`,
		append([]any{a.id}, values...)...)
	if err != nil {
		return err
	}
	if result.RowsAffected() == 0 {
		return errSuperseded
	}
	return nil
}
