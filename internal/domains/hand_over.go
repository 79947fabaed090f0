package domains

import (
	"context"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// A domain changes hands in three steps, through which its hostname serves the links of both tenants. Its row goes
// along, so its proof, its certificate and its settings stay as they are. The caller has checked that both agree.

// ErrNotTransferable answers for a domain that is not its giver's to give.
var ErrNotTransferable = fault.At("domainId", fault.NotFound, "You have no such verified domain.")

// Transferable returns a tenant's own verified domain.
func Transferable(ctx context.Context, db *ent.Client, giver, id uuid.UUID) (*ent.Domain, error) {
	row, err := db.Domain.Query().Where(domain.ID(id), domain.Shared(false),
		domain.VerifiedAtNotNil()).Only(access.InTenant(ctx, giver))
	if ent.IsNotFound(err) {
		return nil, ErrNotTransferable
	}
	return row, err
}

// BeginHandOver has the hostname serve the receiver's links too.
func (s *Service) BeginHandOver(
	ctx context.Context, tx *store.Tx, hostname string, id, giver, receiver uuid.UUID,
) error {
	tx.Queue(ctx, store.LockSQL, "host "+hostname)
	if _, err := Transferable(ctx, tx.Ent, giver, id); err != nil {
		return err
	}
	if err := keepToQuota(access.InTenant(ctx, receiver), tx, 1); err != nil {
		return err
	}
	err := alsoServe(ctx, tx, hostname, &receiver, nil)
	if store.NoRows(err) {
		return fault.New(fault.InvalidInput, "This domain is still changing hands. Try again in a few minutes.")
	}
	return err
}

func alsoServe(ctx context.Context, tx *store.Tx, hostname string, now, before *uuid.UUID) error {
	change := publisher.Change{Subject: publisher.Host}
	err := tx.QueryRow(ctx, `
		UPDATE hosts SET also_serves = $2, version = version + 1
		WHERE hostname = $1 AND also_serves IS NOT DISTINCT FROM $3 RETURNING id`, hostname, now,
		before).Scan(&change.ID)
	if err != nil {
		return err
	}
	return tx.Enqueue(ctx, change)
}

// IsPublished writes a hostname's record, and reports whether Redis took it.
func (s *Service) IsPublished(ctx context.Context, hostname string) (bool, error) {
	change := publisher.Change{Subject: publisher.Host}
	if err := s.Store.QueryRow(ctx, `SELECT id FROM hosts WHERE hostname = $1`, hostname).Scan(&change.ID); err != nil {
		return false, err
	}
	s.homes.Purge()
	return s.Publisher.Deliver(ctx, change) < publisher.UndeliveredBound, nil
}

// HandOver gives the row to the receiver, unless it has it. It fails with ErrNotTransferable if the giver has lost it.
func (s *Service) HandOver(ctx context.Context, tx *store.Tx, hostname string, id, giver, receiver uuid.UUID) error {
	ctx = access.AcrossTenants(ctx)
	tx.Queue(ctx, store.LockSQL, "host "+hostname)
	if done, err := tx.Ent.Domain.Query().Where(domain.ID(id), domain.TenantID(receiver)).Exist(ctx); done ||
		err != nil {
		return err
	}
	if err := alsoServe(ctx, tx, hostname, &giver, &receiver); store.NoRows(err) {
		return ErrNotTransferable
	} else if err != nil {
		return err
	}
	// A claim of the receiver's own gives way, and its links from an earlier time work again.
	tx.Queue(ctx, `UPDATE links SET domain_id = $3 WHERE tenant_id = $1 AND hostname = $2`, receiver, hostname, id)
	tx.Queue(ctx, `
		WITH earlier AS (DELETE FROM domains WHERE tenant_id = $1 AND hostname = $2 RETURNING id)
		DELETE FROM destinations WHERE subject_id IN (TABLE earlier)`, receiver, hostname)
	return tx.Write(ctx, `UPDATE domains SET tenant_id = $2, is_default = false WHERE id = $1`, id, receiver)
}

// EndHandOver stops serving the giver's links. Its deleted ones stay with it, as on any domain that it has removed.
func (s *Service) EndHandOver(ctx context.Context, tx *store.Tx, hostname string, id, giver uuid.UUID) error {
	ctx = access.InTenant(ctx, giver)
	tx.Queue(ctx, store.LockSQL, "host "+hostname)
	former, err := s.claimOrStandIn(ctx, tx, hostname, false)
	if err != nil {
		return err
	}
	tx.Queue(ctx, `UPDATE links SET domain_id = $2 WHERE domain_id = $1`, id, former.ID)
	if err := alsoServe(ctx, tx, hostname, nil, &giver); !store.NoRows(err) {
		return err
	}
	return nil
}
