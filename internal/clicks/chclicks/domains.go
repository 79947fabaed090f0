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
const knownLinks = 400_000

// domains remembers each link's clicks.DomainID. A link never changes its hostname, but may change its tenant.
type domains struct {
	mu     sync.RWMutex
	byLink map[ownedLink]uuid.UUID
}

type ownedLink struct{ tenant, link uuid.UUID }

// of returns the domain of each row.
func (d *domains) of(ctx context.Context, tx *store.Tx, rows []clicks.Row) ([]uuid.UUID, error) {
	found, hostnames := make([]uuid.UUID, len(rows)), map[uuid.UUID]string{}
	d.mu.RLock()
	for i := range rows {
		if found[i] = d.byLink[ownedLink{rows[i].Tenant, rows[i].Link}]; found[i] == uuid.Nil {
			hostnames[rows[i].Link] = ""
		}
	}
	d.mu.RUnlock()
	if len(hostnames) == 0 {
		return found, nil
	}
	links, _ := tx.Query(ctx, `SELECT id, hostname FROM links WHERE id = ANY($1)`, slices.Collect(maps.Keys(hostnames)))
	var link [16]byte
	var hostname string
	_, err := pgx.ForEachRow(links, []any{&link, &hostname}, func() error {
		hostnames[link] = hostname
		return nil
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.byLink == nil || len(d.byLink) > knownLinks {
		d.byLink = map[ownedLink]uuid.UUID{}
	}
	for i := range rows {
		if key := (ownedLink{rows[i].Tenant, rows[i].Link}); found[i] == uuid.Nil && hostnames[key.link] != "" {
			if d.byLink[key] == uuid.Nil {
				d.byLink[key] = clicks.DomainID(key.tenant, hostnames[key.link])
			}
			found[i] = d.byLink[key]
		}
	}
	return found, err
}
