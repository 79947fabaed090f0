package rest

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
)

// LinkOptions can be set at creation and by an edit.
type LinkOptions struct {
	Title            *string         `json:"title,omitempty" doc:"A name for your own use, of at most 500 characters."`
	Notes            *string         `json:"notes,omitempty" doc:"For your workspace alone. At most 5,000 characters."`
	Tags             []string        `json:"tags,omitempty" doc:"At most 20, of at most 50 characters each. They are stored in lower case."`
	ExternalID       *string         `json:"externalId,omitempty" doc:"Your own name for it, of at most 255 characters. It is unique in the workspace for good, and never changes."`
	Metadata         metadata.Object `json:"metadata,omitempty" doc:"Any JSON object of at most 2,048 bytes. An edit replaces all of it."`
	FolderID         string          `json:"folderId,omitempty" doc:"The folder that it is in. A test key's is ignored."`
	StartsAt         *time.Time      `json:"startsAt,omitempty" doc:"Until then the link is answered as an unknown one."`
	ExpiresAt        *time.Time      `json:"expiresAt,omitempty" doc:"From then visitors get 410. A new link's must be in the future."`
	ExpiredURL       string          `json:"expiredUrl,omitempty" doc:"Where visitors go once it has expired."`
	ClickCap         *int64          `json:"clickCap,omitempty" doc:"The link expires after this many clicks by people."`
	RedirectStatus   *int            `json:"redirectStatus,omitempty" doc:"301, 302 (the default), 307 or 308."`
	Password         string          `json:"password,omitempty" doc:"Visitors must give it first. At most 256 characters."`
	Private          bool            `json:"private,omitempty" doc:"Never fetch or preview the destination. Only for a trusted workspace."`
	ForwardQuery     bool            `json:"forwardQuery,omitempty" doc:"Add the visitor's query to the destination's."`
	ForwardPath      bool            `json:"forwardPath,omitempty" doc:"Add what follows the code in the visitor's path to the destination's."`
	Rules            []RoutingRule   `json:"rules,omitempty" doc:"The first whose conditions all hold wins. At most 20."`
	Variants         []SplitVariant  `json:"variants,omitempty" doc:"Between 2 and 10 destinations that share the visitors whom no rule takes."`
	Card             *SocialCard     `json:"card,omitempty" doc:"What chat and social apps show for the link."`
	UTM              *UTM            `json:"utm,omitempty" doc:"Campaign parameters for every destination. Each replaces a destination's own of the same name."`
	Language         string          `json:"language,omitempty" doc:"The language of url, such as it. A rule then also takes visitors who put its language anywhere ahead of this one."`
	ConfirmVisit     *bool           `json:"confirmVisit,omitempty" doc:"Visitors must press a button first, so that a mail scanner uses no click. On by default for a new link whose clickCap is 1."`
	TrackConversions *bool           `json:"trackConversions,omitempty" doc:"Add wp_click to the destination, so that leads and sales can be credited. A new link follows your workspace's default."`
	Page             *Page           `json:"page,omitempty" doc:"A page to show in place of a redirect."`
	BackupURL        string          `json:"backupUrl,omitempty" doc:"Where visitors go while a destination is gone. By default, the domain's backup."`
	AppFallbackURL   string          `json:"appFallbackUrl,omitempty" doc:"Where visitors go who lack the app that the link opens."`
}

func (in LinkOptions) settings(url string) links.Settings {
	return links.Settings{
		URL: url, Title: in.Title, Notes: in.Notes, Tags: in.Tags, StartsAt: in.StartsAt, ExpiresAt: in.ExpiresAt,
		ExpiredURL: in.ExpiredURL, ClickCap: in.ClickCap, RedirectStatus: in.RedirectStatus, Password: in.Password,
		Private: in.Private, ForwardQuery: in.ForwardQuery, ForwardPath: in.ForwardPath, Card: in.Card.input(),
		Rules: each(in.Rules, RoutingRule.input), Variants: each(in.Variants, SplitVariant.input),
		Language: in.Language, ConfirmVisit: in.ConfirmVisit, UTM: in.UTM.input(),
		TrackConversions: in.TrackConversions, Page: in.Page.input(), BackupURL: in.BackupURL,
		AppFallbackURL: in.AppFallbackURL, ExternalID: in.ExternalID, Metadata: in.Metadata,
	}
}

// NewLink is a link to make.
type NewLink struct {
	URL            *string `json:"url,omitempty" doc:"An http or https URL of at most 8,192 bytes, or an app link where the domain takes it. Only a page has none."`
	Alias          string  `json:"alias,omitempty" doc:"The code to use in place of a random one. It matches in any letter case."`
	Domain         string  `json:"domain,omitempty" doc:"A shared or verified hostname; your default when absent."`
	IdempotencyKey string  `json:"idempotencyKey,omitempty" doc:"For seven days, a repeat with the same key and input returns the first link, free."`
	ReuseExisting  bool    `json:"reuseExisting,omitempty" doc:"Return your live link that has all that is asked for, free, where there is one."`
	LinkOptions
}

