package app

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"waypost/internal/analytics"
	"waypost/internal/analytics/feed"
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
	"waypost/internal/core/settings"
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
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/purge"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/refusals"
	"waypost/internal/platform/webhooks"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/trust"
	"waypost/internal/system/probes"
	"waypost/internal/system/queues"
	"waypost/internal/system/support"
)

// wire builds each service after those that it calls.
func (a *App) wire() (err error) {
	s, keys := a.Settings, &a.Settings.SecretKey
	var limits *ratelimit.Limiter
	if s.RateLimits {
		limits = ratelimit.New(projection.Redis(a.Redis), a.Now)
	}
	a.Audit = &audit.Log{Store: a.Store, Now: a.Now}
	a.Mail = mail.New(s.Mail, s.Brand.ServiceName, s.APIURL, keys, a.Now, a.Log)
	a.Publisher = publisher.New(publisher.Options{
		Store: a.Store, Redis: a.Redis, Caching: s.CachingMode, Log: a.Log, Metrics: a.Metrics,
	})
	a.Purges = purge.New(purge.Options{
		Settings: s.Purge, Store: a.Store, Publisher: a.Publisher,
		Limits: ratelimit.New(projection.Redis(a.Redis), a.Now), Metrics: a.Metrics,
	})

	fetcher := outbound.New(s.Outbound, string(s.Domains.Resolver))
	a.Webhooks = webhooks.New(webhooks.Options{
		Store: a.Store, Outbound: fetcher, Keys: keys, Audit: a.Audit, Mail: a.Mail, Limits: limits, Now: a.Now,
		Log: a.Log, Metrics: a.Metrics,
	})
	a.Challenges = &challenge.Service{Settings: s.Challenge, Store: a.Store, Keys: keys, Now: a.Now}
	a.Trust = &trust.Service{Settings: s.Trust, Store: a.Store, Audit: a.Audit, Challenges: a.Challenges, Now: a.Now}
	a.Screener, err = screening.New(screening.Options{
		BlocklistFile: s.BlocklistFile, Services: s.Feeds.Services(string(s.Domains.Resolver)), Lists: s.Feeds.Lists(),
		Fetches: fetcher.Fetches(),
		Store:   a.Store, Limits: ratelimit.New(projection.Redis(a.Redis), a.Now), Audit: a.Audit, Now: a.Now,
		Log:     a.Log,
		Metrics: a.Metrics,
	})
	if err != nil {
		return fmt.Errorf("WAYPOST_BLOCKLIST_FILE: %w", err)
	}

	a.Wallets = wallet.New(wallet.Options{
		Settings: s.Wallet, Store: a.Store, Audit: a.Audit, Mail: a.Mail, Now: a.Now, Metrics: a.Metrics,
	})
	if s.Payments.Current() != nil {
		a.Wallets.LeastTopUp = s.Payments.LeastTopUp(s.Wallet.Currency)
	}
	a.Plans = &plans.Service{Store: a.Store, Wallets: a.Wallets, Audit: a.Audit, Mail: a.Mail, Now: a.Now}
	a.Promos = &promos.Service{Store: a.Store, Wallets: a.Wallets, Audit: a.Audit, Limits: limits, Now: a.Now}
	a.Revenue = &revenue.Service{Store: a.Store, Wallets: a.Wallets, Now: a.Now}
	a.Refusals = refusals.New(a.Store, a.Now)
	a.Payments = payments.New(payments.Options{
		Settings: s.Payments, Brand: s.Brand, App: s.APIURL, Store: a.Store, Wallets: a.Wallets, Audit: a.Audit,
		Mail:   a.Mail,
		Limits: limits, Now: a.Now, Log: a.Log, Metrics: a.Metrics,
	})

	a.Keys = &apikeys.Service{Store: a.Store, Audit: a.Audit, Now: a.Now}
	a.Sessions = &sessions.Service{Store: a.Store, Keys: keys, Now: a.Now}
	a.GeoIP = &geoupdate.Service{Settings: s.GeoIP, Store: a.Store, Now: a.Now, Log: a.Log}
	a.Nodes = &nodes.Service{Store: a.Store, Now: a.Now}
	a.Apps = &oauth.Service{
		Store: a.Store, APIKeys: a.Keys, Keyring: keys, Audit: a.Audit, Limits: limits, Issuer: s.APIURL.String(),
		Now: a.Now,
	}
	a.Gate = &gate.Gate{Settings: s.Gate, Keys: a.Keys, Sessions: a.Sessions, Apps: a.Apps, Limits: limits,
		Nodes: a.Nodes, Refusals: a.Refusals}
	a.Members = &members.Service{Store: a.Store, Audit: a.Audit, Mail: a.Mail, Limits: limits, Now: a.Now}
	a.Tenants = &tenants.Service{
		Store: a.Store, Members: a.Members, Wallets: a.Wallets, Keys: a.Keys, Publisher: a.Publisher, Audit: a.Audit,
		Plans: a.Plans, Now: a.Now,
	}
	a.Accounts = &accounts.Service{
		Store: a.Store, Sessions: a.Sessions, Tenants: a.Tenants, Members: a.Members, Mail: a.Mail, Audit: a.Audit,
		Challenges: a.Challenges, Limits: limits, Keys: keys, Mode: s.SignUp, Brand: s.Brand, App: s.APIURL, Now: a.Now,
	}
	a.Company = &company.Service{
		Store: a.Store, Accounts: a.Accounts, Members: a.Members, Sessions: a.Sessions, Keys: keys, Audit: a.Audit,
		Limits: limits, Outbound: fetcher, Resolver: s.Domains.Resolver, Now: a.Now,
	}

	a.Certificates = certificates.New(certificates.Options{
		Settings: s.Certificates, Store: a.Store, Publisher: a.Publisher, Mail: a.Mail, Now: a.Now, Log: a.Log,
		Metrics: a.Metrics,
	})
	a.Domains = domains.New(domains.Options{
		Settings: s.Domains, App: s.APIURL, Authority: s.Certificates, Store: a.Store, Publisher: a.Publisher,
		Certificates: a.Certificates,
		Screener:     a.Screener, Trust: a.Trust, Audit: a.Audit, Mail: a.Mail, Limits: limits, Now: a.Now,
	})
	if err := a.wireClicks(); err != nil {
		return err
	}
	a.Links = links.New(links.Options{
		Store: a.Store, Domains: a.Domains, Screener: a.Screener, Trust: a.Trust, Wallets: a.Wallets, Clicks: a.Clicks,
		Outbound:  fetcher,
		Publisher: a.Publisher, Audit: a.Audit, Now: a.Now, Metrics: a.Metrics,
	})
	a.Imports = &imports.Service{
		Settings: s.Imports, Store: a.Store, Links: a.Links, Clicks: a.Clicks, Domains: a.Domains, Trust: a.Trust,
		Wallets:  a.Wallets,
		Outbound: fetcher, Keys: keys, Audit: a.Audit, Now: a.Now,
	}
	a.Exports = &exports.Service{Store: a.Store, Links: a.Links, Clicks: a.Clicks}
	a.Explainer = &explain.Service{Store: a.Store, Publisher: a.Publisher, Caching: s.CachingMode, Now: a.Now}
	a.Pictures = &pictures.Service{Store: a.Store, Outbound: fetcher, Limits: limits, Now: a.Now}
	a.Prints = &prints.Service{Store: a.Store, Links: a.Links, Now: a.Now}
	a.Templates = &utm.Service{Store: a.Store}
	a.Probes = probes.New(probes.Options{
		Store: a.Store, Links: a.Links, Publisher: a.Publisher, Addresses: s.ProbeURLs, Now: a.Now, Log: a.Log,
		Metrics: a.Metrics, ShortURL: s.Domains.ShortURL, Resolver: s.Domains.Resolver,
	})
	a.Abuse = &abuse.Service{
		Store: a.Store, Links: a.Links, Clicks: a.Clicks, Tenants: a.Tenants, Screener: a.Screener, Trust: a.Trust,
		Challenges: a.Challenges,
		Publisher:  a.Publisher, Audit: a.Audit, Mail: a.Mail, Limits: limits, Keys: keys, Now: a.Now,
	}
	a.Rescreening = &rescreening.Service{
		Settings: s.Rescreening, Store: a.Store, Screener: a.Screener, Outbound: fetcher, Abuse: a.Abuse,
		Domains: a.Domains, Links: a.Links, Trust: a.Trust, Mail: a.Mail, Now: a.Now, Log: a.Log,
	}
	a.Metrics.MustRegister(a.Rescreening.Overdue())
	a.CDNClicks = cdnclicks.New(a.Store, a.Clicks, a.Now, a.Metrics)
	a.Reconciler = &reconcile.Service{Store: a.Store, Counts: a.Clicks.DayCounts, Mail: a.Mail, Now: a.Now, Log: a.Log}
	a.Metrics.MustRegister(a.Reconciler.Drift())
	a.Queues = &queues.Service{Store: a.Store, Log: a.Log}
	a.Metrics.MustRegister(a.Queues)
	a.wireAnalytics(limits)
	return nil
}

