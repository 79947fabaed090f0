package shipper

import (
	"errors"
	"net/url"

	"waypost/internal/settings"
)

// Settings are the variables that `waypost ship` reads.
type Settings struct {
	settings.Logging
	ClickDir string `env:"CLICK_DIR,notEmpty"`
	// IngestURL is the API's address, without the path of its ingestion endpoint.
	IngestURL   string `env:"INGEST_URL,notEmpty"`
	IngestToken string `env:"INGEST_TOKEN,notEmpty"`
	AdminAddr   string `env:"ADMIN_ADDR" envDefault:"127.0.0.1:9092"`
}

// Check refuses settings that cannot work.
func (s *Settings) Check() error {
	_, err := s.api()
	return err
}

func (s *Settings) api() (*url.URL, error) {
	api, err := url.Parse(s.IngestURL)
	if err != nil || api.Host == "" || (api.Scheme != "http" && api.Scheme != "https") {
		return nil, errors.New("WAYPOST_INGEST_URL must be the API's http or https address, such as https://api.example.com")
	}
	return api, nil
}
