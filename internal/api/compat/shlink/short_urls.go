package shlink

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"waypost/internal/api/compat"
	"waypost/internal/core/access"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
)

const timeLayout = "2006-01-02T15:04:05-07:00"

type object = map[string]any

func (c call) maxVisits(name string) *int64 {
	if most := c.Number(name, 0, 1, math.MaxInt); most > 0 {
		return new(int64(most))
	}
	return nil
}

func (c call) settings(longURL string, forwardQuery bool) links.Settings {
	return links.Settings{
		URL: longURL, Title: c.Optional("title"), Tags: c.List("tags"), StartsAt: c.Time("validSince"),
		ExpiresAt: c.Time("validUntil"), ClickCap: c.maxVisits("maxVisits"),
		ForwardQuery: c.Flag("forwardQuery", forwardQuery),
	}
}

func (a api) insert(ctx context.Context, c call) (links.Link, error) {
	in := links.CreateInput{
		Settings: c.settings(c.Required("longUrl"), true), Alias: c.Text("customSlug"), Domain: c.domain(),
		ReuseExisting: c.Flag("findIfExists", false),
	}
	if err := c.Done(); err != nil {
		return links.Link{}, err
	}
	created, err := a.Links.Create(ctx, in)
	return created.Link, err
}

func (a api) create(ctx context.Context, c call) (any, error) {
	created, err := a.insert(ctx, c)
	return a.presentOne(ctx, created, err)
}

// shorten is creation for the tools that can only fetch an address.
func (a api) shorten(ctx context.Context, c call) (any, error) {
	c.Text("apiKey")
	if c.Choice("format", "json", "txt") == "json" {
		return a.create(ctx, c)
	}
	created, err := a.insert(ctx, c)
	return created.ShortURL, err
}

func (a api) read(ctx context.Context, c call) (any, error) {
	if code, found := strings.CutSuffix(c.code, "/visits"); found {
		return a.visits(ctx, call{Options: c.Options, code: code})
	}
	found, err := a.find(ctx, c, access.LinksRead)
	return a.presentOne(ctx, found, err)
}

func (a api) edit(ctx context.Context, c call) (any, error) {
	in := links.UpdateInput{Sent: c.Sent(map[string]string{
		"title": "title", "maxVisits": "clickCap", "validSince": "startsAt", "validUntil": "expiresAt", "tags": "tags",
		"forwardQuery": "forwardQuery",
	})}
	in.Settings = c.settings(c.Text("longUrl"), c.Has("forwardQuery"))
	found, err := a.find(ctx, c, access.LinksWrite)
	if err != nil {
		return nil, err
	}
	edited, err := a.Links.Update(ctx, found.ID, in)
	return a.presentOne(ctx, edited.Link, err)
}

func (a api) remove(ctx context.Context, c call) (any, error) {
	found, err := a.find(ctx, c, access.LinksWrite)
	if err == nil {
		_, err = a.Links.Delete(ctx, found.ID)
	}
	return nil, err
}

func (a api) presentOne(ctx context.Context, l links.Link, failure error) (any, error) {
	if failure != nil {
		return nil, failure
	}
	shown, err := a.present(ctx, l)
	return shown[0], err
}

func (a api) present(ctx context.Context, page ...links.Link) ([]object, error) {
	totals, err := compat.Totals(ctx, a.App, page...)
	if err != nil {
		return nil, err
	}
	defaultDomain, err := a.Domains.Named(ctx, "")
	if err != nil {
		return nil, err
	}
	needingDomain, err := a.Links.NeedingDomain(ctx, page)
	if err != nil {
		return nil, err
	}
	shown := make([]object, len(page))
	for i, l := range page {
		options, counts := cmp.Or(l.Routing, &routing.Options{}), totals[l.ID]
		shown[i] = object{
			"shortCode": l.Code, "shortUrl": l.ShortURL, "longUrl": l.URL, "domain": l.Hostname,
			"dateCreated": inWords(&l.CreatedAt),
			"title":       l.Title, "tags": append([]string{}, l.Tags...), "crawlable": false,
			"forwardQuery": options.ForwardQuery, "hasRedirectRules": len(options.Rules) > 0,
			"meta": object{
				"validSince": inWords(l.StartsAt), "validUntil": inWords(l.ExpiresAt), "maxVisits": l.ClickCap,
			},
			"visitsSummary": object{
				"total": counts.Clicks + counts.BotClicks, "nonBots": counts.Clicks, "bots": counts.BotClicks,
			},
		}
		// A client sends back what it is given, and a code alone must find one link.
		if l.Hostname == defaultDomain && !slices.Contains(needingDomain, l.ID) {
			shown[i]["domain"] = nil
		}
	}
	return shown, nil
}

func inWords(at *time.Time) *string {
	if at == nil {
		return nil
	}
	return new(at.UTC().Format(timeLayout))
}
