package clicks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"waypost/internal/platform/store"
)

// uncounted lists batches whose clicks are not in click_totals. The two slices are parallel.
type uncounted struct {
	ids    []int64
	tokens []uuid.UUID
}

// Totals returns each link's live figure: its stored total plus the batches not yet counted. It needs no ClickHouse.
func (c *Counter) Totals(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]Counts, error) {
	totals := make(map[uuid.UUID]Counts, len(ids))
	for _, id := range ids {
		totals[id] = Counts{}
	}
	links := slices.Collect(maps.Keys(totals))
	if len(links) == 0 {
		return totals, nil
	}
	missing, err := c.readTotals(ctx, c.db, totals, links)
	if c.metrics.hashMisses.Add(float64(len(missing))); len(missing) > 0 {
		// A flush may take the missing batches meanwhile, so this begins again, in one snapshot.
		err = c.db.InSnapshot(ctx, func(tx *store.Tx) error {
			missing, err := c.readTotals(ctx, tx, totals, links)
			if err != nil {
				return err
			}
			return addStored(ctx, tx, totals, links, missing)
		})
	}
	if err != nil {
		return nil, fmt.Errorf("read click totals: %w", err)
	}
	return totals, nil
}

// readTotals returns the batches that it had to leave out, since Redis lacks them.
func (c *Counter) readTotals(
	ctx context.Context, db store.DB, totals map[uuid.UUID]Counts, links []uuid.UUID,
) (missing []int64, err error) {
	var (
		counted                []uuid.UUID
		people, bots, imported []int64
		batches                uncounted
		shards                 = map[int]bool{0: true} // A batch with its rows in Postgres has all links in shard 0.
	)
	for _, link := range links {
		totals[link], shards[ShardOf(link)] = Counts{}, true
	}
	// One statement is one snapshot, so a flush cannot put a batch on both sides or on neither.
	err = db.QueryRow(ctx, `SELECT * FROM
		(SELECT array_agg(link_id), array_agg(clicks), array_agg(bot_clicks), array_agg(imported_clicks)
			FROM click_totals WHERE link_id = ANY($1)) totals,
		(SELECT array_agg(id), array_agg(token) FROM uncounted_batches WHERE shard = ANY($2)) batches`,
		links, slices.Collect(maps.Keys(shards))).
		Scan(&counted, &people, &bots, &imported, &batches.ids, &batches.tokens)
	if err != nil {
		return nil, err
	}
	for i, link := range counted {
		totals[link] = Counts{Clicks: people[i], BotClicks: bots[i], Imported: imported[i]}
	}
	return c.hashes.addTo(ctx, totals, links, batches), nil
}

func addStored(
	ctx context.Context, tx *store.Tx, totals map[uuid.UUID]Counts, links []uuid.UUID, batches []int64,
) error {
	rows, _ := tx.Query(ctx, `SELECT link_id, sum(people), sum(bots) FROM `+uncountedSQL(`id = ANY($1)`)+`
		WHERE link_id = ANY($2) GROUP BY link_id`, batches, links)
	var (
		link   uuid.UUID
		counts Counts
	)
	_, err := pgx.ForEachRow(rows, []any{&link, &counts.Clicks, &counts.BotClicks}, func() error {
		totals[link] = totals[link].Plus(counts)
		return nil
	})
	return err
}

// Unflushed returns the links of the tenant in the context that have clicks by people which no stored total has yet,
// and how many.
func (c *Counter) Unflushed(ctx context.Context) (links []uuid.UUID, clicks []int64, err error) {
	err = c.db.QueryRow(ctx, `
		SELECT array_agg(link_id), array_agg(people) FROM (
			SELECT link_id, sum(people) AS people FROM `+uncountedSQL(`true`)+`
			WHERE tenant_id = current_tenant() GROUP BY link_id
		) fresh`).Scan(&links, &clicks)
	return links, clicks, err
}
