package domains

import (
	"context"
	"encoding/pem"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/access"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

// Records are what Redis holds for a hostname.
type Records struct {
	Host        projection.Host
	Site        projection.Site
	Certificate projection.Certificate
}

// Recover gives a hostname in a restored database the later owner, site and certificate that Redis has for it.
func (s *Service) Recover(ctx context.Context, tx *store.Tx, hostname string, records *Records) (err error) {
	ctx = access.AsPlatform(ctx)
	if owner := records.Host.Owner; owner != uuid.Nil {
		err = s.recoverOwned(access.InTenant(ctx, owner), tx, hostname, records)
	} else {
		verified := tx.Ent.Domain.Update().Where(domain.Hostname(hostname), domain.VerifiedAtNotNil())
		if err = unverify(verified).SetRemovedAt(s.Now()).Exec(access.AcrossTenants(ctx)); err == nil {
			_, err = s.setOwner(ctx, tx, hostname, nil)
		}
	}
	if err != nil {
		return err
	}
	return tx.Write(ctx, `
		UPDATE hosts SET version = greatest(version, $2) WHERE hostname = $1`, hostname, records.Host.Version.Counter())
}

func (s *Service) recoverOwned(ctx context.Context, tx *store.Tx, hostname string, records *Records) error {
	row, err := s.claimOrStandIn(ctx, tx, hostname, records.Host.Shared)
	if err != nil {
		return err
	}
	site, pages := &records.Site, projection.Pages{}
	for _, state := range projection.PageNames {
		if page := site.Page(state); page != (projection.Page{}) {
			pages[state] = page
		}
	}
	// Due for a check, which asks the owner for the new TXT record if the old proof was lost.
	row, err = row.Update().ClearRemovedAt().SetCheckedAt(s.Now().Add(-recheckAfter)).SetPages(pages).
		SetRootURL(string(site.RootURL)).SetFallbackURL(string(site.FallbackURL)).
		SetAppleAssociation(string(site.AppleAssociation)).SetAssetLinks(string(site.AssetLinks)).Save(ctx)
	if err == nil && row.VerifiedAt == nil {
		_, err = s.take(ctx, tx, row)
	}
	if err == nil && records.Host.HasCertificate {
		var chain []byte
		for _, der := range records.Certificate.Chain {
			chain = append(chain, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der})...)
		}
		err = tx.Write(ctx, `UPDATE hosts SET chain = $2, sealed_key = $3 WHERE hostname = $1`, hostname, string(chain),
			records.Certificate.SealedKey)
	}
	if err != nil {
		return err
	}
	return s.Screener.Retrack(ctx, tx, row.ID, destinationsOf(row), false)
}

// Replayed indexes the destinations of domains whose rows a journal has written back.
func (s *Service) Replayed(ctx context.Context, tx *store.Tx, ids []uuid.UUID) error {
	rows, err := tx.Ent.Domain.Query().Where(domain.IDIn(ids...)).All(access.AcrossTenants(ctx))
	for i := 0; i < len(rows) && err == nil; i++ {
		err = s.Screener.Retrack(ctx, tx, rows[i].ID, destinationsOf(rows[i]), false)
	}
	return err
}

// ForRecoveredLink returns the domain that the context's tenant must have had for a link on the hostname.
func (s *Service) ForRecoveredLink(ctx context.Context, tx *store.Tx, hostname string) (*ent.Domain, error) {
	shared, err := tx.Ent.Domain.Query().Where(domain.Hostname(hostname), domain.Shared(true),
		domain.VerifiedAtNotNil()).
		First(access.InTenant(ctx, access.PlatformTenant))
	if ent.IsNotFound(err) {
		return s.claimOrStandIn(ctx, tx, hostname, false)
	}
	return shared, err
}

// claimOrStandIn returns the tenant's claim. One that was lost is made again as removed, which serves nothing.
func (s *Service) claimOrStandIn(ctx context.Context, tx *store.Tx, hostname string, shared bool) (*ent.Domain, error) {
	row, err := tx.Ent.Domain.Query().Where(domain.Hostname(hostname)).Only(ctx)
	if !ent.IsNotFound(err) {
		return row, err
	}
	now := s.Now()
	return tx.Ent.Domain.Create().SetHostname(hostname).SetOrigin(s.originOf(hostname)).SetShared(shared).
		SetProof(newProof()).
		SetCodeLength(defaultCodeLength).SetClaimedAt(now).SetCreatedAt(now).SetRemovedAt(now).Save(ctx)
}
