// Package app owns the wiring of the management plane: it opens the stores and builds each service
// once, for the API, the jobs and the command line to share.
package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/analytics"
	"waypost/internal/analytics/feed"
	"waypost/internal/backups/backup"
	"waypost/internal/backups/holds"
	"waypost/internal/backups/journal"
	"waypost/internal/billing/payments"
	"waypost/internal/billing/plans"
	"waypost/internal/billing/promos"
	"waypost/internal/billing/revenue"
	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/clicks/cdnclicks"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/clicks/geoupdate"
	"waypost/internal/clicks/pgclicks"
	"waypost/internal/clicks/reconcile"
	"waypost/internal/conversions"
	"waypost/internal/conversions/shops"
	"waypost/internal/core/admin"
	"waypost/internal/domains"
	"waypost/internal/domains/certificates"
	"waypost/internal/edge/projection"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/company"
	"waypost/internal/identity/gate"
	"waypost/internal/identity/members"
	"waypost/internal/identity/oauth"
	"waypost/internal/identity/sessions"
	"waypost/internal/identity/tenants"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
	"waypost/internal/links/explain"
	"waypost/internal/links/exports"
	"waypost/internal/links/folders"
	"waypost/internal/links/imports"
	"waypost/internal/links/pictures"
	"waypost/internal/links/prints"
	"waypost/internal/links/transfers"
	"waypost/internal/links/utm"
	"waypost/internal/moderation/abuse"
	"waypost/internal/moderation/rescreening"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/eventlog"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/nodes"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/purge"
	"waypost/internal/platform/refusals"
	"waypost/internal/platform/store"
	"waypost/internal/platform/webhooks"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/trust"
	"waypost/internal/system/probes"
	"waypost/internal/system/queues"
	"waypost/internal/system/support"
	"waypost/migrations"
)

// App is the management plane's services.
type App struct {
	Settings Settings
	Now      func() time.Time
	Log      *slog.Logger
	Metrics  *prometheus.Registry
	Store    *store.Store
	Redis    projection.Handle
	// These are the stores of clicks. ClickHouse is nil unless it is set up.
	PostgresClicks *pgclicks.Store
	ClickHouse     *chclicks.Store

	Abuse        *abuse.Service
	Accounts     *accounts.Service
	Analytics    *analytics.Service
	Apps         *oauth.Service
	Audit        *audit.Log
	Backups      *backup.Schedule
	Campaigns    *campaigns.Service
	CDNClicks    *cdnclicks.Service
	Certificates *certificates.Service
	Challenges   *challenge.Service
	Clicks       *clicks.Service
	Company      *company.Service
	Folders      *folders.Service
	Transfers    *transfers.Service
	Conversions  *conversions.Service
	Domains      *domains.Service
	Events       *eventlog.Log
	Feed         *feed.Service
	Explainer    *explain.Service
	Gate         *gate.Gate
	GeoIP        *geoupdate.Service
	Exports      *exports.Service
	Holds        *holds.Service
	Journal      *journal.Journal
	Imports      *imports.Service
	Keys         *apikeys.Service
	Links        *links.Service
	Mail         *mail.Mailer
	Members      *members.Service
	Nodes        *nodes.Service
	Payments     *payments.Service
	Plans        *plans.Service
	Promos       *promos.Service
	Refusals     *refusals.Log
	Revenue      *revenue.Service
	Support      *support.Service
	Probes       *probes.Service
	Publisher    *publisher.Publisher
	Purges       *purge.Service
	Queues       *queues.Service
	Reconciler   *reconcile.Service
	Rescreening  *rescreening.Service
	Screener     *screening.Screener
	Sessions     *sessions.Service
	Shops        *shops.Service
	Pictures     *pictures.Service
	Prints       *prints.Service
	Templates    *utm.Service
	Tenants      *tenants.Service
	Trust        *trust.Service
	Wallets      *wallet.Service
	Webhooks     *webhooks.Service
}

// Open needs Postgres to be up and migrated. Redis may be down.
func Open(
	ctx context.Context, settings Settings, now func() time.Time, log *slog.Logger, pool ...func(*pgxpool.Config),
) (*App, error) {
	client, err := projection.Connect(settings.RedisURL)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_REDIS_URL: %w", err)
	}
	if settings.PgBouncer {
		pool = append(pool, withoutPreparedStatements)
	}
	db, err := store.Open(ctx, settings.DatabaseURL, pool...)
	if err != nil {
		return nil, fmt.Errorf("WAYPOST_DATABASE_URL: %w", err)
	}
	a := &App{
		Settings: settings, Now: now, Log: log, Metrics: admin.NewRegistry(), Store: db,
		Redis: projection.HandleOf(client),
	}
	if err := errors.Join(a.wire(), migrations.Check(ctx, db.Unscoped)); err != nil {
		a.Close()
		return nil, err
	}
	a.Journal = &journal.Journal{Store: db, Redis: a.Redis, Vault: settings.Backup.Vault, Log: log}
	a.Backups = &backup.Schedule{Settings: settings.Backup, Store: db, Now: now}
	a.Holds = &holds.Service{Store: db, Journal: a.Journal, Audit: a.Audit, Mail: a.Mail}
	a.Metrics.MustRegister(a.Journal.LagGauge(), a.Backups.AgeGauge(), a.Holds.CopyGauge())
	return a, nil
}

// withoutPreparedStatements leaves nothing on a server connection, which a pooler lends for one transaction at a time.
func withoutPreparedStatements(config *pgxpool.Config) {
	config.ConnConfig.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
}

// SessionCookie holds the refresh token.
func (a *App) SessionCookie() gate.Cookie {
	return gate.Cookie{
		Name: "waypost_session", Lifetime: sessions.IdleLifetime, SameSite: http.SameSiteStrictMode,
		App: a.Settings.APIURL,
	}
}

// ErrNoSecretKey stops a process that makes links. An operator's command can do without the key.
var ErrNoSecretKey = errors.New("WAYPOST_SECRET_KEY is not set")

// Prepare makes the database agree with the settings. A process that makes links calls it first;
// an operator's command, which may have been given fewer settings, does not.
func (a *App) Prepare(ctx context.Context) error {
	if a.Settings.SecretKey.Empty() {
		return ErrNoSecretKey
	}
	if err := backup.CheckFinished(ctx, a.Store); err != nil {
		return err
	}
	if err := a.Wallets.CheckCurrency(ctx); err != nil {
		return err
	}
	if err := a.Clicks.Prepare(ctx); err != nil {
		return err
	}
	if err := a.Publisher.SetBudget(ctx, a.Settings.Projection.Bytes); err != nil {
		return err
	}
	return a.Domains.EnsureShared(ctx)
}

// Close releases the connections.
func (a *App) Close() {
	_ = projection.Redis(a.Redis).Close()
	a.Store.Close()
}
