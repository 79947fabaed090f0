// Package trust owns how far each tenant is trusted, and the limits on those that are not.
// A workspace in an organisation has the organisation's standing.
package trust

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/core/access"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/store"
)

// Settings are the operator's choices.
type Settings struct {
	DailyLinks uint `env:"NEW_TENANT_DAILY_LINKS" envDefault:"50"`
	AfterDays  uint `env:"TRUST_AFTER_DAYS" envDefault:"14"`
}

// Service keeps the standings.
type Service struct {
	Settings
	Store      *store.Store
	Audit      *audit.Log
	Challenges *challenge.Service
	Now        func() time.Time

	lately recentlyTrusted
}

// Basis is why a tenant is trusted or not.
type Basis string

// The last three are rulings, which are stored and beat the tenant's record.
const (
	New        Basis = "new"
	Earned     Basis = "earned"
	Granted    Basis = "granted"
	Withdrawn  Basis = "withdrawn"
	Chargeback Basis = "chargeback"
)

// Standing is how far a tenant is trusted now.
type Standing struct {
	TenantID uuid.UUID
	Basis    Basis
	Trusted  bool
	// TrustedOnOwnDomains comes sooner, since abuse there harms no other tenant.
	TrustedOnOwnDomains bool
	// TrustedFrom is set for a funded tenant that is too young.
	TrustedFrom *time.Time
	// DailyLinks is nil for a trusted tenant.
	DailyLinks *int
	LinksToday int
	Paused     bool
}

// TrustedOn reports whether the tenant is trusted on a shared domain, or else on its own.
func (s Standing) TrustedOn(shared bool) bool { return s.Trusted || (!shared && s.TrustedOnOwnDomains) }

// Current returns the standing of the tenant in the context.
func (s *Service) Current(ctx context.Context) (Standing, error) {
	tenant, _, err := access.Reach(ctx)
	if err != nil {
		return Standing{}, err
	}
	found, err := s.read(ctx, `= $1`, tenant)
	return found[tenant], err
}

// Of returns the standings of any tenants. The caller must have checked the right to see them.
func (s *Service) Of(ctx context.Context, tenants []uuid.UUID) (map[uuid.UUID]Standing, error) {
	return s.read(ctx, `= ANY($1)`, tenants)
}

// CountTrusted returns how many of the tenants are trusted.
func (s *Service) CountTrusted(ctx context.Context, tenants []uuid.UUID) (trusted int, err error) {
	standings, err := s.Of(ctx, tenants)
	for _, standing := range standings {
		if standing.Trusted {
			trusted++
		}
	}
	return trusted, err
}

type record struct {
	tenant     uuid.UUID
	createdAt  time.Time
	ruling     Basis
	funded     bool
	linksToday int
	paused     bool
}

func (s *Service) read(ctx context.Context, match string, tenants any) (map[uuid.UUID]Standing, error) {
	now := s.Now()
	rows, err := s.Store.Query(access.AcrossTenants(ctx), `
		SELECT t.id, least(o.created_at, s.since), coalesce(s.ruling, ''), coalesce(s.funds, 0) > 0,
			CASE WHEN s.day = $2 THEN s.links_today ELSE 0 END,
			(SELECT untrusted_paused FROM installation)
		FROM tenants t JOIN tenants o ON o.id = coalesce(t.organisation_id, t.id)
			LEFT JOIN standings s ON s.tenant_id = o.id
		WHERE t.id `+match, tenants, now.UTC())
	if err != nil {
		return nil, err
	}
	var r record
	found := map[uuid.UUID]Standing{}
	_, err = pgx.ForEachRow(rows,
		[]any{&r.tenant, &r.createdAt, &r.ruling, &r.funded, &r.linksToday, &r.paused}, func() error {
			found[r.tenant] = s.judge(r, now)
			return nil
		})
	return found, err
}

func (s *Service) judge(r record, now time.Time) Standing {
	standing := Standing{TenantID: r.tenant, Basis: r.ruling, LinksToday: r.linksToday}
	if r.ruling == "" {
		standing.Basis = New
		if ofAge := r.createdAt.Add(time.Duration(s.AfterDays) * day); r.funded && now.Before(ofAge) {
			standing.TrustedFrom = &ofAge
		} else if r.funded {
			standing.Basis = Earned
		}
	}
	standing.Trusted = standing.Basis == Earned || standing.Basis == Granted
	standing.TrustedOnOwnDomains = standing.Trusted || standing.TrustedFrom != nil
	if !standing.Trusted {
		standing.DailyLinks, standing.Paused = new(int(s.DailyLinks)), r.paused
	}
	return standing
}
