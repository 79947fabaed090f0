package links

import (
	"context"
	"errors"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/internal/core/access"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/store"
)

const underACap = `
	SELECT id, click_cap FROM links WHERE click_cap IS NOT NULL AND NOT cap_reached AND deleted_at IS NULL`

type capped struct {
	ID  uuid.UUID
	Cap int64
}

// EnforceCaps ends those of the links that have reached their caps. It is called as their clicks are stored.
func (s *Service) EnforceCaps(ctx context.Context, clicked []uuid.UUID) error {
	return s.enforce(ctx, underACap+` AND id = ANY($1)`, clicked)
}

// EnforceAllCaps makes up for a crash between the storing of a click and EnforceCaps.
func (s *Service) EnforceAllCaps(ctx context.Context) error {
	return s.enforce(ctx, underACap+` AND click_cap <= (SELECT clicks FROM click_totals WHERE link_id = links.id)`)
}

func (s *Service) enforce(ctx context.Context, query string, args ...any) error {
	ctx = access.AcrossTenants(ctx)
	links, err := store.Rows[capped](ctx, s.Store, query, args...)
	if err != nil || len(links) == 0 {
		return err
	}
	ids := make([]uuid.UUID, len(links))
	for i, l := range links {
		ids[i] = l.ID
	}
	totals, err := s.Clicks.Totals(ctx, ids)
	for _, l := range links {
		if clicks := totals[l.ID].Clicks; clicks >= l.Cap {
			_, failure := s.change(access.AcrossTenants(access.AsPlatform(ctx)), l.ID, audit.LinkReachCap,
				func(_ *store.Tx, row *ent.Link) error {
					row.CapReached = reaches(clicks, row.ClickCap) // The cap may have been raised meanwhile.
					return nil
				})
			err = errors.Join(err, failure)
		}
	}
	return err
}

func reaches(clicks int64, limit *int64) bool { return limit != nil && clicks >= *limit }
