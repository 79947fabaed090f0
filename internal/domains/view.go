package domains

import (
	"cmp"
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/miekg/dns"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/access"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/fault"
	"waypost/internal/domains/certificates"
)

// Domain is a row as one caller sees it.
type Domain struct {
	*ent.Domain
	// Default says whether the caller's new links go here, or, to an operator, whether the platform's do.
	Default bool
	// The rest is set only where the domain is Manageable.
	Manageable        bool
	Report            dnscheck.Report
	Records           []dnscheck.Record
	CertificateRecord *dnscheck.Record
	Certificate       *certificates.Status
}

var errNoDomain = fault.At("id", fault.NotFound, "There is no such domain.")

// List returns the caller's domains, oldest first, and then the shared ones.
func (s *Service) List(ctx context.Context) ([]Domain, error) {
	query, err := s.visible(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := query.Order(domain.ByShared(), domain.ByID()).All(access.AcrossTenants(ctx))
	if err != nil {
		return nil, err
	}
	return s.describe(ctx, rows)
}

// Get returns one of the domains in List.
func (s *Service) Get(ctx context.Context, id uuid.UUID) (Domain, error) {
	row, err := s.find(ctx, id)
	if err != nil {
		return Domain{}, err
	}
	described, err := s.describe(ctx, []*ent.Domain{row})
	if err != nil {
		return Domain{}, err
	}
	return described[0], nil
}

func (s *Service) visible(ctx context.Context) (*ent.DomainQuery, error) {
	caller, err := access.Caller(ctx)
	if err == nil && !caller.Holds(access.Operate) && !caller.Holds(access.DomainsWrite) {
		_, err = access.Require(ctx, access.LinksRead)
	}
	shared := domain.TenantID(access.PlatformTenant)
	if !caller.Holds(access.Operate) {
		shared = domain.And(shared, domain.VerifiedAtNotNil())
	}
	return s.Store.Ent.Domain.Query().
		Where(domain.RemovedAtIsNil(), domain.Or(domain.TenantID(caller.TenantID), shared)), err
}

func (s *Service) find(ctx context.Context, id uuid.UUID) (*ent.Domain, error) {
	query, err := s.visible(ctx)
	if err != nil {
		return nil, err
	}
	row, err := query.Where(domain.ID(id)).Only(access.AcrossTenants(ctx))
	if ent.IsNotFound(err) {
		return nil, errNoDomain
	}
	return row, err
}

// manage returns a domain that the caller may change, and a context that reaches it.
func (s *Service) manage(ctx context.Context, id uuid.UUID) (context.Context, *ent.Domain, error) {
	row, err := s.find(ctx, id)
	if err != nil {
		return ctx, nil, err
	}
	_, err = access.Require(ctx, scopeFor(row.Shared))
	return access.InTenant(ctx, row.TenantID), row, err
}

func scopeFor(shared bool) access.Scope {
	if shared {
		return access.Operate
	}
	return access.DomainsWrite
}

func (s *Service) describe(ctx context.Context, rows []*ent.Domain) ([]Domain, error) {
	caller, _ := access.Caller(ctx)
	// An operator may be in no workspace.
	chosen, err := s.ForNewLink(access.InTenant(ctx, cmp.Or(caller.TenantID, access.PlatformTenant)), "")
	if err != nil {
		return nil, err
	}
	var hostnames []string
	for _, row := range rows {
		hostnames = append(hostnames, row.Hostname)
	}
	statuses, err := s.Certificates.Statuses(ctx, hostnames)
	described := make([]Domain, len(rows))
	for i, row := range rows {
		d := Domain{Domain: row, Default: row.ID == chosen.ID, Manageable: caller.Holds(scopeFor(row.Shared))}
		d.Default = d.Default || (row.Shared && d.Manageable && row.IsDefault)
		if d.Manageable && row.Proof != "" {
			d.Report, d.Records = row.Findings, s.records(ctx, row)
			if target := s.Authority.DelegationTarget(row.ID); target != "" {
				d.CertificateRecord = &dnscheck.Record{
					Type: "CNAME", Name: dnscheck.ChallengeName(row.Hostname), Value: target,
				}
			}
		}
		// An unproven claim must learn nothing of the real owner's certificate.
		if status := statuses[row.Hostname]; d.Manageable && row.VerifiedAt != nil &&
			(s.Authority.Managed() || status.Uploaded) {
			d.Certificate = &status
		}
		described[i] = d
	}
	return described, err
}

// records gives an apex addresses, since it cannot be a CNAME.
func (s *Service) records(ctx context.Context, row *ent.Domain) []dnscheck.Record {
	records := []dnscheck.Record{{Type: "TXT", Name: dnscheck.ProofName(row.Hostname), Value: row.Proof}}
	if _, err := netip.ParseAddr(strings.Trim(s.target(), "[]")); err != nil &&
		dnscheck.Zone(row.Hostname) != row.Hostname {
		return append(records, dnscheck.Record{Type: "CNAME", Name: row.Hostname, Value: s.target()})
	}
	for _, address := range s.ourAddresses(ctx) {
		record := dnscheck.Record{Type: "A", Name: row.Hostname, Value: address}
		if strings.Contains(address, ":") {
			record.Type = "AAAA"
		}
		records = append(records, record)
	}
	if len(records) == 1 {
		return append(records, dnscheck.Record{Type: "ALIAS", Name: row.Hostname, Value: s.target()})
	}
	return records
}

func (s *Service) target() string { return cmp.Or(s.Target, s.ShortURL.Hostname) }

// ourAddresses are those in the settings, or else the target's own.
func (s *Service) ourAddresses(ctx context.Context) (addresses []string) {
	for _, address := range s.Addresses {
		addresses = append(addresses, address.String())
	}
	if len(addresses) > 0 {
		return addresses
	}
	if literal, err := netip.ParseAddr(strings.Trim(s.target(), "[]")); err == nil {
		return []string{literal.String()}
	}
	if s.target() == "localhost" {
		return []string{"127.0.0.1"}
	}
	if cached, ok := s.addresses.Get(s.target()); ok {
		return cached
	}
	four, _ := s.Resolver.Lookup(ctx, s.target(), dns.TypeA)
	six, _ := s.Resolver.Lookup(ctx, s.target(), dns.TypeAAAA)
	addresses = slices.Concat(dnscheck.Values(four, "A"), dnscheck.Values(six, "AAAA"))
	s.addresses.Add(s.target(), addresses)
	return addresses
}
