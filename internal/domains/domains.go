// Package domains owns the hostnames that serve links: claiming and proving one, what it serves,
// and its passing from one tenant to another.
package domains

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"time"

	"github.com/google/uuid"
	"github.com/hashicorp/golang-lru/v2/expirable"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/access"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/settings"
	"waypost/internal/domains/certificates"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/trust"
)

const (
	defaultCodeLength = 7
	maxCodeLength     = 32

	cachedHomes  = 20_000
	homeLifetime = 10 * time.Second
)

// Settings describe the shared domain, and where customers point theirs.
type Settings struct {
	ShortURL   settings.Origin   `env:"SHORT_URL" envDefault:"http://localhost:8081"`
	CodeLength *int              `env:"CODE_LENGTH"`
	Target     string            `env:"DOMAIN_TARGET"`
	Addresses  []netip.Addr      `env:"DOMAIN_ADDRESSES"`
	Resolver   dnscheck.Resolver `env:"DNS_RESOLVER"`
}

// Check refuses values that the database or a DNS host would.
func (s Settings) Check() error {
	if s.CodeLength != nil && (*s.CodeLength < 1 || *s.CodeLength > maxCodeLength) {
		return fmt.Errorf("WAYPOST_CODE_LENGTH must be between 1 and %d, not %d", maxCodeLength, *s.CodeLength)
	}
	if name, err := ParseHostname(s.Target); s.Target != "" && (err != nil || name != s.Target) {
		return fmt.Errorf("WAYPOST_DOMAIN_TARGET must be a hostname in lower case, not %q", s.Target)
	}
	return nil
}

// Options are what a Service needs.
type Options struct {
	Settings
	// App is the web app's origin, whose name nobody may claim.
	App          settings.Origin
	Authority    certificates.Settings
	Store        *store.Store
	Publisher    *publisher.Publisher
	Certificates *certificates.Service
	Screener     *screening.Screener
	Trust        *trust.Service
	Audit        *audit.Log
	Mail         *mail.Mailer
	Limits       *ratelimit.Limiter
	Now          func() time.Time
}

// Service keeps the domains.
type Service struct {
	Options
	shared    *ent.Domain
	homes     *expirable.LRU[uuid.UUID, Home]
	addresses *expirable.LRU[string, []string]
}

// New returns the service. Call EnsureShared before making links.
func New(o Options) *Service {
	return &Service{
		Options:   o,
		homes:     expirable.NewLRU[uuid.UUID, Home](cachedHomes, nil, homeLifetime),
		addresses: expirable.NewLRU[string, []string](1, nil, time.Minute),
	}
}

// EnsureShared makes the row of the domain that the settings name agree with them. It needs no
// proof. An earlier one keeps its row, and so its links.
func (s *Service) EnsureShared(ctx context.Context) error {
	ctx = access.InTenant(ctx, access.PlatformTenant)
	var change *publisher.Change
	err := s.Store.InTx(ctx, func(tx *store.Tx) error {
		if err := lockHost(ctx, tx, s.ShortURL.Hostname); err != nil {
			return err
		}
		upsert := tx.Ent.Domain.Create().SetHostname(s.ShortURL.Hostname).SetOrigin(s.ShortURL.String()).
			SetShared(true).
			SetCodeLength(*cmp.Or(s.CodeLength, new(defaultCodeLength))).SetCreatedAt(s.Now()).
			OnConflictColumns(domain.FieldTenantID, domain.FieldHostname).UpdateOrigin().ClearRemovedAt().SetProof("")
		if s.CodeLength != nil {
			upsert.UpdateCodeLength()
		}
		id, err := upsert.ID(ctx)
		if err != nil {
			return err
		}
		if s.shared, err = tx.Ent.Domain.Get(ctx, id); err != nil || s.shared.VerifiedAt != nil {
			return err
		}
		change, err = s.take(ctx, tx, s.shared)
		return err
	})
	if err != nil {
		return fmt.Errorf("record the shared domain: %w", err)
	}
	s.deliver(ctx, change)
	return nil
}

// AdoptShared is EnsureShared for a command that may lack the settings. It takes the shared domain that `serve` made
// last.
func (s *Service) AdoptShared(ctx context.Context) (err error) {
	s.shared, err = s.Store.Ent.Domain.Query().Where(domain.Shared(true), domain.Proof(""), domain.VerifiedAtNotNil()).
		Order(ent.Desc(domain.FieldCreatedAt)).First(access.InTenant(ctx, access.PlatformTenant))
	if ent.IsNotFound(err) {
		return errors.New("there is no shared domain yet: start `waypost serve` first")
	}
	return err
}

// FindShared is EnsureShared for a command that must change nothing.
func (s *Service) FindShared(ctx context.Context) (err error) {
	s.shared, err = s.Store.Ent.Domain.Query().Where(domain.Hostname(s.ShortURL.Hostname), domain.RemovedAtIsNil()).
		Only(access.InTenant(ctx, access.PlatformTenant))
	if ent.IsNotFound(err) {
		return fmt.Errorf("%s has never been served here", s.ShortURL.Hostname)
	}
	return err
}

// Shared returns the domain that the settings name.
func (s *Service) Shared() *ent.Domain { return s.shared }

// originOf gives a branded domain HTTPS wherever we or a proxy in front can serve it.
func (s *Service) originOf(hostname string) string {
	origin := s.ShortURL
	if origin.Hostname = hostname; s.Authority.Managed() && origin.Scheme != "https" {
		origin.Scheme, origin.Port = "https", ""
	}
	return origin.String()
}

func (s *Service) deliver(ctx context.Context, change *publisher.Change) {
	if change != nil {
		s.homes.Purge()
		s.Publisher.Deliver(ctx, *change)
	}
}

// lockHost makes everything that decides a hostname's owner take turns.
func lockHost(ctx context.Context, tx *store.Tx, hostname string) error {
	return tx.Lock(ctx, "host "+hostname)
}