func (a *App) wireAnalytics(limits *ratelimit.Limiter) {
	s, keys := a.Settings, &a.Settings.SecretKey
	a.Campaigns = &campaigns.Service{Store: a.Store, Links: a.Links, Wallets: a.Wallets, Audit: a.Audit, Now: a.Now}
	a.Folders = &folders.Service{Store: a.Store, Audit: a.Audit, Now: a.Now}
	a.Support = &support.Service{Store: a.Store, Links: a.Links, Refusals: a.Refusals, Audit: a.Audit, Now: a.Now}
	a.Transfers = &transfers.Service{
		Store: a.Store, Links: a.Links, Domains: a.Domains, Clicks: a.Clicks, Wallets: a.Wallets, Audit: a.Audit,
		Mail: a.Mail, Now: a.Now,
	}
	a.Conversions = &conversions.Service{
		Store: a.Store, Clicks: a.Clicks, Links: a.Links, Audit: a.Audit, Limits: limits, Now: a.Now,
		BehindCDN: s.CachingMode == settings.CDN,
	}
	a.Events = &eventlog.Log{Settings: s.Events, Store: a.Store, Now: a.Now}
	a.Feed = &feed.Service{Store: a.Store, Log: a.Events, Conversions: a.Conversions}
	a.Shops = &shops.Service{
		Store: a.Store, Conversions: a.Conversions, Keys: keys, Audit: a.Audit, App: s.APIURL, Now: a.Now,
	}
	a.Analytics = &analytics.Service{
		Store: a.Store, Clicks: a.Clicks, Links: a.Links, Conversions: a.Conversions, Mail: a.Mail, Keys: keys,
		Limits: limits, Audit: a.Audit, App: s.APIURL, Now: a.Now,
	}
}

