package clicks

import (
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
)

// Filter selects one link's clicks, from From up to but not including To. A nil bound is open.
type Filter struct {
	LinkID   uuid.UUID
	From, To *time.Time
}

const filterSQL = `link_id = $1 AND at >= coalesce($2::timestamptz, '-infinity') AND at < coalesce($3::timestamptz, 'infinity')`

// Dimension is what a breakdown groups by.
type Dimension uint8

// The dimensions.
const (
	Country Dimension = iota
	Referrer
)

var dimensionColumns = map[Dimension]string{Country: "country", Referrer: "referrer"}

// Share is the clicks that have one value. Value is nil where it is unknown, or for no referrer.
type Share struct {
	Value  *string
	Clicks int64
}

// Count counts the clicks that the filter selects.
func (s *Service) Count(ctx context.Context, f Filter) (Counts, error) {
	if f.From == nil && f.To == nil {
		totals, err := s.Totals(ctx, []uuid.UUID{f.LinkID})
		return totals[f.LinkID], err
	}
	var c Counts
	err := s.pool.QueryRow(ctx, `SELECT `+countsSQL+` FROM clicks WHERE `+filterSQL, f.LinkID, f.From, f.To).Scan(&c.Clicks, &c.BotClicks)
	if err != nil {
		return Counts{}, fmt.Errorf("count clicks: %w", err)
	}
	return c, nil
}

// Breakdown returns the largest shares of people's clicks, largest first.
func (s *Service) Breakdown(ctx context.Context, f Filter, by Dimension, first int) ([]Share, error) {
	column, known := dimensionColumns[by]
	if !known {
		return nil, fmt.Errorf("clicks have no dimension %d", by)
	}
	rows, err := s.pool.Query(ctx, `SELECT `+column+`, count(*) FROM clicks WHERE class = 0 AND `+filterSQL+`
		GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $4`, f.LinkID, f.From, f.To, max(first, 0))
	if err != nil {
		return nil, fmt.Errorf("break clicks down by %s: %w", column, err)
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Share])
}
