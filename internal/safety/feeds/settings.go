package feeds

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strings"
	"time"

	"waypost/internal/core/dnscheck"
	"waypost/internal/core/settings"
)

// Settings turn feeds on. None is on by default, as each has terms that the operator must accept.
type Settings struct {
	WebRiskKey       string `env:"WEBRISK_KEY"`
	WebRiskURL       string `env:"WEBRISK_URL" envDefault:"https://webrisk.googleapis.com"`
	WebRiskPerMinute int    `env:"WEBRISK_PER_MINUTE" envDefault:"6000"`
	WebRiskPerMonth  int    `env:"WEBRISK_PER_MONTH" envDefault:"100000"`

	DNSBLZone      string `env:"DNSBL_ZONE"`
	DNSBLKey       string `env:"DNSBL_KEY"`
	DNSBLFormat    string `env:"DNSBL_FORMAT"`
	DNSBLPerMinute int    `env:"DNSBL_PER_MINUTE" envDefault:"600"`
	DNSBLPerMonth  int    `env:"DNSBL_PER_MONTH" envDefault:"1000000"`

	URLhausKey string `env:"URLHAUS_KEY"`
	URLhausURL string `env:"URLHAUS_URL" envDefault:"https://urlhaus-api.abuse.ch"`

	PhishTankUser string `env:"PHISHTANK_USER"`
	PhishTankKey  string `env:"PHISHTANK_KEY"`
	PhishTankURL  string `env:"PHISHTANK_URL" envDefault:"https://data.phishtank.com"`

	OpenPhish    settings.Switch `env:"OPENPHISH"`
	OpenPhishURL string          `env:"OPENPHISH_URL" envDefault:"https://raw.githubusercontent.com/openphish/public_feed/refs/heads/main"`
}

var (
	zoneSyntax = regexp.MustCompile(`^[\w-]{1,63}(?:\.[\w-]{1,63})+\.?$`)
	// Such a key needs no escaping, so it has one spelling to keep out of errors.
	keySyntax = regexp.MustCompile(`^[\w-]*$`)
)

// Check names every setting that is wrong, and repeats no value.
func (s Settings) Check() error {
	var problems []error
	require := func(ok bool, name, problem string) {
		if !ok {
			problems = append(problems, fmt.Errorf("%s%s %s", settings.Prefix, name, problem))
		}
	}
	feed := func(name, key, base string, on bool) {
		require(keySyntax.MatchString(key), name+"_KEY", "may hold only letters, digits, hyphens and underscores")
		require(!on || isBase(base), name+"_URL", "must be an http or https URL with no query")
	}
	limits := func(name string, perMinute, perMonth int) {
		require(perMinute >= 0, name+"_PER_MINUTE", "may not be negative")
		require(perMonth >= 0, name+"_PER_MONTH", "may not be negative")
	}
	feed("WEBRISK", s.WebRiskKey, s.WebRiskURL, s.WebRiskKey != "")
	feed("URLHAUS", s.URLhausKey, s.URLhausURL, s.URLhausKey != "")
	feed("PHISHTANK", s.PhishTankKey, s.PhishTankURL, s.PhishTankUser != "")
	feed("OPENPHISH", "", s.OpenPhishURL, bool(s.OpenPhish))
	feed("DNSBL", s.DNSBLKey, "", false)
	limits("WEBRISK", s.WebRiskPerMinute, s.WebRiskPerMonth)
	limits("DNSBL", s.DNSBLPerMinute, s.DNSBLPerMonth)
	require(s.PhishTankKey == "" || s.PhishTankUser != "", "PHISHTANK_USER",
		"is not set, and PhishTank asks for it with the key")
	if s.DNSBLZone != "" || s.DNSBLKey != "" {
		require(zoneSyntax.MatchString(s.DNSBLZone), "DNSBL_ZONE", "must be a DNS zone, such as dbl.dq.spamhaus.net")
		require(s.answerFormat() != nil, "DNSBL_FORMAT", "must be spamhaus or surbl")
	}
	return errors.Join(problems...)
}

func isBase(base string) bool {
	u, err := url.Parse(base)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != "" && !strings.ContainsAny(base, "?#")
}

// answerFormat goes by the zone's name unless it is told.
func (s Settings) answerFormat() answerFormat {
	for name, format := range map[string]answerFormat{"spamhaus": readSpamhaus, "surbl": readSURBL} {
		if strings.EqualFold(s.DNSBLFormat, name) ||
			s.DNSBLFormat == "" && strings.Contains(strings.ToLower(s.DNSBLZone), "."+name+".") {
			return format
		}
	}
	return nil
}

// Services returns those that are on. The resolver is a host:port, or empty for the system's.
func (s Settings) Services(dnsResolver string) (on []Service) {
	if s.WebRiskKey != "" {
		on = append(on, &webRisk{
			endpoint{name: WebRisk, url: below(s.WebRiskURL, "v1/uris:search"), key: s.WebRiskKey},
			Limits{s.WebRiskPerMinute, s.WebRiskPerMonth},
		})
	}
	if s.DNSBLZone != "" {
		on = append(on, &blocklist{
			zone: strings.Trim(s.DNSBLKey+"."+s.DNSBLZone, "."), read: s.answerFormat(),
			resolver: dnscheck.Resolver(dnsResolver), limits: Limits{s.DNSBLPerMinute, s.DNSBLPerMonth},
		})
	}
	return on
}

// Lists returns those that are on.
func (s Settings) Lists() (on []List) {
	if s.URLhausKey != "" {
		from := endpoint{
			name: URLhaus, url: below(s.URLhausURL, "v2/files/exports", s.URLhausKey, "recent.csv"), key: s.URLhausKey,
		}
		on = append(on, &list{from, 10 * time.Minute, Malware, readURLhaus, maxListBytes})
	}
	if s.PhishTankUser != "" {
		from := endpoint{
			name: PhishTank, url: below(s.PhishTankURL, "data", s.PhishTankKey, "online-valid.json.gz"),
			key: s.PhishTankKey, agent: "phishtank/" + s.PhishTankUser,
		}
		every := time.Hour
		if s.PhishTankKey == "" { // It then allows a few downloads a day.
			every = 12 * time.Hour
		}
		on = append(on, &list{from, every, Phishing, readPhishTank, maxListBytes})
	}
	if s.OpenPhish {
		from := endpoint{name: OpenPhish, url: below(s.OpenPhishURL, "feed.txt")}
		on = append(on, &list{from, 6 * time.Hour, Phishing, readLines, maxListBytes})
	}
	return on
}

func below(base string, path ...string) string {
	joined, _ := url.JoinPath(base, path...) // Check has parsed the base.
	return joined
}
