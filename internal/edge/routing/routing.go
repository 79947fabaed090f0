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
	// Page is shown in place of a redirect.
	Page *Page `json:"page,omitempty"`
	// AppFallbackURL is for a visitor who lacks the app that the link opens.
	AppFallbackURL string `json:"appFallbackUrl,omitempty"`
	// BackupURL and Detour are not in Redis either: a destination there is the one to go to now.
	BackupURL string  `json:"backupUrl,omitempty"`
	Detour    *Detour `json:"detour,omitempty"`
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

// Detour sends visitors to a backup while some of a link's destinations are gone. Only the platform sets it.
type Detour struct {
	From []string `json:"from"`
	To   string   `json:"to"`
}

// Around returns where a visitor goes in a destination's place. A nil Detour changes nothing.
func (d *Detour) Around(location string) string {
	if d != nil && slices.Contains(d.From, location) {
		return d.To
	}
	return location
}

// Served points to each of the routing's destinations that a visitor is sent to in the ordinary way.
func (p *Options) Served() (locations []*string) {
	for i := range p.Rules {
		locations = append(locations, &p.Rules[i].URL)
	}
	for i := range p.Variants {
		locations = append(locations, &p.Variants[i].URL)
	}
	if p.Page != nil {
		for i := range p.Page.Buttons {
			locations = append(locations, &p.Page.Buttons[i].URL)
		}
	}
	for _, optional := range []*string{&p.ExpiredURL, &p.AppFallbackURL} {
		if *optional != "" {
			locations = append(locations, optional)
		}
	}
	return locations
}

// Destinations lists everywhere that the routing can send a visitor.
func (p *Options) Destinations() (locations []string) {
	for _, location := range p.Served() {
		locations = append(locations, *location)
	}
	if p.BackupURL != "" {
		locations = append(locations, p.BackupURL)
	}
	if p.Detour != nil {
		locations = append(locations, p.Detour.To)
	}
	return locations
}