func (a *App) wireClicks() error {
	s := a.Settings
	counter := clicks.NewCounter(clicks.Options{
		Store: a.Store, Redis: a.Redis, Now: a.Now, Log: a.Log, Metrics: a.Metrics, OnStored: a.clicksStored,
	})
	a.PostgresClicks = pgclicks.New(a.Store, counter, s.Retention, a.Now)
	if s.ClickHouse.URL == "" {
		a.Clicks = clicks.New(counter, a.PostgresClicks, nil)
		return nil
	}
	database, err := s.ClickHouse.Open()
	if err != nil {
		return err
	}
	a.ClickHouse = chclicks.New(chclicks.Options{
		Database: database, Postgres: a.Store, Counter: counter, Retention: s.Retention, Now: a.Now, Log: a.Log,
		Metrics: a.Metrics,
	})
	a.Clicks = clicks.New(counter, a.PostgresClicks, a.ClickHouse)
	return nil
}

// clicksStored tells the services that act on clicks as they arrive. A failure here costs no click.
func (a *App) clicksStored(ctx context.Context, counts map[uuid.UUID]clicks.Counts) {
	if err := a.Links.EnforceCaps(ctx, slices.Collect(maps.Keys(counts))); err != nil {
		a.Log.WarnContext(ctx, "click caps could not be checked, and will be within a minute", "error", err)
	}
	a.Rescreening.NoteClicks(ctx, counts)
	a.Publisher.NoteVisits(maps.Keys(counts))
}
