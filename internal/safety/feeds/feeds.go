// Package feeds owns the clients of outside reputation feeds: services that are asked about one URL,
// and lists that are downloaded whole. A feed that cannot say gives an error, never a verdict.
package feeds

import (
	"context"
	"time"

	"waypost/internal/edge/destination"
)

// The feeds' names, which are stored.
const (
	WebRisk   = "webrisk"
	DNSBL     = "dnsbl"
	URLhaus   = "urlhaus"
	PhishTank = "phishtank"
	OpenPhish = "openphish"
)

// Threat is what a URL is listed for.
type Threat string

// Each is also a reason for a block.
const (
	Phishing Threat = "phishing"
	Malware  Threat = "malware"
	Spam     Threat = "spam"
)

// Listing is what a service holds against a URL.
type Listing struct {
	Threat Threat
	// Detail is the feed's own category, for an analyst.
	Detail string
	// Score is from 0 to 100. No feed gives one: it is higher for a page than for a whole domain.
	Score int
	// Until is when the feed's terms stop the listing from being used without asking again. Zero is never.
	Until time.Time
}

// Limits bound the calls to a service. The caller keeps to them; 0 is no limit.
type Limits struct{ PerMinute, PerMonth int }

// Service is a feed that is asked about one URL at a time.
type Service interface {
	Name() string
	Limits() Limits
	Ask(ctx context.Context, u destination.URL) (listing Listing, listed bool, err error)
}

// List is a feed that is downloaded whole.
type List interface {
	Name() string
	// Every is how often the list should be downloaded.
	Every() time.Duration
	// Download calls each for every entry as it arrives, spelled as the feed spells it and perhaps
	// more than once. After an error, none of those entries may be used.
	Download(ctx context.Context, each func(url string, threat Threat) error) error
}
