package wallet

import (
	"context"
	"reflect"

	"github.com/google/uuid"

	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Terms are what an operator sets for one tenant. A nil price is the installation's, and a nil quota is no limit.
type Terms struct {
	PricePerLink                        *int64
	LinkQuota, DomainQuota, MemberQuota *int64
}

// StartingTerms are those of a workspace that a person makes.
func (s Settings) StartingTerms() Terms {
	return Terms{LinkQuota: s.LinkQuota, DomainQuota: s.DomainQuota, MemberQuota: s.MemberQuota}
}

// SetTerms replaces a tenant's terms. A quota below what it has stops only additions.
func (s *Service) SetTerms(ctx context.Context, tenant uuid.UUID, terms Terms) (Wallet, error) {
	return s.operate(ctx, tenant, func(ctx context.Context, tx *store.Tx) error {
		for field, number := range map[string]*int64{
			"pricePerLink": terms.PricePerLink, "linkQuota": terms.LinkQuota, "domainQuota": terms.DomainQuota,
			"memberQuota": terms.MemberQuota,
		} {
			if !inRange(number) {
				return fault.At(field, fault.InvalidInput, "This must be between 0 and %d.", MaxAmount)
			}
		}
		current, err := s.read(ctx, tx.Ent)
		if err == nil && !reflect.DeepEqual(current.Terms.PricePerLink, terms.PricePerLink) {
			err = refuseOwn(ctx, tx)
		}
		if err != nil {
			return err
		}
		err = tx.Write(ctx, `
			UPDATE wallets SET price_per_link = $2, link_quota = $3, domain_quota = $4, member_quota = $5
			WHERE tenant_id = $1`,
			tenant, terms.PricePerLink, terms.LinkQuota, terms.DomainQuota, terms.MemberQuota)
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{Action: audit.TermsUpdate, Over: tenant})
	})
}
