package graph

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/vikstrous/dataloadgen"

	"waypost/internal/app"
	"waypost/internal/clicks"
)

// loaders batch one request's lookups. Each is made when first used, since most requests use none.
type loaders struct {
	clickTotals func() *dataloadgen.Loader[uuid.UUID, clicks.Counts]
}

type loadersKey struct{}

func withLoaders(ctx context.Context, a *app.App) context.Context {
	return context.WithValue(ctx, loadersKey{}, &loaders{clickTotals: lazyLoader(a.Clicks.Totals)})
}

func loadersOf(ctx context.Context) *loaders {
	found, _ := ctx.Value(loadersKey{}).(*loaders)
	return found
}

// lazyLoader gives the zero value for a key that fetch leaves out.
func lazyLoader[V any](fetch func(context.Context, []uuid.UUID) (map[uuid.UUID]V, error)) func() *dataloadgen.Loader[uuid.UUID, V] {
	return sync.OnceValue(func() *dataloadgen.Loader[uuid.UUID, V] {
		return dataloadgen.NewLoader(func(ctx context.Context, ids []uuid.UUID) ([]V, []error) {
			found, err := fetch(ctx, ids)
			if err != nil {
				return nil, []error{err}
			}
			return each(ids, func(id uuid.UUID) V { return found[id] }), nil
		}, dataloadgen.WithWait(2*time.Millisecond))
	})
}
