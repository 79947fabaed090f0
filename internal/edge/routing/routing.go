// Package routing owns what a link does beyond sending everyone to one place. Both planes use it.
package routing

import (
	"slices"
	"time"
)

// Options say how a link routes its visitors. Their JSON form is stored in Postgres. The zero value is a plain link.
type Options struct {
	Rules    []Rule    `json:"rules,omitempty"`
	Variants []Variant `json:"variants,omitempty"`
	// Numbered is the last number that was given to a rule or a variant.
	Numbered   uint8  `json:"numbered,omitempty"`
	ExpiredURL string `json:"expiredUrl,omitempty"`
	// PasswordHash comes from HashPassword.
	PasswordHash string `json:"passwordHash,omitempty"`
	ForwardQuery bool   `json:"forwardQuery,omitempty"`
	ForwardPath  bool   `json:"forwardPath,omitempty"`
	Card         *Card  `json:"card,omitempty"`
	// Language is that of the link's own destination, as a tag in lower case.
	Language string `json:"language,omitempty"`
	// ConfirmVisit makes a visitor press a button first.
	ConfirmVisit bool `json:"confirmVisit,omitempty"`
	// TrackConversions is in Redis as the record's ClickKey.
	TrackConversions bool `json:"trackConversions,omitempty"`
	// UTM is not in Redis: the destinations there have it already.
	UTM *UTM `json:"utm,omitempty"`
}

// HasForm reports whether only a posted form reveals the destination.
func (p *Options) HasForm() bool { return p.PasswordHash != "" || p.ConfirmVisit }

// Platform is a kind of device.
type Platform string

// The values are stored.
const (
	Android Platform = "android"
	IOS     Platform = "ios"
	Desktop Platform = "desktop"
	Windows Platform = "windows"
	MacOS   Platform = "macos"
	Linux   Platform = "linux"
)

// IsAmong reports whether a list has the platform, or has Desktop for one of its systems.
func (p Platform) IsAmong(list []Platform) bool {
	return slices.Contains(list, p) || (p == Windows || p == MacOS || p == Linux) && slices.Contains(list, Desktop)
}

// Rule takes the visitors who meet all of its conditions. An empty one always holds.
type Rule struct {
	// Number is logged with each click that it takes.
	Number uint8 `json:"number"`
	// Countries are in upper case, and Languages in lower.
	Countries []string   `json:"countries,omitempty"`
	Platforms []Platform `json:"platforms,omitempty"`
	Languages []string   `json:"languages,omitempty"`
	From      *time.Time `json:"from,omitempty"`
	Until     *time.Time `json:"until,omitempty"`
	// QueryName and QueryValue are decoded. A nil value matches any.
	QueryName  string  `json:"queryName,omitempty"`
	QueryValue *string `json:"queryValue,omitempty"`
	URL        string  `json:"url"`
}

// Variant is one side of a split.
type Variant struct {
	Number uint8  `json:"number"`
	URL    string `json:"url"`
	Weight int    `json:"weight"`
}

// Card is what an unfurler gets in place of the redirect.
type Card struct {
	Title       string `json:"title"`
	Description string `json:"description,omitempty"`
	ImageURL    string `json:"imageUrl,omitempty"`
}

// ScanMarker is the bare query parameter that a link's QR code adds.
const ScanMarker = "qr"

// Destinations lists everywhere that the routing can send a visitor.
func (p *Options) Destinations() (locations []string) {
	for _, rule := range p.Rules {
		locations = append(locations, rule.URL)
	}
	for _, variant := range p.Variants {
		locations = append(locations, variant.URL)
	}
	if p.ExpiredURL != "" {
		locations = append(locations, p.ExpiredURL)
	}
	return locations
}
