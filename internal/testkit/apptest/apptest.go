// Package apptest owns the fixture for tests of the management plane: the real services on private
// stores, with a clock that the test moves.
package apptest

import (
	"context"
	"crypto/rand"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/app"
	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/settings"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
	"waypost/internal/testkit/dnstest"
	"waypost/internal/testkit/testenv"
)

// Host is the shared domain.
const Host = "wp.example"

// SecretKey is the default keyring.
const SecretKey = "a key that is for tests and nothing else"

// Fixture is one installation. It runs no worker, so jobs stay queued.
type Fixture struct {
	*app.App
	RedisServer *testenv.RedisServer
	DNS         *dnstest.Server
	// Platform acts as an operator.
	Platform context.Context //nolint:containedctx // It stands for a caller.

	t      testing.TB
	offset atomic.Int64
}

// New takes settings as "NAME=value", without their prefix.
func New(t testing.TB, overrides ...string) *Fixture {
	t.Helper()
	f := &Fixture{t: t, RedisServer: testenv.Redis(t), DNS: dnstest.Start(t), Platform: access.AsPlatform(t.Context())}
	variables := map[string]string{}
	defaults := []string{
		"DATABASE_URL=" + testenv.Postgres(t), "REDIS_URL=" + f.RedisServer.URL, "SHORT_URL=https://" + Host,
		"API_URL=https://app.example", "SECRET_KEY=" + SecretKey, "RATE_LIMITS=off", "DNS_RESOLVER=" + f.DNS.Addr,
		"FETCH_DESTINATIONS=off", "CHALLENGE_DIFFICULTY=0", "SMTP_URL=smtp://mail.invalid", "FREE_LINKS=0",
	}
	for _, setting := range append(defaults, overrides...) {
		name, value, _ := strings.Cut(setting, "=")
		variables[settings.Prefix+name] = value
	}
	loaded, err := settings.Load[app.Settings](variables)
	require.NoError(t, err)
	start := time.Now().Truncate(time.Second)
	// Each reading is a microsecond later than the last, so that rows keep their order.
	now := func() time.Time { return start.Add(time.Duration(f.offset.Add(int64(time.Microsecond)))) }
	f.App, err = app.Open(t.Context(), loaded, now, slog.New(slog.NewTextHandler(t.Output(), nil)))
	require.NoError(t, err)
	t.Cleanup(f.Close)
	require.NoError(t, f.Prepare(t.Context()))
	require.NoError(t, f.Publisher.Complete(t.Context()))
	_, err = f.Store.Unscoped.Exec(t.Context(), `DELETE FROM river_job`) // The shared domain has just been published.
	require.NoError(t, err)
	return f
}

// Advance moves the clock.
func (f *Fixture) Advance(by time.Duration) { f.offset.Add(int64(by)) }

// Tenant is a customer, and a context that acts for it.
type Tenant struct {
	context.Context //nolint:containedctx // It stands for a caller.
	ID              uuid.UUID
	Key             string
}

// Tenant provisions a tenant with this balance.
func (f *Fixture) Tenant(balance int64) Tenant {
	f.t.Helper()
	row, key, err := f.Tenants.Provision(f.Platform, "Test tenant")
	require.NoError(f.t, err)
	f.Fund(row.ID, balance)
	caller, err := f.Keys.Authenticate(f.t.Context(), key)
	require.NoError(f.t, err)
	return Tenant{Context: access.As(f.t.Context(), caller), ID: row.ID, Key: key}
}

// Fund credits a tenant by hand.
func (f *Fixture) Fund(tenant uuid.UUID, amount int64) {
	f.t.Helper()
	if amount > 0 {
		_, err := f.Wallets.Credit(f.Platform, wallet.Credit{
			TenantID: tenant, Amount: amount, Note: "Test credit", IdempotencyKey: rand.Text(),
		})
		require.NoError(f.t, err)
	}
}

// Link creates a link, with a generated code if the alias is empty.
func (f *Fixture) Link(owner context.Context, alias string) links.Link {
	f.t.Helper()
	created, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "https://shop.example/" + alias}, Alias: alias,
	})
	require.NoError(f.t, err)
	return created.Link
}

// Balance returns what the tenant has left.
func (f *Fixture) Balance(owner context.Context) int64 {
	f.t.Helper()
	found, err := f.Wallets.Get(owner)
	require.NoError(f.t, err)
	return found.Balance.Amount
}

// Count runs a query that returns one number.
func (f *Fixture) Count(query string, args ...any) (n int64) {
	f.t.Helper()
	require.NoError(f.t, f.Store.Unscoped.QueryRow(f.t.Context(), query, args...).Scan(&n))
	return n
}

// Projected reads a code on the shared domain as a redirect node would. A proven miss has version 0.
func (f *Fixture) Projected(code string) (record projection.Record, err error) {
	var query projection.Query
	query.SetLink([]byte(Host), []byte(code))
	reader, err := projection.NewReader(f.RedisServer.ReadOnlyURL)
	if err != nil {
		return record, err
	}
	defer func() { _ = reader.Close() }()
	entry, err := reader.Get(f.t.Context(), &query)
	if err != nil || entry.Key == "" {
		return record, err
	}
	return record, record.Decode(entry.Record)
}