func (in NewLink) input() links.CreateInput {
	return links.CreateInput{
		Settings: in.settings(*cmp.Or(in.URL, new(""))), Alias: in.Alias, Domain: in.Domain,
		IdempotencyKey: in.IdempotencyKey, FolderID: in.FolderID,
		ReuseExisting: in.ReuseExisting,
	}
}

type linkEdit struct {
	URL              string `json:"url,omitempty" doc:"A new destination. It cannot be cleared."`
	Archived         bool   `json:"archived,omitempty" doc:"An archived link still redirects."`
	ExpectedRevision *int   `json:"expectedRevision,omitempty" doc:"The revision that the edit began from. If it would overwrite a later change, it fails with EDIT_CONFLICT."`
	LinkOptions
	// sent tells a field that is null from one that is absent.
	sent map[string]json.RawMessage
}

func (in *linkEdit) UnmarshalJSON(body []byte) error {
	type fields linkEdit
	return errors.Join(json.Unmarshal(body, (*fields)(in)), json.Unmarshal(body, &in.sent))
}

// TransformSchema says that null clears a field.
func (*linkEdit) TransformSchema(_ huma.Registry, schema *huma.Schema) *huma.Schema {
	return clearable(schema)
}

func clearable(schema *huma.Schema) *huma.Schema {
	for name, property := range schema.Properties {
		property.Nullable = !slices.Contains([]string{"url", "alias", "domain"}, name) && property.Ref == ""
	}
	return schema
}

func (in *linkEdit) input() links.UpdateInput {
	settings := in.settings(in.URL)
	settings.Archived = in.Archived
	return links.UpdateInput{
		Settings: settings, Sent: slices.Collect(maps.Keys(in.sent)), ExpectedRevision: in.ExpectedRevision,
		FolderID: in.FolderID,
	}
}

// RoutingRule is a destination for some visitors.
type RoutingRule struct {
	Number     int        `json:"number,omitempty" readOnly:"true" doc:"Names it in the variant breakdown. It is given for you."`
	Countries  []string   `json:"countries,omitempty" doc:"ISO 3166 codes, such as GH."`
	Platforms  []string   `json:"platforms,omitempty" enum:"ANDROID,IOS,DESKTOP,WINDOWS,MACOS,LINUX" doc:"Kinds of device. DESKTOP covers the three after it."`
	Languages  []string   `json:"languages,omitempty" doc:"Tags such as fr, which covers fr-CA."`
	From       *time.Time `json:"from,omitempty" doc:"The rule holds from this time."`
	Until      *time.Time `json:"until,omitempty" doc:"The rule holds until just before this time."`
	QueryName  string     `json:"queryName,omitempty" doc:"A parameter that the visitor's query must have."`
	QueryValue *string    `json:"queryValue,omitempty" doc:"The value that it must have; any, by default."`
	URL        string     `json:"url" doc:"Where those visitors go."`
}

func (r RoutingRule) input() routing.Rule {
	return routing.Rule{
		Countries: r.Countries, Platforms: each(r.Platforms, func(name string) routing.Platform {
			return routing.Platform(strings.ToLower(name))
		}),
		Languages: r.Languages, From: r.From, Until: r.Until, QueryName: r.QueryName, QueryValue: r.QueryValue,
		URL: r.URL,
	}
}

// SplitVariant is one side of a split.
type SplitVariant struct {
	Number int    `json:"number,omitempty" readOnly:"true" doc:"Names it in the variant breakdown. It is given for you."`
	URL    string `json:"url" doc:"Where its visitors go."`
	Weight int    `json:"weight" doc:"Its share, against the sum of all. From 1 to 1,000."`
}

func (v SplitVariant) input() routing.Variant { return routing.Variant{URL: v.URL, Weight: v.Weight} }

// SocialCard is what chat and social apps show for a link.
type SocialCard struct {
	_           struct{} `nullable:"true"`
	Title       string   `json:"title" doc:"At most 200 characters."`
	Description string   `json:"description,omitempty" doc:"At most 500 characters."`
	ImageURL    string   `json:"imageUrl,omitempty" doc:"The address of a picture, which those apps fetch."`
}

func (c *SocialCard) input() *routing.Card {
	if c == nil {
		return nil
	}
	return &routing.Card{Title: c.Title, Description: c.Description, ImageURL: c.ImageURL}
}

// UTM are campaign parameters.
type UTM struct {
	_        struct{} `nullable:"true"`
	Source   string   `json:"source,omitempty" doc:"utm_source. Each is at most 200 characters."`
	Medium   string   `json:"medium,omitempty" doc:"utm_medium."`
	Campaign string   `json:"campaign,omitempty" doc:"utm_campaign."`
	Term     string   `json:"term,omitempty" doc:"utm_term."`
	Content  string   `json:"content,omitempty" doc:"utm_content."`
}

func (u *UTM) input() *routing.UTM {
	if u == nil {
		return nil
	}
	return &routing.UTM{Source: u.Source, Medium: u.Medium, Campaign: u.Campaign, Term: u.Term, Content: u.Content}
}
