package chclicks

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/clicks"
	"waypost/internal/platform/store"
)

// knownLinks holds domains to about 35 MB. Past it, it starts again.
const knownLinks = 500_000

// domains remembers each link's clicks.DomainID. A link never changes its hostname.
type domains struct {
	mu     sync.RWMutex
	byLink map[uuid.UUID]uuid.UUID
}

// of returns the domain of each row.
func (d *domains) of(ctx context.Context, tx *store.Tx, rows []clicks.Row) ([]uuid.UUID, error) {
	found, unknown := make([]uuid.UUID, len(rows)), map[uuid.UUID]uuid.UUID{}
	d.mu.RLock()
	for i := range rows {
		if found[i] = d.byLink[rows[i].Link]; found[i] == uuid.Nil {
			unknown[rows[i].Link] = uuid.Nil
		}
	}
	d.mu.RUnlock()
	if len(unknown) == 0 {
		return found, nil
	}
	links, _ := tx.Query(ctx, `SELECT id, tenant_id, hostname FROM links WHERE id = ANY($1)`,
		slices.Collect(maps.Keys(unknown)))
	var link, tenant [16]byte
	var hostname string
	_, err := pgx.ForEachRow(links, []any{&link, &tenant, &hostname}, func() error {
		unknown[link] = clicks.DomainID(tenant, hostname)
		return nil
	})
	for i := range rows {
		if found[i] == uuid.Nil {
			found[i] = unknown[rows[i].Link]
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byLink == nil || len(d.byLink) > knownLinks {
		d.byLink = map[uuid.UUID]uuid.UUID{}
	}
	maps.Copy(d.byLink, unknown)
	return found, err
}
