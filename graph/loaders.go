package graph

import (
	"context"
	"sync"

	"github.com/google/uuid"

	"waypost/graph/generated"
	"waypost/graph/relations"
	"waypost/internal/app"
	"waypost/internal/links"
)

// loader fetches a relation for a whole page when any of its rows first asks. Unlike a loader that
// waits for a timer, it takes the same number of statements however busy the machine is.
func loader[V any](
	ctx context.Context, ids []uuid.UUID, fetch func(context.Context, []uuid.UUID) (map[uuid.UUID]V, error),
) func() (map[uuid.UUID]V, error) {
	return sync.OnceValues(func() (map[uuid.UUID]V, error) { return fetch(ctx, ids) })
}

// presentLinks gives links that are shown together the same loaders.
func presentLinks(ctx context.Context, a *app.App, page ...links.Link) []*generated.Link {
	ids := each(page, func(l links.Link) uuid.UUID { return l.ID })
	shared := &relations.OfLinks{
		ClickTotals: loader(ctx, ids, a.Clicks.Totals), RecentDays: loader(ctx, ids, a.Analytics.RecentDays),
		Appealed: loader(ctx, ids, a.Abuse.Appealed), Broken: loader(ctx, ids, a.Rescreening.BrokenOf),
	}
	return each(page, func(l links.Link) *generated.Link { return presentLink(l, shared) })
}
