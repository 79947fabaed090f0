// Package chclicks is the clicks.Store for large installations, in ClickHouse. docs/clicks.md describes its tables, and
// why each click counts once across two databases.
package chclicks

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/internal/clicks"
	"waypost/internal/platform/clickhouse"
	"waypost/internal/platform/store"
)

const day = 24 * time.Hour

// Settings turn ClickHouse on.
type Settings struct {
	URL     string `env:"CLICKHOUSE_URL"`
	Cluster string `env:"CLICKHOUSE_CLUSTER"`
}

// Check refuses values that cannot work.
func (s Settings) Check() error {
	if s.URL == "" && s.Cluster == "" {
		return nil
	}
	_, err := s.Open()
	return err
}

// Open returns the database, which it contacts when first used.
func (s Settings) Open() (*Database, error) {
	client, err := clickhouse.New(s.URL)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_CLICKHOUSE_URL %w", err)
	}
	if s.Cluster != "" && !clickhouse.Name.MatchString(s.Cluster) {
		return nil, errors.New("WAYPOST_CLICKHOUSE_CLUSTER must be a name of letters, digits and underscores")
	}
	return &Database{client: client, cluster: s.Cluster}, nil
}

// Options configures New. All but Metrics are required.
type Options struct {
	Database  *Database
	Postgres  *store.Store
	Counter   *clicks.Counter
	Retention clicks.Retention
	Now       func() time.Time
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Store is safe for concurrent use, also by several processes.
type Store struct {
	*Database
	db        *store.Store
	counter   *clicks.Counter
	retention clicks.Retention
	now       func() time.Time
	log       *slog.Logger

	domains domains
	staged  chan struct{}
	// trouble is what this process's last load met.
	trouble      atomic.Pointer[trouble]
	loadedLately atomic.Bool
	loadSeconds  prometheus.Histogram
}

// New returns a store.
func New(o Options) *Store {
	s := &Store{
		Database: o.Database, db: o.Postgres, counter: o.Counter, retention: o.Retention, now: o.Now, log: o.Log,
		staged: make(chan struct{}, 1),
	}
	metrics := promauto.With(o.Metrics)
	s.loadSeconds = metrics.NewHistogram(prometheus.HistogramOpts{
		Name: "waypost_clickhouse_load_seconds", Help: "How long ClickHouse took to take in a load of clicks.",
	})
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_clickhouse_up", Help: "1 if ClickHouse takes this installation's clicks, and else 0.",
	}, func() float64 {
		if s.trouble.Load() != nil {
			return 0
		}
		return 1
	})
	return s
}

// state is what Postgres knows of ClickHouse.
type state struct {
	place clicks.Place
	// history changes when Postgres is restored, and live is false in a copy.
	installation, history uuid.UUID
	live                  bool
	// pending is the load that may be partly in ClickHouse, or 0.
	loaded, pending int64
	// Clicks are raw from rawFrom on, and known by the day in the months from dailyFrom on.
	rawFrom, dailyFrom, archivedBefore time.Time
	retention                          clicks.Retention
}

func (s *Store) state(ctx context.Context, db store.DB) (*state, error) {
	st := &state{retention: s.retention}
	var applied *clicks.Retention
	err := db.QueryRow(ctx, `
		SELECT c.place, c.installation, j.id, i.live, c.loaded, coalesce((SELECT max(load) FROM staged_clicks), 0),
			i.raw_clicks_from, c.archived_before, c.retention
		FROM click_store c, journal j, installation i`).Scan(&st.place, &st.installation, &st.history, &st.live,
		&st.loaded, &st.pending, &st.rawFrom, &st.archivedBefore, &applied)
	if applied != nil {
		st.retention = *applied
	}
	// The tallies expire by themselves, so this bound follows the clock, and waits for no job.
	st.dailyFrom = st.retention.At(s.now()).DailyFrom
	return st, err
}
