package clicks

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/store"
	"waypost/internal/testkit/testenv"
)

const (
	firefox   = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"
	googlebot = "Mozilla/5.0 (compatible; Googlebot/2.1; +http://www.google.com/bot.html)"
)

var noon = time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)

type fixture struct {
	*Service
	server *testenv.RedisServer
	redis  *redis.Client
	clock  time.Time
}

func newFixture(t *testing.T) *fixture {
	t.Helper()
	db, err := store.Open(t.Context(), testenv.Postgres(t))
	require.NoError(t, err)
	t.Cleanup(db.Close)
	f := &fixture{server: testenv.Redis(t), clock: noon}
	options, err := projection.RedisOptions(f.server.URL)
	require.NoError(t, err)
	f.redis = redis.NewClient(options)
	t.Cleanup(func() { _ = f.redis.Close() })
	f.Service = New(Options{
		Retention: Retention{90, 25, 5}, Store: db, Redis: projection.HandleOf(f.redis), Now: func() time.Time {
			return f.clock
		}, Log: slog.New(slog.DiscardHandler),
	})
	return f
}

func scopeOfLink(link uuid.UUID) Scope { return Scope{Tenant: uuid.UUID{1}, Link: link} }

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
	return receipt.Next
}

func (f *fixture) total(t require.TestingT, link uuid.UUID) Counts {
	totals, err := f.Totals(access.AcrossTenants(context.Background()), []uuid.UUID{link})
	require.NoError(t, err)
	return totals[link]
}

func (f *fixture) exec(t *testing.T, statement string) {
	t.Helper()
	_, err := f.store.Unscoped.Exec(t.Context(), statement)
	require.NoError(t, err)
}
