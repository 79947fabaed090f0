package purge

import (
	"errors"
	"strings"

	"github.com/minio/minio-go/v7/pkg/credentials"

	"waypost/internal/core/settings"
)

// Settings say which caches to purge.
type Settings struct {
	CloudflareZones []string        `env:"CLOUDFLARE_ZONES"`
	CloudflareToken string          `env:"CLOUDFLARE_TOKEN"`
	CloudflareURL   settings.Origin `env:"CLOUDFLARE_URL" envDefault:"https://api.cloudflare.com"`

	CloudFrontDistributions []string        `env:"CLOUDFRONT_DISTRIBUTIONS"`
	CloudFrontRole          settings.Switch `env:"CLOUDFRONT_ROLE" envDefault:"off"`
	CloudFrontURL           settings.Origin `env:"CLOUDFRONT_URL" envDefault:"https://cloudfront.amazonaws.com"`
}

// Check refuses half of a setup.
func (s Settings) Check(mode settings.CachingMode) error {
	if (len(s.CloudflareZones) == 0) != (s.CloudflareToken == "") {
		return errors.New("purging Cloudflare needs both WAYPOST_CLOUDFLARE_ZONES and WAYPOST_CLOUDFLARE_TOKEN")
	}
	if len(s.CloudflareZones)+len(s.CloudFrontDistributions) > 0 && mode != settings.CDN {
		return errors.New("a CDN to purge is set, but none keeps redirects until WAYPOST_CACHING_MODE is cdn")
	}
	return nil
}

func (s Settings) caches() (all []cache) {
	for _, zone := range s.CloudflareZones {
		all = append(all, cloudflare{s.CloudflareURL.String(), strings.TrimSpace(zone), s.CloudflareToken})
	}
	sources := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if s.CloudFrontRole {
		sources = []credentials.Provider{&credentials.IAM{}}
	}
	keys := credentials.NewChainCredentials(sources)
	for _, distribution := range s.CloudFrontDistributions {
		all = append(all, cloudFront{s.CloudFrontURL.String(), strings.TrimSpace(distribution), keys})
	}
	return all
}
