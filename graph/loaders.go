package graph

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/graph/relations"
	"waypost/internal/analytics"
	"waypost/internal/clicks"
	"waypost/internal/links"
	"waypost/internal/moderation/abuse"
	"waypost/internal/moderation/rescreening"
)

// loader fetches a relation for a whole page when any of its rows first asks. Unlike a loader that
// waits for a timer, it takes the same number of statements however busy the machine is.
func loader[V any](
	ctx context.Context, ids []uuid.UUID, fetch func(context.Context, []uuid.UUID) (map[uuid.UUID]V, error),
) func() (map[uuid.UUID]V, error) {
	return sync.OnceValues(func() (map[uuid.UUID]V, error) { return fetch(ctx, ids) })
}

// linkPresenter has the services that a link's relations come from.
type linkPresenter struct {
	clicks      *clicks.Service
	analytics   *analytics.Service
	abuse       *abuse.Service
	rescreening *rescreening.Service
}

// presentLinks gives links that are shown together the same loaders.
func (p linkPresenter) presentLinks(ctx context.Context, page ...links.Link) []*generated.Link {
	ids := each(page, func(l links.Link) uuid.UUID { return l.ID })
	shared := &relations.OfLinks{
		ClickTotals: loader(ctx, ids, p.clicks.Totals), RecentDays: loader(ctx, ids, p.analytics.RecentDays),
		Appealed: loader(ctx, ids, p.abuse.Appealed), Broken: loader(ctx, ids, p.rescreening.BrokenOf),
	}
	return each(page, func(l links.Link) *generated.Link { return presentLink(l, shared) })
}
