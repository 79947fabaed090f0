package clicks_test

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/clicks/pgclicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/testenv"
)

const (
	firefox   = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"

	day = 24 * time.Hour
)

// noon is today's, since ClickHouse expires rows by its own clock.
var noon = time.Now().UTC().Truncate(day).Add(12 * time.Hour)

var (
	usual = clicks.Retention{RawDays: 90, DailyMonths: 25, MonthlyYears: 5}
	aWeek = clicks.Retention{RawDays: 7, DailyMonths: 25, MonthlyYears: 5}
)

type fixture struct {
	*clicks.Service
	db         *store.Store
	postgres   *pgclicks.Store
	clickHouse *chclicks.Store
	// address is ClickHouse's, or empty.
	address string
	server  *testenv.RedisServer
	redis   *redis.Client
	metrics *prometheus.Registry
	clock   time.Time
}

// inBothStores runs a test of the suite that every store must pass.
func inBothStores(t *testing.T, retention clicks.Retention, test func(*testing.T, *fixture)) {
	t.Helper()
	t.Parallel()
	t.Run("Postgres", func(t *testing.T) {
		t.Parallel()
		test(t, newFixture(t, retention, ""))
	})
	t.Run("ClickHouse", func(t *testing.T) {
		t.Parallel()
		test(t, newFixture(t, retention, testenv.ClickHouse(t)))
	})
}

func newFixture(t *testing.T, retention clicks.Retention, clickHouse string) *fixture {
	t.Helper()
	db, err := store.Open(t.Context(), testenv.Postgres(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	f := &fixture{db: db, server: testenv.Redis(t), clock: noon}
	options, err := projection.RedisOptions(f.server.URL)
	require.NoError(t, err)
	f.redis = redis.NewClient(options)
	t.Cleanup(func() { _ = f.redis.Close() })
	f.exec(t, `UPDATE click_store SET installation = gen_random_uuid()`) // It is a copy of a template.
	f.restart(t, retention, clickHouse)
	return f
}

// restart is a new process on the same Postgres.
func (f *fixture) restart(t *testing.T, retention clicks.Retention, clickHouse string) {
	t.Helper()
	now, log := func() time.Time { return f.clock }, slog.New(slog.DiscardHandler)
	f.metrics, f.address = prometheus.NewRegistry(), clickHouse
	counter := clicks.NewCounter(clicks.Options{
		Store: f.db, Redis: projection.HandleOf(f.redis), Now: now, Log: log, Metrics: f.metrics,
	})
	f.postgres = pgclicks.New(f.db, counter, retention, now)
	f.Service = clicks.New(counter, f.postgres, nil)
	if clickHouse != "" {
		database, err := chclicks.Settings{URL: clickHouse}.Open()
		require.NoError(t, err)
		f.clickHouse = chclicks.New(chclicks.Options{
			Database: database, Postgres: f.db, Counter: counter, Retention: retention, Now: now, Log: log,
			Metrics: f.metrics,
		})
		f.Service = clicks.New(counter, f.postgres, f.clickHouse)
	}
	require.NoError(t, f.Prepare(t.Context()))
	_ = f.load() // Some tests start with a ClickHouse that cannot be used.
}

func (f *fixture) load() error {
	if f.clickHouse == nil {
		return nil
	}
	return f.clickHouse.Load(context.Background())
}

func scopeOfLink(link uuid.UUID) clicks.Scope { return clicks.Scope{Tenant: uuid.UUID{1}, Link: link} }

var ofTenant = clicks.Query{Scope: clicks.Scope{Tenant: uuid.UUID{1}}}

func click(link uuid.UUID, userAgent string) clicklog.Event {
	return clicklog.Event{At: noon, TenantID: uuid.UUID{1}, LinkID: link, UserAgent: []byte(userAgent)}
}

// segmentOf returns a new segment, whole, as one batch.
func segmentOf(events ...clicklog.Event) clicklog.Batch {
	batch := clicklog.Batch{Segment: uuid.New(), Version: clicklog.Version, Final: true}
	for i := range events {
		batch.Data = clicklog.AppendRecord(batch.Data, batch.Segment, &events[i])
	}
	return batch
}

func (f *fixture) deliver(t require.TestingT, batch clicklog.Batch) (next int64) {
	receipt, err := f.Ingest(context.Background(), batch)
	require.NoError(t, err)
	require.NoError(t, f.load())
	return receipt.Next
}

func (f *fixture) total(t require.TestingT, link uuid.UUID) clicks.Counts {
	totals, err := f.Totals(access.AcrossTenants(context.Background()), []uuid.UUID{link})
	require.NoError(t, err)
	return totals[link]
}

func (f *fixture) read(t require.TestingT, q clicks.Query) *clicks.Reading {
	reading, err := f.Read(context.Background(), q, true)
	require.NoError(t, err)
	return reading
}

func top(r *clicks.Reading, d rollup.Dimension) []rollup.Share {
	shares, _ := r.Shares[d].Top(1000)
	return shares
}

func (f *fixture) exec(t require.TestingT, statement string, args ...any) {
	_, err := f.db.Unscoped.Exec(context.Background(), statement, args...)
	require.NoError(t, err)
}

func (f *fixture) count(t require.TestingT, query string) (n int) {
	require.NoError(t, f.db.Unscoped.QueryRow(context.Background(), query).Scan(&n))
	return n
}

// tamper runs the statement that suits the store.
func (f *fixture) tamper(t require.TestingT, inPostgres, inClickHouse string) {
	if f.address == "" {
		f.exec(t, inPostgres)
	} else {
		testenv.InClickHouse(t, f.address, inClickHouse)
	}
}

func (f *fixture) metric(t *testing.T, name string) float64 {
	t.Helper()
	families, err := f.metrics.Gather()
	require.NoError(t, err)
	for _, family := range families {
		if family.GetName() == name {
			return family.GetMetric()[0].GetCounter().GetValue() + family.GetMetric()[0].GetGauge().GetValue()
		}
	}
	require.Fail(t, "there is no metric "+name)
	return 0
}
