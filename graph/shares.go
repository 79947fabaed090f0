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

func (q query) StatsShare(ctx context.Context, link *string) (*string, error) {
	address, err := q.Analytics.ShareAddress(ctx, optionalLink(link))
	return orNull(address), nullIfNotFound(err)
}

func (q query) SharedStats(ctx context.Context, token string) (*analytics.Shared, error) {
	page, err := q.Analytics.Shared(ctx, token)
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return &page, nil
}

func (m mutation) StatsShareCreate(ctx context.Context, link *string) (*generated.StatsSharePayload, error) {
	if err := m.Analytics.SetShared(ctx, optionalLink(link), true); err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.StatsSharePayload{UserErrors: problems}, err
	}
	address, err := m.Analytics.ShareAddress(ctx, optionalLink(link))
	return &generated.StatsSharePayload{URL: orNull(address)}, err
}

func (m mutation) StatsShareRevoke(ctx context.Context, link *string) (*generated.Outcome, error) {
	return outcome(ctx, m.Analytics.SetShared(ctx, optionalLink(link), false))
}
