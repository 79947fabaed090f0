package domains

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// maxUnproven bounds the DNS questions that one tenant can have asked for it.
const maxUnproven = 100

// Add claims a hostname for the caller's tenant, or as a shared domain. The reply is the same
// whoever else has claimed or proven it.
func (s *Service) Add(ctx context.Context, pasted string, shared bool) (Domain, error) {
	if _, err := access.Require(ctx, scopeFor(shared)); err != nil {
		return Domain{}, err
	}
	hostname, err := ParseHostname(pasted)
	if err != nil {
		return Domain{}, err
	}
	if err := s.refuseOurOwn(ctx, hostname, shared); err != nil {
		return Domain{}, err
	}
	owner := ctx
	if shared {
		owner = access.InTenant(ctx, access.PlatformTenant)
	}
	var id uuid.UUID
	err = s.Store.InTx(owner, func(tx *store.Tx) error {
		id, err = s.claim(owner, tx, hostname, shared)
		return err
	})
	if err != nil {
		return Domain{}, err
	}
	return s.Get(ctx, id)
}

func (s *Service) refuseOurOwn(ctx context.Context, hostname string, shared bool) error {
	ours, err := s.Store.Ent.Domain.Query().Where(domain.RemovedAtIsNil()).Select(domain.FieldHostname).
		Strings(access.InTenant(ctx, access.PlatformTenant))
	for _, name := range append(ours, s.App.Hostname, s.target()) {
		if (hostname == name || strings.HasSuffix(hostname, "."+name)) && (!shared || hostname == s.App.Hostname) {
			return fault.At("hostname", fault.InvalidInput,
				"%s belongs to this service. Enter a domain of your own.", name)
		}
	}
	return err
}

func (s *Service) claim(ctx context.Context, tx *store.Tx, hostname string, shared bool) (uuid.UUID, error) {
	tenant, _, _ := access.Reach(ctx)
	if err := tx.Lock(ctx, "domains of "+tenant.String()); err != nil {
		return uuid.Nil, err
	}
	row, err := tx.Ent.Domain.Query().Where(domain.Hostname(hostname)).Only(ctx)
	switch {
	case ent.IsNotFound(err):
		row, err = tx.Ent.Domain.Create().SetHostname(hostname).SetOrigin(s.originOf(hostname)).SetShared(shared).
			SetProof(newProof()).
			SetCodeLength(defaultCodeLength).SetClaimedAt(s.Now()).SetCreatedAt(s.Now()).Save(ctx)
	case err == nil && row.RemovedAt == nil:
		return row.ID, nil
	case err == nil:
		row, err = row.Update().ClearRemovedAt().ClearFindings().ClearCheckedAt().SetClaimedAt(s.Now()).
			SetProof(cmp.Or(row.Proof, newProof())).Save(ctx)
	}
	if err != nil {
		return uuid.Nil, err
	}
	if err := keepToQuota(ctx, tx, 0); err != nil {
		return uuid.Nil, err
	}
	if err := tx.Enqueue(ctx, Verification{DomainID: row.ID}); err != nil {
		return uuid.Nil, err
	}
	return row.ID, s.record(ctx, tx, audit.DomainAdd, row)
}

// keepToQuota counts so many more as if the tenant had them.
func keepToQuota(ctx context.Context, tx *store.Tx, more int) error {
	held := tx.Ent.Domain.Query().Where(domain.RemovedAtIsNil())
	if unproven, err := held.Clone().Where(domain.VerifiedAtIsNil()).Count(ctx); err != nil {
		return err
	} else if unproven > maxUnproven {
		return fault.New(fault.QuotaExceeded, "Verify or remove some of your %d unverified domains first.", maxUnproven)
	}
	most, err := wallet.Allowance(ctx, tx, "domains")
	if err != nil || most == nil {
		return err
	}
	count, err := held.Count(ctx)
	if int64(count+more) > *most {
		return fault.New(fault.QuotaExceeded,
			"This workspace's quota of domains is %d. A plan, or the operator, can raise it.", *most)
	}
	return err
}

// Remove stops a domain's links and gives the name up. Their codes stay reserved.
func (s *Service) Remove(ctx context.Context, id uuid.UUID) error {
	ctx, row, err := s.manage(ctx, id)
	if err != nil {
		return err
	}
	if row.ID == s.shared.ID {
		return fault.At("id", fault.InvalidInput,
			"This domain is the one in WAYPOST_SHORT_URL, so it cannot be removed.")
	}
	return s.remove(ctx, row)
}

// Erase removes all of a deleted tenant's domains, and what it wrote in them.
func (s *Service) Erase(ctx context.Context, tenant uuid.UUID) error {
	ctx = access.InTenant(access.AsPlatform(ctx), tenant)
	rows, err := s.Store.Ent.Domain.Query().Where(domain.RemovedAtIsNil()).All(ctx)
	for _, row := range rows {
		err = errors.Join(err, s.remove(ctx, row))
	}
	return errors.Join(err, s.Store.Ent.Domain.Update().
		SetRootURL("").SetFallbackURL("").ClearPages().SetAppleAssociation("").SetAssetLinks("").
		ClearBackupURL().ClearAppSchemes().ClearFindings().Exec(ctx))
}

func (s *Service) remove(ctx context.Context, row *ent.Domain) error {
	return s.changing(ctx, row, func(tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
		if err := unverify(tx.Ent.Domain.Update().Where(domain.ID(row.ID))).SetRemovedAt(s.Now()).
			Exec(ctx); err != nil {
			return nil, err
		}
		if err := s.record(ctx, tx, audit.DomainRemove, row); err != nil {
			return nil, err
		}
		if err := s.announce(ctx, tx, webhooks.DomainRemoved, row); err != nil || row.VerifiedAt == nil {
			return nil, err
		}
		return s.setOwner(ctx, tx, row.Hostname, nil)
	})
}

// changing makes one change under the hostname's lock, on the row as it then is, and delivers it.
func (s *Service) changing(
	ctx context.Context, row *ent.Domain, change func(*store.Tx, *ent.Domain) (*publisher.Change, error),
) error {
	var made *publisher.Change
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := lockHost(ctx, tx, row.Hostname); err != nil {
			return err
		}
		current, err := tx.Ent.Domain.Query().Where(domain.ID(row.ID), domain.RemovedAtIsNil()).Only(ctx)
		if ent.IsNotFound(err) {
			return errNoDomain
		} else if err != nil {
			return err
		}
		made, err = change(tx, current)
		return err
	})
	if err == nil {
		s.deliver(ctx, made)
	}
	return err
}

func (s *Service) record(
	ctx context.Context, tx *store.Tx, action audit.Action, row *ent.Domain, changes ...audit.Change,
) error {
	event := audit.Event{Action: action, Subject: row.ID, Changes: changes}
	if caller, _ := access.Caller(ctx); caller.TenantID != row.TenantID {
		event.Over = row.TenantID
	}
	return s.Audit.Record(ctx, tx, event)
}

func newProof() string { return "waypost-verification=" + strings.ToLower(rand.Text()) }
