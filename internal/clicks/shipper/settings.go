package shipper

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"waypost/internal/core/settings"
	"waypost/internal/edge/clicklog"
	"waypost/internal/platform/nodes"
)

// Settings are the variables that `waypost ship` reads.
type Settings struct {
	settings.Logging
	CachingMode settings.CachingMode `env:"CACHING_MODE" envDefault:"direct"`
	ClickDir    string               `env:"CLICK_DIR"`

	CDNLogDir  string `env:"CDN_LOG_DIR"`
	VisitorKey string `env:"VISITOR_KEY"`
	GeoIPDB    string `env:"GEOIP_DB"`

	// IngestURL is the API's address, without the path of its ingestion endpoint.
	IngestURL   string `env:"INGEST_URL,notEmpty"`
	IngestToken string `env:"INGEST_TOKEN,notEmpty"`
	AdminAddr   string `env:"ADMIN_ADDR" envDefault:"127.0.0.1:9092"`
	// The default fits in the 30 s that supervisors usually allow for a stop.
	DrainTimeout time.Duration `env:"DRAIN_TIMEOUT" envDefault:"25s"`
	NodeName     string        `env:"NODE_NAME"`
	Region       string        `env:"REGION"`
}

// Check refuses settings that cannot work.
func (s *Settings) Check() error {
	_, err := s.api()
	problems := []error{err}
	require := func(ok bool, problem string) {
		if !ok {
			problems = append(problems, errors.New(problem))
		}
	}
	require(!strings.Contains(s.IngestToken, ","),
		"WAYPOST_INGEST_TOKEN must be this shipper's one token, not the API's list")
	require(s.DrainTimeout > 0, "WAYPOST_DRAIN_TIMEOUT must be a time above zero, such as 25s")
	require(s.NodeName == "" || nodes.ValidName(s.NodeName), "WAYPOST_NODE_NAME must be "+nodes.NameRule)
	require(s.Region == "" || nodes.ValidName(s.Region), "WAYPOST_REGION must be "+nodes.NameRule)
	if s.behindCDN() && s.CDNLogDir != "none" {
		require(s.CDNLogDir != "", "WAYPOST_CDN_LOG_DIR is not set, and in cdn mode only the CDN's log counts")
		require(len(s.VisitorKey) >= clicklog.MinVisitorKey,
			fmt.Sprintf("WAYPOST_VISITOR_KEY must be a secret of at least %d characters", clicklog.MinVisitorKey))
	} else {
		require(s.ClickDir != "", "WAYPOST_CLICK_DIR is not set")
	}
	return errors.Join(problems...)
}

func (s *Settings) behindCDN() bool { return s.CachingMode == settings.CDN }

func (s *Settings) nodeName() string {
	machine, _ := os.Hostname()
	return cmp.Or(s.NodeName, machine, "unnamed")
}

func (s *Settings) api() (*url.URL, error) {
	api, err := url.Parse(s.IngestURL)
	if err != nil || api.Host == "" || (api.Scheme != "http" && api.Scheme != "https") {
		return nil,
			errors.New("WAYPOST_INGEST_URL must be the API's http or https address, such as https://api.example.com")
	}
	return api, nil
}
