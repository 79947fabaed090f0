// Package clicks owns stored clicks and the figures made from them: it takes in the nodes' logs
// exactly once, keeps the totals and the rollups, and answers queries. docs/clicks.md describes the path.
//
// It checks no rights, so callers must have checked that what they ask about is theirs.
package clicks

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
)

// Options configures New. Only Store is required: without Redis, live figures come from Postgres.
type Options struct {
	Retention Retention
	Store     *store.Store
	Redis     projection.Handle
	Now       func() time.Time
	Log       *slog.Logger
	Metrics   prometheus.Registerer
	// OnStored hears of each batch once it is stored.
	OnStored func(context.Context, map[uuid.UUID]Counts)
}

// Service is safe for concurrent use, also by several processes.
type Service struct {
	store     *store.Store
	hashes    hashes
	now       func() time.Time
	log       *slog.Logger
	metrics   metrics
	retention Retention
	// rankAllUpTo is the most clicks for which every link is ranked, with no search for those that could lead.
	rankAllUpTo int64
	onStored    func(context.Context, map[uuid.UUID]Counts)
}

// New returns a service.
func New(o Options) *Service {
	if o.Now == nil {
		o.Now = time.Now
	}
	return &Service{
		store: o.Store, hashes: hashes{o.Redis}, now: o.Now,
		log: cmp.Or(o.Log, slog.Default()), metrics: newMetrics(o.Metrics), onStored: o.OnStored,
		retention: o.Retention, rankAllUpTo: 100_000,
	}
}

// Counts are a link's clicks by people, and apart from them, those by programs.
type Counts struct {
	Clicks, BotClicks int64
	// Imported is the part of a link's Clicks that was counted elsewhere.
	Imported int64
}

// Here leaves out what was imported.
func (c Counts) Here() Counts { return Counts{Clicks: c.Clicks - c.Imported, BotClicks: c.BotClicks} }

func (c Counts) plus(more Counts) Counts {
	return Counts{
		Clicks: c.Clicks + more.Clicks, BotClicks: c.BotClicks + more.BotClicks, Imported: c.Imported + more.Imported,
	}
}

// countsSQL selects a Counts from rows of clicks. Class 0 is agents.Human.
const countsSQL = `count(*) FILTER (WHERE class = 0), count(*) FILTER (WHERE class <> 0)`
