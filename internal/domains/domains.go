// Package domains owns the hostnames that serve links.
package domains

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/expirable"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/access"
	"waypost/internal/destination"
	"waypost/internal/fault"
	"waypost/internal/settings"
	"waypost/internal/store"
)

const (
	cachedOrigins  = 10_000
	originLifetime = time.Minute
)

// Settings describe the shared domain.
type Settings struct {
	ShortURL   settings.Origin `env:"SHORT_URL" envDefault:"http://localhost:8081"`
	CodeLength int             `env:"CODE_LENGTH" envDefault:"7"`
}

// Check refuses a length that the database would.
func (s Settings) Check() error {
	if s.CodeLength < 1 || s.CodeLength > 32 {
		return fmt.Errorf("WAYPOST_CODE_LENGTH must be between 1 and 32, not %d", s.CodeLength)
	}
	return nil
}

// Service keeps the domains.
type Service struct {
	store    *store.Store
	settings Settings
	now      func() time.Time
	shared   *ent.Domain
	origins  *expirable.LRU[uuid.UUID, string]
}

// New returns the service. Call EnsureShared before making links.
func New(db *store.Store, settings Settings, now func() time.Time) *Service {
	return &Service{store: db, settings: settings, now: now, origins: expirable.NewLRU[uuid.UUID, string](cachedOrigins, nil, originLifetime)}
}

// EnsureShared makes the shared domain's row agree with the settings. An earlier shared domain
// keeps its row, and so its links.
func (s *Service) EnsureShared(ctx context.Context) error {
	ctx = access.InTenant(ctx, access.PlatformTenant)
	origin := s.settings.ShortURL
	id, err := s.store.Ent.Domain.Create().SetHostname(origin.Hostname).SetOrigin(origin.String()).SetShared(true).
		SetCodeLength(s.settings.CodeLength).SetCreatedAt(s.now()).
		OnConflictColumns(domain.FieldTenantID, domain.FieldHostname).UpdateOrigin().UpdateCodeLength().ID(ctx)
	if err != nil {
		return fmt.Errorf("record the shared domain: %w", err)
	}
	if _, err := s.store.Pool.Exec(ctx, `INSERT INTO hosts (id, hostname, domain_id) VALUES ($1, $2, $1) ON CONFLICT DO NOTHING`, id, origin.Hostname); err != nil {
		return err
	}
	s.shared, err = s.store.Ent.Domain.Get(ctx, id)
	return err
}

// Shared returns the domain that every tenant may use.
func (s *Service) Shared() *ent.Domain { return s.shared }

// ForNewLink returns the domain that the caller named, or its default.
func (s *Service) ForNewLink(ctx context.Context, hostname string) (*ent.Domain, error) {
	if strings.TrimSpace(hostname) == "" {
		return s.shared, nil
	}
	caller, err := access.Caller(ctx)
	if err != nil {
		return nil, err
	}
	named, err := destination.Parse(hostname)
	if err != nil {
		if named, err = destination.Parse("https://" + strings.TrimSpace(hostname)); err != nil {
			return nil, fault.At("domain", fault.InvalidInput, "The domain is not a hostname.")
		}
	}
	found, err := s.store.Ent.Domain.Query().
		Where(domain.Hostname(named.Host), domain.Or(domain.Shared(true), domain.TenantID(caller.TenantID))).Only(access.AcrossTenants(ctx))
	if ent.IsNotFound(err) {
		return nil, fault.At("domain", fault.NotFound, "%s is not one of your domains.", named.Host)
	}
	return found, err
}

// Serves reports whether the hostname is one of the platform's short domains.
func (s *Service) Serves(ctx context.Context, hostname string) (bool, error) {
	var serves bool
	err := s.store.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM domains WHERE hostname = $1)`, hostname).Scan(&serves)
	return serves, err
}

// Origin returns what a domain's short URLs begin with.
func (s *Service) Origin(ctx context.Context, id uuid.UUID) (string, error) {
	if id == s.shared.ID {
		return s.shared.Origin, nil
	}
	if origin, ok := s.origins.Get(id); ok {
		return origin, nil
	}
	row, err := s.store.Ent.Domain.Get(access.AcrossTenants(ctx), id)
	if err != nil {
		return "", err
	}
	s.origins.Add(id, row.Origin)
	return row.Origin, nil
}
