// Package clicks owns the counting of clicks: it takes in the nodes' logs exactly once, keeps each link's total, and
// hands the clicks themselves to a Store, in Postgres or ClickHouse. docs/clicks.md describes the path.
//
// It checks no rights, so callers must have checked that what they ask about is theirs.
package clicks

import (
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

// Options configures NewCounter. Without Redis, live figures come from Postgres.
type Options struct {
	Store   *store.Store
	Redis   projection.Handle
	Now     func() time.Time
	Log     *slog.Logger
	Metrics prometheus.Registerer
	// OnStored hears of clicks once they are stored.
	OnStored func(context.Context, map[uuid.UUID]Counts)
}

// Service is safe for concurrent use, also by several processes.
type Service struct {
	*Counter
	postgres, clickHouse Store
}

// New returns a service. clickHouse is nil where none is set up.
func New(counter *Counter, postgres, clickHouse Store) *Service {
	return &Service{Counter: counter, postgres: postgres, clickHouse: clickHouse}
}

// Counts are a link's clicks by people, and apart from them, those by programs.
type Counts struct {
	Clicks, BotClicks int64
	// Imported is the part of a link's Clicks that was counted elsewhere.
	Imported int64
}

// Here leaves out what was imported.
func (c Counts) Here() Counts { return Counts{Clicks: c.Clicks - c.Imported, BotClicks: c.BotClicks} }

// Plus returns the sum.
func (c Counts) Plus(more Counts) Counts {
	return Counts{
		Clicks: c.Clicks + more.Clicks, BotClicks: c.BotClicks + more.BotClicks, Imported: c.Imported + more.Imported,
	}
}
