package rest

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/ids"
	"waypost/internal/core/metadata"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
)

// Link is a short link.
type Link struct {
	ID               string             `json:"id" doc:"Its ID in GraphQL."`
	FolderID         *string            `json:"folderId" doc:"The folder that it is in, if any."`
	ShortKey         string             `json:"shortKey" doc:"Its code: the path of the short URL, without its slash."`
	ShortURL         string             `json:"shortUrl" doc:"The address to share."`
	LongURL          string             `json:"longUrl" doc:"The destination, exactly as the redirect sends it but for any utm."`
	Domain           string             `json:"domain" doc:"The hostname of the short URL."`
	DomainVerified   bool               `json:"domainVerified" doc:"False while its domain is removed or someone else's. Visitors then get 404."`
	State            string             `json:"state" enum:"ACTIVE,SCHEDULED,EXPIRED,DEACTIVATED,BLOCKED" doc:"What a visitor gets now."`
	Clicks           int64              `json:"clicks" doc:"Clicks by people, of all time, with any that were imported."`
	ImportedClicks   int64              `json:"importedClicks" doc:"Those of the clicks that were counted elsewhere, before an import. Its stats leave them out."`
	Title            *string            `json:"title" doc:"A name for your own use."`
	Notes            *string            `json:"notes" doc:"For your workspace alone."`
	Tags             []string           `json:"tags" doc:"In lower case, in alphabetical order."`
	ExternalID       *string            `json:"externalId" doc:"Your own name for it."`
	Metadata         metadata.Object    `json:"metadata" doc:"Yours. Empty if it has none."`
	Origin           string             `json:"origin" enum:"APP,KEY,IMPORT" doc:"Whether a person, a program or an import made it."`
	CreatedAt        time.Time          `json:"createdAt" doc:"When it was made."`
	StartsAt         *time.Time         `json:"startsAt" doc:"Null if it works from its creation."`
	ExpiresAt        *time.Time         `json:"expiresAt" doc:"From this instant visitors get 410."`
	DeletedAt        *time.Time         `json:"deletedAt" doc:"Null unless it is deleted."`
	ExpiredURL       *string            `json:"expiredUrl" doc:"Where visitors go once it has expired."`
	ClickCap         *int64             `json:"clickCap" doc:"Null if there is no cap."`
	CapReached       bool               `json:"capReached" doc:"Whether it has expired by reaching its cap."`
	RedirectStatus   int                `json:"redirectStatus" doc:"301, 302, 307 or 308."`
	HasPassword      bool               `json:"hasPassword" doc:"Whether visitors must give a password."`
	Private          bool               `json:"private" doc:"Whether its destination is never fetched."`
	Archived         bool               `json:"archived" doc:"An archived link still redirects."`
	ForwardQuery     bool               `json:"forwardQuery" doc:"Whether the visitor's query is added to the destination's."`
	ForwardPath      bool               `json:"forwardPath" doc:"Whether the rest of the visitor's path is added to the destination's."`
	Rules            []RoutingRule      `json:"rules" doc:"Tried in order."`
	Variants         []SplitVariant     `json:"variants" doc:"Empty unless it is split."`
	Card             *SocialCard        `json:"card" doc:"Null if apps show the destination's own card."`
	UTM              *UTM               `json:"utm" doc:"The campaign parameters that every destination gets. Null if there are none."`
	Language         *string            `json:"language" doc:"The language of its destination, if it names one."`
	ConfirmVisit     bool               `json:"confirmVisit" doc:"Whether visitors must press a button first."`
	TrackConversions bool               `json:"trackConversions" doc:"Whether the destination gets wp_click."`
	Kind             string             `json:"kind" enum:"REDIRECT,PAGE,UNASSIGNED" doc:"The longUrl of the last two is about:page and about:blank."`
	Page             *Page              `json:"page" doc:"Null unless it is a page."`
	BackupURL        *string            `json:"backupUrl" doc:"Where visitors go while a destination is gone, if it names its own."`
	BackupInUse      *string            `json:"backupInUse" doc:"The backup that visitors are being sent to now."`
	AppFallbackURL   *string            `json:"appFallbackUrl" doc:"Where visitors go who lack the app that it opens."`
	Block            *LinkBlock         `json:"block" doc:"Null unless it is blocked."`
	Broken           *BrokenDestination `json:"broken" doc:"Null while its destinations work."`
	Revision         int                `json:"revision" doc:"Rises with each edit."`
}

// ChangedLink is a link after a change.
type ChangedLink struct {
	Link
	ResolvableWithinSeconds int `json:"resolvableWithinSeconds" doc:"How soon every visitor sees the change: 1, plus 30 behind a CDN. From 60 up, it is queued."`
}

