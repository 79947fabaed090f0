package clicks

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// uncounted lists batches whose clicks are not in click_totals. The two slices are parallel.
type uncounted struct {
	ids    []int64
	tokens []uuid.UUID
}

// Totals returns each link's live figure: its stored total plus the batches not yet counted.
func (s *Service) Totals(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]Counts, error) {
	totals := make(map[uuid.UUID]Counts, len(ids))
	for _, id := range ids {
		totals[id] = Counts{}
	}
	links := slices.Collect(maps.Keys(totals))
	if len(links) == 0 {
		return totals, nil
	}

	// One statement is one snapshot, so a flush cannot put a batch on both sides or on neither.
	var (
		counted                []uuid.UUID
		people, bots, imported []int64
		batches                uncounted
	)
	err := s.store.QueryRow(ctx, `SELECT * FROM
		(SELECT array_agg(link_id), array_agg(clicks), array_agg(bot_clicks), array_agg(imported_clicks)
			FROM click_totals WHERE link_id = ANY($1)) totals,
		(SELECT array_agg(id), array_agg(token) FROM uncounted_batches) batches`, links).
		Scan(&counted, &people, &bots, &imported, &batches.ids, &batches.tokens)
	if err != nil {
		return nil, fmt.Errorf("read click totals: %w", err)
	}
	for i, link := range counted {
		totals[link] = Counts{Clicks: people[i], BotClicks: bots[i], Imported: imported[i]}
	}

	if missing := s.hashes.addTo(ctx, totals, links, batches); len(missing) > 0 {
		s.metrics.hashMisses.Add(float64(len(missing)))
		if err := s.addStored(ctx, totals, links, missing); err != nil {
			return nil, fmt.Errorf("read recent clicks: %w", err)
		}
	}
	return totals, nil
}

// Unflushed returns the links of the tenant in the context that have clicks by people which no stored total has yet,
// and how many.
func (s *Service) Unflushed(ctx context.Context) (links []uuid.UUID, clicks []int64, err error) {
	err = s.store.QueryRow(ctx, `
		SELECT array_agg(link_id), array_agg(people) FROM (
			SELECT link_id, `+countsSQL+` FROM clicks
			WHERE batch_id = ANY(ARRAY(SELECT id FROM uncounted_batches))
				AND at >= (SELECT min(earliest) FROM uncounted_batches)
			GROUP BY link_id
		) fresh (link_id, people, bots)`).Scan(&links, &clicks)
	return links, clicks, err
}

// addStored needs no snapshot: a batch's rows never change.
func (s *Service) addStored(
	ctx context.Context, totals map[uuid.UUID]Counts, links []uuid.UUID, batches []int64,
) error {
	rows, err := s.store.Query(ctx, `SELECT link_id, `+countsSQL+` FROM clicks
		WHERE batch_id = ANY($1) AND link_id = ANY($2) GROUP BY link_id`, batches, links)
	if err != nil {
		return err
	}
	var (
		link   uuid.UUID
		counts Counts
	)
	_, err = pgx.ForEachRow(rows, []any{&link, &counts.Clicks, &counts.BotClicks}, func() error {
		totals[link] = totals[link].plus(counts)
		return nil
	})
	return err
}
