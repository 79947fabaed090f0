package trust

import (
	"context"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// These go with a change of organisation, in which neither side gains links for the day or sheds distrust.

const distrust = `('` + string(Withdrawn) + `', '` + string(Chargeback) + `')`

// Join gives an organisation the record of a workspace that joins it, good or bad.
func Join(ctx context.Context, tx *store.Tx, workspace, organisation uuid.UUID) {
	ctx = access.AcrossTenants(ctx)
	tx.Queue(ctx, `
		INSERT INTO standings AS s (tenant_id, ruling, funds, since, day, links_today)
		SELECT $2, ruling, funds, CASE WHEN funds > 0 THEN created_at END, day, links_today
		FROM standings JOIN tenants t ON t.id = tenant_id WHERE tenant_id = $1
		ON CONFLICT (tenant_id) DO UPDATE SET funds = s.funds + excluded.funds, since = least(s.since, excluded.since),
			ruling = CASE WHEN excluded.ruling IN `+distrust+` THEN excluded.ruling
				ELSE coalesce(s.ruling, excluded.ruling) END,
			day = greatest(s.day, excluded.day),
			links_today = CASE WHEN s.day < excluded.day THEN 0 ELSE s.links_today END +
				CASE WHEN excluded.day < s.day THEN 0 ELSE excluded.links_today END`, workspace, organisation)
	tx.Queue(ctx, `UPDATE standings SET funds = 0 WHERE tenant_id = $1`, workspace)
}

// Leave lets a workspace take distrust along, but not trust: an organisation could else make trusted ones at will.
func Leave(ctx context.Context, tx *store.Tx, workspace, organisation uuid.UUID) {
	tx.Queue(access.AcrossTenants(ctx), `
		INSERT INTO standings AS s (tenant_id, ruling, day, links_today)
		SELECT $1, CASE WHEN ruling IN `+distrust+` THEN ruling END, day, links_today FROM standings
			WHERE tenant_id = $2
		ON CONFLICT (tenant_id) DO UPDATE SET day = excluded.day, links_today = excluded.links_today,
			ruling = coalesce(excluded.ruling, CASE WHEN s.ruling NOT IN `+distrust+` THEN s.ruling END)`,
		workspace, organisation)
}
