package graph

import (
	"context"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/app"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/platform/challenge"
)

func standingsOf(ctx context.Context, a *app.App, tenants ...uuid.UUID) (map[uuid.UUID]*generated.Standing, error) {
	standings, err := a.Trust.Of(ctx, tenants)
	if err != nil {
		return nil, err
	}
	requested, err := a.Abuse.Requested(ctx, tenants)
	if err != nil {
		return nil, err
	}
	appealed, err := a.Abuse.Appealed(access.AcrossTenants(ctx), tenants)
	shown := map[uuid.UUID]*generated.Standing{}
	for id, s := range standings {
		shown[id] = &generated.Standing{
			Trusted: s.Trusted, TrustedOnOwnDomains: s.TrustedOnOwnDomains,
			Basis: toEnum[generated.TrustBasis](s.Basis), TrustedFrom: s.TrustedFrom,
			DailyLinks: s.DailyLinks, LinksToday: s.LinksToday, Paused: s.Paused, Requested: requested[id],
			Appealed: appealed[id],
		}
	}
	return shown, err
}

func (r tenantResolver) Standing(ctx context.Context, tenant *generated.Tenant) (*generated.Standing, error) {
	id := ids.Tenant.Parse(tenant.ID)
	standings, err := standingsOf(ctx, r.App, id)
	return standings[id], err
}

func (q query) Challenge(context.Context) (*challenge.Challenge, error) {
	issued, err := q.Challenges.Issue()
	return &issued, err
}

func (m mutation) TrustRequest(ctx context.Context, message string) (*generated.Outcome, error) {
	return outcome(ctx, m.Abuse.RequestTrust(ctx, message))
}

func (m mutation) TenantTrustSet(ctx context.Context, tenant string, trusted *bool) (*generated.Outcome, error) {
	return outcome(ctx, m.Abuse.SetTrust(ctx, ids.Tenant.Parse(tenant), trusted))
}
