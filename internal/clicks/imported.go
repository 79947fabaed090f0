package clicks

import (
	"context"

	"github.com/google/uuid"

	"waypost/internal/platform/store"
)

// AddImported gives links that the transaction makes the totals that they had elsewhere. The slices are parallel.
func AddImported(ctx context.Context, tx *store.Tx, links []uuid.UUID, totals []int64) {
	tx.Queue(ctx, `
		INSERT INTO click_totals (link_id, clicks, bot_clicks, imported_clicks, tenant_id)
		SELECT link, total, 0, total, current_tenant()
		FROM unnest($1::uuid[], $2::bigint[]) imported (link, total) WHERE total > 0`,
		links, totals)
}

// ReplaceImported is AddImported for links that exist. What was counted here stays.
func (c *Counter) ReplaceImported(ctx context.Context, links []uuid.UUID, totals []int64) error {
	return c.Locked(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(ctx, `
			INSERT INTO click_totals AS t (link_id, clicks, bot_clicks, imported_clicks)
			SELECT link, max(total), 0, max(total) FROM unnest($1::uuid[], $2::bigint[]) imported (link, total)
			GROUP BY link
			ON CONFLICT (link_id) DO UPDATE SET clicks = t.clicks - t.imported_clicks + excluded.clicks,
				imported_clicks = excluded.clicks
			WHERE t.imported_clicks <> excluded.clicks`, links, totals)
		return err
	})
}
