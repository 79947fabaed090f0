package app

import (
	"errors"

	"waypost/internal/backups/backup"
	"waypost/internal/billing/payments"
	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/clicks/chclicks"
	"waypost/internal/clicks/geoupdate"
	"waypost/internal/core/brand"
	"waypost/internal/core/keyring"
	"waypost/internal/core/settings"
	"waypost/internal/domains"
	"waypost/internal/domains/certificates"
	"waypost/internal/identity/accounts"
	"waypost/internal/identity/gate"
	"waypost/internal/identity/sso"
	"waypost/internal/links/imports"
	"waypost/internal/moderation/rescreening"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/eventlog"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/purge"
	"waypost/internal/safety/feeds"
	"waypost/internal/safety/trust"
)

// Settings are the variables that the management plane reads.
type Settings struct {
	settings.Logging
	Backup       backup.Settings
	Brand        brand.Settings
	Payments     payments.Settings
	Certificates certificates.Settings
	Domains      domains.Settings
	Wallet       wallet.Settings
	GeoIP        geoupdate.Settings
	Gate         gate.Settings
	Mail         mail.Settings
	SSO          sso.Settings
	Challenge    challenge.Settings
	Events       eventlog.Settings
	Feeds        feeds.Settings
	Imports      imports.Settings
	Outbound     outbound.Settings
	Projection   publisher.Settings
	Purge        purge.Settings
	ClickHouse   chclicks.Settings
	Retention    clicks.Retention
	Rescreening  rescreening.Settings
	Trust        trust.Settings

	DatabaseURL   string               `env:"DATABASE_URL,notEmpty"`
	PgBouncer     settings.Switch      `env:"PGBOUNCER" envDefault:"off"`
	RedisURL      string               `env:"REDIS_URL,notEmpty"`
	SecretKey     keyring.Keyring      `env:"SECRET_KEY"`
	APIURL        settings.Origin      `env:"API_URL" envDefault:"http://localhost:8080"`
	SignUp        accounts.SignUpMode  `env:"SIGN_UP" envDefault:"open"`
	RateLimits    settings.Switch      `env:"RATE_LIMITS" envDefault:"on"`
	CachingMode   settings.CachingMode `env:"CACHING_MODE" envDefault:"direct"`
	BlocklistFile string               `env:"BLOCKLIST_FILE"`
	ProbeURLs     []settings.Origin    `env:"PROBE_URLS"`
}

// Check refuses values that parse but cannot work.
func (s *Settings) Check() error {
	return errors.Join(s.Backup.Check(), s.Brand.Check(), s.Payments.Check(s.Wallet.Currency), s.Certificates.Check(),
		s.Domains.Check(), s.Wallet.Check(), s.Mail.Check(), s.SSO.Check(), s.Feeds.Check(), s.Retention.Check(),
		s.Challenge.Check(), s.ClickHouse.Check(), s.Purge.Check(s.CachingMode),
		s.Rescreening.Check(), s.Events.Check())
}
