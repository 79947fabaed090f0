package domains

import (
	"context"
	"errors"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
)

// ForNewLink returns the domain that the caller named, or its default, with only the fields that a new link needs.
func (s *Service) ForNewLink(ctx context.Context, named string) (*ent.Domain, error) {
	caller, err := access.Caller(ctx)
	if err != nil {
		return nil, err
	}
	// The tenant's own default comes before the platform's, and that before the one in the settings.
	filter, subject := `(is_default AND tenant_id IN ($1, $2)) OR id = $3 ORDER BY shared, NOT is_default`,
		any(s.shared.ID)
	if strings.TrimSpace(named) != "" && !caller.InSandbox { // A program under test names the domain that it will use.
		host, ok := readHost(named)
		if !ok {
			return nil, fault.At("domain", fault.InvalidInput, "The domain is not a hostname.")
		}
		filter, subject = `tenant_id IN ($1, $2) AND hostname = $3
			AND (removed_at IS NULL AND NOT shared OR verified_at IS NOT NULL) ORDER BY verified_at`, host
	}
	var on ent.Domain
	err = s.Store.QueryRow(ctx, `
		SELECT id, hostname, shared, code_length, easy_codes, verified_at FROM domains WHERE `+filter+` LIMIT 1`,
		caller.TenantID, access.PlatformTenant, subject).Scan(&on.ID, &on.Hostname, &on.Shared, &on.CodeLength,
		&on.EasyCodes, &on.VerifiedAt)
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		return nil, fault.At("domain", fault.DomainNotVerified, "%s is not one of your domains. Add it first.", subject)
	case err == nil && on.VerifiedAt == nil:
		return nil, fault.At("domain", fault.DomainNotVerified, "%s is not verified yet. Set its TXT record first.",
			on.Hostname)
	}
	return &on, err
}

// Home is what a link shows of its domain.
type Home struct {
	Origin   string
	Verified bool
	Shared   bool
}

// Home may be a few seconds behind a change that another process made. During a transfer a link's domain is another
// tenant's.
func (s *Service) Home(ctx context.Context, id uuid.UUID) (home Home, err error) {
	if id == s.shared.ID {
		return Home{Origin: s.shared.Origin, Verified: true, Shared: true}, nil
	}
	if home, ok := s.homes.Get(id); ok {
		return home, nil
	}
	err = s.Store.QueryRow(access.AcrossTenants(ctx), `SELECT origin, verified_at IS NOT NULL, shared FROM domains
		WHERE id = $1`, id).
		Scan(&home.Origin, &home.Verified, &home.Shared)
	if err == nil {
		s.homes.Add(id, home)
	}
	return home, err
}

// Claimed returns the hostnames of the caller's own domains, verified or not, and of the shared ones.
func (s *Service) Claimed(ctx context.Context) (hostnames []string, err error) {
	caller, err := access.Caller(ctx)
	if err != nil {
		return nil, err
	}
	return hostnames, s.Store.QueryRow(ctx, `
		SELECT array_agg(hostname) FROM domains
		WHERE tenant_id IN ($1, $2) AND (removed_at IS NULL AND NOT shared OR verified_at IS NOT NULL)`,
		caller.TenantID, access.PlatformTenant).Scan(&hostnames)
}
