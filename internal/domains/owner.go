package domains

import (
	"context"
	"fmt"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/access"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
)

// take makes a claim the one that holds. The hostname must be locked.
func (s *Service) take(ctx context.Context, tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
	platform := access.AcrossTenants(access.AsPlatform(ctx))
	rivals, err := tx.Ent.Domain.Query().Where(domain.Hostname(row.Hostname), domain.IDNEQ(row.ID)).All(platform)
	if err != nil {
		return nil, err
	}
	for _, rival := range rivals {
		if err := s.displace(platform, tx, rival); err != nil {
			return nil, err
		}
	}
	if err := tx.Ent.Domain.UpdateOne(row).SetVerifiedAt(s.Now()).Exec(ctx); err != nil {
		return nil, err
	}
	return s.setOwner(ctx, tx, row.Hostname, &row.ID)
}

// displace gives an earlier owner a new proof, so that a record left behind cannot win the name back.
func (s *Service) displace(ctx context.Context, tx *store.Tx, rival *ent.Domain) error {
	if rival.VerifiedAt == nil && rival.RemovedAt == nil {
		return nil
	}
	if err := unverify(tx.Ent.Domain.Update().Where(domain.ID(rival.ID))).SetProof(newProof()).ClearFindings().
		Exec(ctx); err != nil || rival.VerifiedAt == nil {
		return err
	}
	if err := s.record(ctx, tx, audit.DomainLose, rival); err != nil {
		return err
	}
	if err := s.announce(ctx, tx, webhooks.DomainLost, rival); err != nil {
		return err
	}
	return s.warn(ctx, tx, rival, rival.Hostname+" has passed to someone else",
		"Another workspace has proven that it controls %s, so your links on it no longer work. "+
			"If the domain is yours, set its new TXT record to get them back.")
}

func unverify(update *ent.DomainUpdate) *ent.DomainUpdate {
	return update.ClearVerifiedAt().ClearProofLostAt().SetIsDefault(false)
}

// setOwner is a stop, since one tenant's links end with it.
func (s *Service) setOwner(
	ctx context.Context, tx *store.Tx, hostname string, owner *uuid.UUID,
) (*publisher.Change, error) {
	change := publisher.Change{Subject: publisher.Host, Stop: true}
	err := tx.QueryRow(ctx, `
		INSERT INTO hosts AS h (id, hostname, domain_id) VALUES ($1, $2, $3)
		ON CONFLICT (hostname) DO UPDATE SET domain_id = $3, also_serves = NULL, version = h.version + 1 RETURNING id`,
		uuid.Must(uuid.NewV7()), hostname, owner).Scan(&change.ID)
	if err != nil {
		return nil, err
	}
	if err := s.Certificates.Forget(ctx, tx, hostname); err != nil {
		return nil, err
	}
	return &change, tx.Enqueue(ctx, change)
}

// republish queues an edit of what a verified domain serves.
func republish(ctx context.Context, tx *store.Tx, row *ent.Domain) (*publisher.Change, error) {
	change := publisher.Change{Subject: publisher.Host}
	if err := tx.QueryRow(ctx, `UPDATE hosts SET version = version + 1 WHERE domain_id = $1 RETURNING id`,
		row.ID).Scan(&change.ID); err != nil {
		return nil, err
	}
	return &change, tx.Enqueue(ctx, change)
}

func (s *Service) warn(ctx context.Context, tx *store.Tx, row *ent.Domain, subject, aboutHostname string) error {
	return s.Mail.EnqueueToAdmins(ctx, tx, row.TenantID, mail.Message{
		Subject: subject, Paragraphs: []string{fmt.Sprintf(aboutHostname, row.Hostname)},
		Button: "See the domain", Path: mail.DomainPath(row.TenantID, row.ID),
	})
}
