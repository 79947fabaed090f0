package redirect

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"waypost/internal/core/keyring"
	"waypost/internal/core/settings"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/clientaddr"
	"waypost/internal/edge/pages"
)

// Settings are a node's WAYPOST_* variables. docs/settings.md describes them.
type Settings struct {
	settings.Logging

	Addr       string `env:"REDIRECT_ADDR" envDefault:"127.0.0.1:8081"`
	AdminAddr  string `env:"ADMIN_ADDR" envDefault:"127.0.0.1:9091"`
	RedisURL   string `env:"REDIRECT_REDIS_URL,notEmpty"`
	ReplicaURL string `env:"REDIRECT_REPLICA_URL"`

	TLSAddr        string          `env:"REDIRECT_TLS_ADDR"`
	CertificateKey keyring.Keyring `env:"CERTIFICATE_KEY"`
	HandoverAddr   string          `env:"REDIRECT_HANDOVER_ADDR"`
	HandoverToken  string          `env:"REDIRECT_HANDOVER_TOKEN"`

	ClickDir         string        `env:"CLICK_DIR"`
	ClickLogMaxBytes int64         `env:"CLICK_LOG_MAX_BYTES" envDefault:"10737418240"`
	ClickLogMaxAge   time.Duration `env:"CLICK_LOG_MAX_AGE" envDefault:"168h"`
	VisitorKey       string        `env:"VISITOR_KEY"`
	GeoIPDB          string        `env:"GEOIP_DB"`

	TrustedProxies clientaddr.Proxies   `env:"TRUSTED_PROXIES" envDefault:"127.0.0.0/8,::1"`
	CDN            clientaddr.CDN       `env:"CDN"`
	RateLimits     settings.Switch      `env:"RATE_LIMITS" envDefault:"on"`
	CachingMode    settings.CachingMode `env:"CACHING_MODE" envDefault:"direct"`
	ReferrerPolicy string               `env:"REFERRER_POLICY"`
	AppealContact  string               `env:"APPEAL_CONTACT"`
	AppURL         settings.Origin      `env:"API_URL"`
	DrainDelay     time.Duration        `env:"DRAIN_DELAY" envDefault:"1s"`
}

var referrerPolicies = []string{
	"no-referrer", "no-referrer-when-downgrade", "origin", "origin-when-cross-origin",
	"same-origin", "strict-origin", "strict-origin-when-cross-origin", "unsafe-url",
}

// NeededInProduction lists the settings that have no default which is right everywhere.
func (*Settings) NeededInProduction() []string { return []string{"TRUSTED_PROXIES"} }

// Check names every setting that is wrong.
func (s *Settings) Check() error {
	var problems []error
	require := func(ok bool, name, problem string) {
		if !ok {
			problems = append(problems, fmt.Errorf("%s%s %s", settings.Prefix, name, problem))
		}
	}
	if s.logsClicks() {
		require(s.ClickDir != "", "CLICK_DIR", "is not set")
		require(len(s.VisitorKey) >= clicklog.MinVisitorKey, "VISITOR_KEY",
			fmt.Sprintf("must be a secret of at least %d characters, the same on every node", clicklog.MinVisitorKey))
	}
	if s.HandoverAddr != "" {
		require(isLoopback(s.HandoverAddr), "REDIRECT_HANDOVER_ADDR",
			"must be on loopback, such as 127.0.0.1:9093, as private keys cross it")
		require(len(s.HandoverToken) >= minHandoverToken, "REDIRECT_HANDOVER_TOKEN",
			fmt.Sprintf("must be a secret of at least %d characters", minHandoverToken))
	}
	require(!s.usesCertificates() || !s.CertificateKey.Empty(), "CERTIFICATE_KEY",
		"is not set, and TLS needs it to open private keys")
	require(s.ClickLogMaxBytes > 0, "CLICK_LOG_MAX_BYTES", "must be positive")
	require(s.ClickLogMaxAge > 0, "CLICK_LOG_MAX_AGE", "must be positive")
	require(s.DrainDelay >= 0, "DRAIN_DELAY", "may not be negative")
	require(s.ReferrerPolicy == "" || slices.Contains(referrerPolicies, s.ReferrerPolicy), "REFERRER_POLICY",
		"must be one of "+strings.Join(referrerPolicies, ", "))
	require(s.AppealContact == "" || pages.IsContact(s.AppealContact), "APPEAL_CONTACT",
		"must be an https URL or an e-mail address")
	return errors.Join(problems...)
}

// appURL is empty if the node was not told where the web app is.
func (s *Settings) appURL() string {
	if s.AppURL.Hostname == "" {
		return ""
	}
	return s.AppURL.String()
}

func (s *Settings) usesCertificates() bool { return s.TLSAddr != "" || s.HandoverAddr != "" }

// logsClicks is false behind a CDN, whose own log is then the one authority.
func (s *Settings) logsClicks() bool { return s.CachingMode != settings.CDN }
