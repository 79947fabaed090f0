package domains

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"
	"golang.org/x/sync/errgroup"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/access"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

const (
	// Queue is the checks' own, so that a slow resolver holds up nothing else.
	Queue = "dns"

	firstCheck    = 5 * time.Second
	watchedFor    = 7 * 24 * time.Hour
	recheckAfter  = 24 * time.Hour
	checksAtATime = 8
)

var checksByHand = ratelimit.Rule{Name: "DNS checks", Count: 120, Burst: 120, Period: time.Minute}

// Verification is the job that watches a new claim until its name is proven and points here.
type Verification struct {
	DomainID uuid.UUID `json:"domainId"`
}

// Kind implements river.JobArgs.
func (Verification) Kind() string { return "verify_domain" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Verification) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: Queue, ScheduledAt: time.Now().Add(firstCheck)}
}

// Verify checks one of the caller's domains now.
func (s *Service) Verify(ctx context.Context, id uuid.UUID) (Domain, error) {
	owner, row, err := s.manage(ctx, id)
	if err != nil {
		return Domain{}, err
	}
	if err := s.Limits.Take(ctx, checksByHand, row.TenantID.String()); err != nil {
		return Domain{}, err
	}
	if _, err := s.check(owner, row); err != nil {
		return Domain{}, err
	}
	return s.Get(ctx, id)
}

// Watch checks a claim, and returns how long to wait before checking again, or 0.
func (s *Service) Watch(ctx context.Context, job Verification) (again time.Duration, err error) {
	ctx = access.AcrossTenants(access.AsPlatform(ctx))
	row, err := s.Store.Ent.Domain.Query().Where(domain.ID(job.DomainID), domain.RemovedAtIsNil(),
		domain.ClaimedAtNotNil()).Only(ctx)
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	report, err := s.check(ctx, row)
	if age := s.Now().Sub(*row.ClaimedAt); err == nil && age < watchedFor && (!report.Proven || !report.PointsHere) {
		again = min(max(firstCheck, age/4), time.Hour)
	}
	return again, err
}

// Recheck checks each verified domain that has gone a day without.
func (s *Service) Recheck(ctx context.Context) error {
	ctx = access.AcrossTenants(access.AsPlatform(ctx))
	due, err := s.Store.Ent.Domain.Query().Where(domain.VerifiedAtNotNil(), domain.ProofNEQ(""),
		domain.CheckedAtLT(s.Now().Add(-recheckAfter))).
		Select(domain.FieldHostname, domain.FieldProof, domain.FieldTenantID).Order(domain.ByCheckedAt()).All(ctx)
	var group errgroup.Group
	group.SetLimit(checksAtATime)
	for _, row := range due {
		group.Go(func() error {
			_, err := s.check(ctx, row)
			return err
		})
	}
	return errors.Join(err, group.Wait())
}

// check asks DNS outside any transaction, then acts on the answer.
func (s *Service) check(ctx context.Context, asked *ent.Domain) (report dnscheck.Report, err error) {
	if asked.Proof == "" {
		return dnscheck.Report{Proven: true, PointsHere: true}, nil
	}
	want := dnscheck.Wanted{
		Hostname: asked.Hostname, Proof: asked.Proof, Target: s.target(), Addresses: s.ourAddresses(ctx),
		Delegation: s.Authority.DelegationTarget(asked.ID),
	}
	if s.Authority.Managed() {
		want.Authority = s.Authority.CAAIdentity
	}
	report = s.Resolver.Check(ctx, want)
	if report.Proven && asked.VerifiedAt == nil {
		if err := s.dropRefused(ctx, asked.ID); err != nil {
			return report, err
		}
	}
	err = s.changing(ctx, asked, func(tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
		if row.Proof != asked.Proof { // Another tenant has taken the name meanwhile.
			return nil, nil
		}
		return s.act(ctx, tx, row, report)
	})
	if fault.CodeOf(err) == fault.NotFound {
		return report, nil
	}
	return report, err
}

func (s *Service) act(
	ctx context.Context, tx *store.Tx, row *ent.Domain, report dnscheck.Report,
) (change *publisher.Change, err error) {
	update := tx.Ent.Domain.UpdateOne(row).SetFindings(report).SetCheckedAt(s.Now()).SetOrigin(s.originOf(row.Hostname))
	switch {
	case report.Proven && row.VerifiedAt == nil:
		if change, err = s.take(ctx, tx, row); err == nil {
			err = s.record(ctx, tx, audit.DomainVerify, row)
			if err == nil {
				err = s.announce(ctx, tx, webhooks.DomainVerified, row)
			}
		}
	case report.Proven && row.ProofLostAt != nil:
		update.ClearProofLostAt()
		err = s.announce(ctx, tx, webhooks.DomainVerified, row)
	case report.Proven:
	case !report.Unknown && row.VerifiedAt != nil && row.ProofLostAt == nil:
		update.SetProofLostAt(s.Now())
		err = s.warn(ctx, tx, row, "The proof for "+row.Hostname+" is gone",
			"The TXT record that proves %s is yours can no longer be found. Your links still work. "+
				"Set the record again, to keep it that way.")
		if err == nil {
			err = s.announce(ctx, tx, webhooks.DomainFailing, row)
		}
	}
	if err == nil && report.Proven && (report.PointsHere || report.Delegated) && !report.Has(dnscheck.CAAForbids) {
		err = s.Certificates.Want(ctx, tx, row.Hostname, report.Delegated)
	}
	if err != nil {
		return nil, err
	}
	return change, update.Exec(ctx)
}
