package graph

import (
	"context"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/internal/analytics"
	"waypost/internal/core/ids"
)

func optionalLink(id *string) *uuid.UUID {
	if id == nil {
		return nil
	}
	return new(ids.Link.Parse(*id))
}

func (r analyticsAPI) StatsShare(ctx context.Context, link *string) (*string, error) {
	address, err := r.analytics.ShareAddress(ctx, optionalLink(link))
	return orNull(address), nullIfNotFound(err)
}

func (r analyticsAPI) SharedStats(ctx context.Context, token string) (*analytics.Shared, error) {
	page, err := r.analytics.Shared(ctx, token)
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return &page, nil
}

func (r analyticsAPI) StatsShareCreate(ctx context.Context, link *string) (*generated.StatsSharePayload, error) {
	if err := r.analytics.SetShared(ctx, optionalLink(link), true); err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.StatsSharePayload{UserErrors: problems}, err
	}
	address, err := r.analytics.ShareAddress(ctx, optionalLink(link))
	return &generated.StatsSharePayload{URL: orNull(address)}, err
}

func (r analyticsAPI) StatsShareRevoke(ctx context.Context, link *string) (*generated.Outcome, error) {
	return outcome(ctx, r.analytics.SetShared(ctx, optionalLink(link), false))
}
