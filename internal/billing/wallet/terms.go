package wallet

import (
	"context"
	"reflect"
	"strconv"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

// Terms are what an operator sets for one tenant. A nil price is the installation's, and a nil quota is no limit.
type Terms struct {
	// At most one of the prices is set.
	PricePerLink, PricePerThousand      *int64
	LinkQuota, DomainQuota, MemberQuota *int64
}

// StartingTerms are those of a workspace that a person makes.
func (s Settings) StartingTerms() Terms {
	return Terms{LinkQuota: s.LinkQuota, DomainQuota: s.DomainQuota, MemberQuota: s.MemberQuota}
}

// SetTerms replaces a tenant's terms. A quota below what it has stops only additions. The price is set for its payer.
func (s *Service) SetTerms(ctx context.Context, tenant uuid.UUID, terms Terms) (Wallet, error) {
	return s.operate(ctx, tenant, func(ctx context.Context, tx *store.Tx, payer uuid.UUID) error {
		for field, number := range map[string]*int64{
			"pricePerLink": terms.PricePerLink, "linkQuota": terms.LinkQuota, "domainQuota": terms.DomainQuota,
			"memberQuota": terms.MemberQuota, "pricePerThousand": terms.PricePerThousand,
		} {
			if !inRange(number) {
				return fault.At(field, fault.InvalidInput, "This must be between 0 and %d.", MaxAmount)
			}
		}
		if terms.PricePerLink != nil && terms.PricePerThousand != nil {
			return fault.At("pricePerThousand", fault.InvalidInput,
				"Give the price of one link or of a thousand, not both.")
		}
		current, err := s.Read(access.InTenant(ctx, tenant), tx)
		if err == nil && (!reflect.DeepEqual(current.Terms.PricePerLink, terms.PricePerLink) ||
			!reflect.DeepEqual(current.Terms.PricePerThousand, terms.PricePerThousand)) {
			err = refuseOwn(ctx, tx)
		}
		if err != nil {
			return err
		}
		tx.Queue(ctx, `UPDATE wallets SET price_per_link = $1, price_per_thousand = $2`, terms.PricePerLink,
			terms.PricePerThousand)
		err = tx.Write(access.InTenant(ctx, tenant), `
			UPDATE wallets SET link_quota = $1, domain_quota = $2, member_quota = $3`,
			terms.LinkQuota, terms.DomainQuota, terms.MemberQuota)
		if err != nil {
			return err
		}
		return s.Audit.Record(ctx, tx, audit.Event{
			Action: audit.TermsUpdate, Changes: s.changesBetween(current.Terms, terms), Over: payer,
		})
	})
}

func (s *Service) changesBetween(before, after Terms) (changes audit.Changes) {
	note := func(field string, from, to *int64, inWords func(int64) string) {
		var words [2]string
		for i, number := range []*int64{from, to} {
			if number != nil {
				words[i] = inWords(*number)
			}
		}
		changes.Note(field, words[0], words[1])
	}
	count := func(n int64) string { return strconv.FormatInt(n, 10) }
	money := func(n int64) string { return s.Money(n).String() }
	note("price of a link", before.PricePerLink, after.PricePerLink, money)
	note("price of a thousand links", before.PricePerThousand, after.PricePerThousand, money)
	note("link quota", before.LinkQuota, after.LinkQuota, count)
	note("domain quota", before.DomainQuota, after.DomainQuota, count)
	note("member quota", before.MemberQuota, after.MemberQuota, count)
	return changes
}
