package bitly

import (
	"cmp"
	"context"
	"strings"
	"time"

	"waypost/internal/api/compat"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/links"
)

// ownDomain turns Bitly's domain, which clients put wherever they know no better, into no domain.
func ownDomain(named string) string {
	if strings.EqualFold(named, "bit.ly") {
		return ""
	}
	return named
}

func (a api) create(ctx context.Context, c call) (any, error) {
	in := links.CreateInput{
		Settings: links.Settings{
			URL: c.Required("long_url"), Title: c.Optional("title"), Tags: c.List("tags"),
			ExpiresAt: c.Time("expiration_at"),
		},
		Domain: ownDomain(c.Text("domain")), Alias: c.Text("keyword"),
	}
	// Bitly gives one destination one link, but a link that exists would not have what else is asked for.
	in.ReuseExisting = !c.Flag("force_new_link", false) && in.Title == nil && len(in.Tags) == 0 && in.ExpiresAt == nil
	c.Choice("group_guid", groupOf(ctx))
	if err := c.Done(); err != nil {
		return nil, err
	}
	began := a.Now().Truncate(time.Microsecond)
	result, err := a.Links.Create(ctx, in)
	switch {
	case err != nil:
		return nil, err
	case result.CreatedAt.Before(began):
		return a.present(result.Link), nil
	default:
		return created(a.present(result.Link)), nil
	}
}

// find is the last to read an option.
func (a api) find(ctx context.Context, c call, scope access.Scope) (links.Link, error) {
	domain, code := compat.SplitShortURL(c.id)
	// The npm client rewrites an ID's domain to Bitly's, and adds the one that it was set up with to every body.
	domain = cmp.Or(ownDomain(domain), ownDomain(c.Text("domain")))
	if err := c.Done(); err != nil {
		return links.Link{}, err
	}
	return a.Links.Find(ctx, scope, domain, code)
}

func (a api) expand(ctx context.Context, c call) (any, error) {
	c.id = compat.Unescaped(c.Required("bitlink_id"))
	return a.bitlink(ctx, c)
}

func (a api) read(ctx context.Context, c call) (any, error) {
	for suffix, figures := range metrics {
		if id, found := strings.CutSuffix(c.id, suffix); found && strings.Contains(id, "/") {
			c.id = id
			return a.measure(ctx, c, figures)
		}
	}
	return a.bitlink(ctx, c)
}

func (a api) bitlink(ctx context.Context, c call) (any, error) {
	found, err := a.find(ctx, c, access.LinksRead)
	if err != nil {
		return nil, err
	}
	return a.present(found), nil
}

func (a api) edit(ctx context.Context, c call) (any, error) {
	in := links.UpdateInput{Sent: c.Sent(map[string]string{
		"title": "title", "expiration_at": "expiresAt", "tags": "tags", "archived": "archived",
	})}
	in.Settings = links.Settings{
		URL: c.Text("long_url"), Title: c.Optional("title"), ExpiresAt: c.Time("expiration_at"), Tags: c.List("tags"),
		Archived: c.Flag("archived", false),
	}
	found, err := a.find(ctx, c, access.LinksWrite)
	if err != nil {
		return nil, err
	}
	edited, err := a.Links.Update(ctx, found.ID, in)
	if err != nil {
		return nil, err
	}
	return a.present(edited.Link), nil
}

func (a api) remove(ctx context.Context, c call) (any, error) {
	found, err := a.find(ctx, c, access.LinksWrite)
	if err != nil {
		return nil, err
	}
	_, err = a.Links.Delete(ctx, found.ID)
	return object{"links_deleted": []object{{"id": idOf(found)}}}, err
}

func idOf(l links.Link) string {
	_, id, _ := strings.Cut(l.ShortURL, "://")
	return id
}

func (a api) present(l links.Link) object {
	shown := object{
		"id": idOf(l), "link": l.ShortURL, "long_url": l.URL, "created_at": l.CreatedAt.UTC().Format(timeLayout),
		"archived": l.Archived,
		"tags":     append([]string{}, l.Tags...), "custom_bitlinks": []string{}, "deeplinks": []string{},
		"references": object{"group": a.groupURL(ids.Tenant.Format(l.TenantID))},
	}
	if l.Title != nil {
		shown["title"] = *l.Title
	}
	if l.ExpiresAt != nil {
		shown["expiration_at"] = l.ExpiresAt.UTC().Format(timeLayout)
	}
	return shown
}
