package app

import (
	"waypost/internal/accounts"
	"waypost/internal/analytics"
	"waypost/internal/apikeys"
	"waypost/internal/audit"
	"waypost/internal/certificates"
	"waypost/internal/clicks"
	"waypost/internal/domains"
	"waypost/internal/gate"
	"waypost/internal/links"
	"waypost/internal/mail"
	"waypost/internal/members"
	"waypost/internal/payments"
	"waypost/internal/probes"
	"waypost/internal/publisher"
	"waypost/internal/ratelimit"
	"waypost/internal/screening"
	"waypost/internal/sessions"
	"waypost/internal/tenants"
	"waypost/internal/wallet"
)

// wire builds each service after those that it calls.
func (a *App) wire(screener *screening.Screener) {
	s, keys := a.Settings, &a.Settings.SecretKey
	var limits *ratelimit.Limiter
	if s.RateLimits {
		limits = ratelimit.New(a.Redis, a.Now)
	}
	a.Audit = &audit.Log{Store: a.Store, Now: a.Now}
	a.Mail = mail.New(s.Mail, s.Brand.ServiceName, s.APIURL, keys, a.Now, a.Log)
	a.Publisher = publisher.New(publisher.Options{Store: a.Store, Redis: a.Redis, Caching: s.CachingMode, Log: a.Log, Metrics: a.Metrics})

	a.Wallets = wallet.New(wallet.Options{Settings: s.Wallet, Store: a.Store, Audit: a.Audit, Mail: a.Mail, Now: a.Now, Metrics: a.Metrics})
	a.Payments = payments.New(payments.Options{
		Settings: s.Payments, Brand: s.Brand, App: s.APIURL, Store: a.Store, Wallets: a.Wallets, Audit: a.Audit, Mail: a.Mail,
		Limits: limits, Now: a.Now, Log: a.Log, Metrics: a.Metrics,
	})

	a.Keys = &apikeys.Service{Store: a.Store, Audit: a.Audit, Now: a.Now}
	a.Sessions = &sessions.Service{Store: a.Store, Keys: keys, Now: a.Now}
	a.Gate = &gate.Gate{Settings: s.Gate, Keys: a.Keys, Sessions: a.Sessions, Limits: limits}
	a.Tenants = &tenants.Service{Store: a.Store, Wallets: a.Wallets, Keys: a.Keys, Publisher: a.Publisher, Audit: a.Audit, Now: a.Now}
	a.Members = &members.Service{Store: a.Store, Audit: a.Audit, Mail: a.Mail, Limits: limits, Now: a.Now}
	a.Accounts = &accounts.Service{
		Store: a.Store, Sessions: a.Sessions, Tenants: a.Tenants, Members: a.Members, Mail: a.Mail, Audit: a.Audit,
		Limits: limits, Keys: keys, Mode: s.SignUp, Brand: s.Brand, Now: a.Now,
	}

	a.Certificates = certificates.New(certificates.Options{
		Settings: s.Certificates, Store: a.Store, Publisher: a.Publisher, Mail: a.Mail, Now: a.Now, Log: a.Log, Metrics: a.Metrics,
	})
	a.Domains = domains.New(domains.Options{
		Settings: s.Domains, App: s.APIURL, Authority: s.Certificates, Store: a.Store, Publisher: a.Publisher, Certificates: a.Certificates,
		Screener: screener, Audit: a.Audit, Mail: a.Mail, Limits: limits, Now: a.Now,
	})
	a.Links = links.New(links.Options{
		Store: a.Store, Domains: a.Domains, Wallets: a.Wallets, Publisher: a.Publisher, Audit: a.Audit, Now: a.Now, Metrics: a.Metrics,
	})
	a.Probes = probes.New(probes.Options{
		Store: a.Store, Links: a.Links, Publisher: a.Publisher, Addresses: s.ProbeURLs, Now: a.Now, Log: a.Log, Metrics: a.Metrics,
	})
	a.Clicks = clicks.New(clicks.Options{Store: a.Store, Redis: a.Redis, Now: a.Now, Log: a.Log, Metrics: a.Metrics})
	a.Analytics = &analytics.Service{Clicks: a.Clicks}
}