// LinkBlock is why a link is blocked.
type LinkBlock struct {
	_        struct{} `nullable:"true"`
	Reason   string   `json:"reason" enum:"PHISHING,MALWARE,SPAM,LEGAL,OTHER" doc:"What visitors are told."`
	Appealed bool     `json:"appealed" doc:"Whether an appeal is waiting for an analyst."`
}

// BrokenDestination has been missing for two hours, or has failed in some other way for two days.
type BrokenDestination struct {
	_       struct{}  `nullable:"true"`
	URL     string    `json:"url" doc:"Which one."`
	Since   time.Time `json:"since" doc:"When it first failed."`
	Problem string    `json:"problem" doc:"What went wrong, as a sentence."`
}

// presentLinks reads each relation once for the whole page.
func (a api) presentLinks(ctx context.Context, page ...links.Link) ([]Link, error) {
	linkIDs := each(page, func(l links.Link) uuid.UUID { return l.ID })
	totals, err := a.Clicks.Totals(ctx, linkIDs)
	if err != nil {
		return nil, err
	}
	appealed, err := a.Abuse.Appealed(ctx, linkIDs)
	if err != nil {
		return nil, err
	}
	broken, err := a.Rescreening.BrokenOf(ctx, linkIDs)
	if err != nil {
		return nil, err
	}
	return each(page, func(l links.Link) Link {
		shown := presentLink(l)
		shown.Clicks, shown.ImportedClicks = totals[l.ID].Clicks, totals[l.ID].Imported
		if shown.Block != nil {
			shown.Block.Appealed = appealed[l.ID]
		}
		if b := broken[l.ID]; b != nil {
			shown.Broken = &BrokenDestination{URL: b.URL, Since: b.Since.UTC(), Problem: b.Problem}
		}
		return shown
	}), nil
}

func presentLink(l links.Link) Link {
	options := cmp.Or(l.Routing, &routing.Options{})
	shown := Link{
		ID: ids.Link.Format(l.ID), FolderID: ids.Folder.FormatOptional(l.FolderID), ShortKey: l.Code,
		ShortURL: l.ShortURL, LongURL: l.URL, Domain: l.Hostname,
		DomainVerified: l.DomainVerified, ExternalID: l.ExternalID, Metadata: l.Metadata.OrEmpty(),
		Origin: strings.ToUpper(l.Origin),
		State:  string(l.State), Title: l.Title, Notes: l.Notes, Tags: append([]string{}, l.Tags...),
		CreatedAt: l.CreatedAt.UTC(), StartsAt: inUTC(l.StartsAt), ExpiresAt: inUTC(l.ExpiresAt),
		DeletedAt:  inUTC(l.DeletedAt),
		ExpiredURL: orNull(options.ExpiredURL), ClickCap: l.ClickCap, CapReached: l.CapReached,
		RedirectStatus: l.RedirectStatus,
		HasPassword:    options.PasswordHash != "", Private: l.Private, Archived: l.Archived,
		ForwardQuery: options.ForwardQuery,
		ForwardPath:  options.ForwardPath,
		Rules:        each(options.Rules, presentRule), Variants: each(options.Variants, presentVariant),
		Language: orNull(options.Language), ConfirmVisit: options.ConfirmVisit, Revision: l.Revision,
		TrackConversions: options.TrackConversions, Kind: string(l.Kind()), Page: presentPage(options.Page),
		BackupURL: orNull(options.BackupURL), BackupInUse: orNull(cmp.Or(options.Detour, &routing.Detour{}).To),
		AppFallbackURL: orNull(options.AppFallbackURL),
	}
	if card := options.Card; card != nil {
		shown.Card = &SocialCard{Title: card.Title, Description: card.Description, ImageURL: card.ImageURL}
	}
	if u := options.UTM; u != nil {
		shown.UTM = &UTM{Source: u.Source, Medium: u.Medium, Campaign: u.Campaign, Term: u.Term, Content: u.Content}
	}
	if l.BlockReason != nil {
		shown.Block = &LinkBlock{Reason: strings.ToUpper(*l.BlockReason)}
	}
	return shown
}

func presentRule(r routing.Rule) RoutingRule {
	return RoutingRule{
		Number: int(r.Number), Countries: r.Countries, Platforms: each(r.Platforms, func(p routing.Platform) string {
			return strings.ToUpper(string(p))
		}),
		Languages: r.Languages, From: r.From, Until: r.Until, QueryName: r.QueryName, QueryValue: r.QueryValue,
		URL: r.URL,
	}
}

func presentVariant(v routing.Variant) SplitVariant {
	return SplitVariant{Number: int(v.Number), URL: v.URL, Weight: v.Weight}
}

func inUTC(at *time.Time) *time.Time {
	if at == nil {
		return nil
	}
	return new(at.UTC())
}
