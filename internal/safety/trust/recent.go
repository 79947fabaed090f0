package trust

import (
	"context"
	"sync"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
)

const trustMemory = time.Second

// recentlyTrusted is the tenants that were found trusted since a moment ago.
type recentlyTrusted struct {
	mu        sync.Mutex
	since     time.Time
	standings map[uuid.UUID]Standing
}

// ForNewLink is Current, but spares a busy trusted tenant a query for each link. So a loss of trust can take a second.
func (s *Service) ForNewLink(ctx context.Context) (Standing, error) {
	caller, _ := access.Caller(ctx)
	now, r := s.Now(), &s.lately
	r.mu.Lock()
	if now.Sub(r.since).Abs() > trustMemory {
		r.since, r.standings = now, map[uuid.UUID]Standing{}
	}
	known := r.standings
	standing, found := known[caller.TenantID]
	r.mu.Unlock()
	if found {
		return standing, nil
	}
	standing, err := s.Current(ctx)
	if err == nil && standing.Trusted {
		r.mu.Lock()
		known[caller.TenantID] = standing
		r.mu.Unlock()
	}
	return standing, err
}

func (r *recentlyTrusted) forget() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.since = time.Time{}
}
