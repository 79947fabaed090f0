package graph

import (
	"context"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/moderation/abuse"
	"waypost/internal/platform/challenge"
	"waypost/internal/safety/trust"
)

// standings reads how far tenants are trusted, and what they have asked for.
type standings struct {
	trust *trust.Service
	abuse *abuse.Service
}

func (a standings) standingsOf(ctx context.Context, tenants ...uuid.UUID) (map[uuid.UUID]*generated.Standing, error) {
	standings, err := a.trust.Of(ctx, tenants)
	if err != nil {
		return nil, err
	}
	requested, err := a.abuse.Requested(ctx, tenants)
	if err != nil {
		return nil, err
	}
	appealed, err := a.abuse.Appealed(access.AcrossTenants(ctx), tenants)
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

func (r moderationOfTenant) Standing(ctx context.Context, tenant *generated.Tenant) (*generated.Standing, error) {
	id := ids.Tenant.Parse(tenant.ID)
	standings, err := r.standingsOf(ctx, id)
	return standings[id], err
}

func (r moderationAPI) Challenge(context.Context) (*challenge.Challenge, error) {
	issued, err := r.challenges.Issue()
	return &issued, err
}

func (r moderationAPI) TrustRequest(ctx context.Context, message string) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.RequestTrust(ctx, message))
}

func (r moderationAPI) TenantTrustSet(ctx context.Context, tenant string, trusted *bool) (*generated.Outcome, error) {
	return outcome(ctx, r.abuse.SetTrust(ctx, ids.Tenant.Parse(tenant), trusted))
}
