package mcp

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/api/compat"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/paging"
	"waypost/internal/links"
)

type link struct {
	ShortURL   string         `json:"shortUrl"`
	URL        string         `json:"url" jsonschema:"The destination."`
	State      string         `json:"state"`
	Title      *string        `json:"title"`
	Notes      *string        `json:"notes"`
	Tags       []string       `json:"tags"`
	ExternalID *string        `json:"externalId"`
	Metadata   map[string]any `json:"metadata"`
	CreatedAt  time.Time      `json:"createdAt"`
	ExpiresAt  *time.Time     `json:"expiresAt"`
	Clicks     *int64         `json:"clicks,omitempty" jsonschema:"By people, of all time."`
	// SeenWithin is set after a change.
	SeenWithin int `json:"resolvableWithinSeconds,omitempty" jsonschema:"How soon visitors see the change. From 60 up, it is only queued."`
}

func present(l links.Link) link {
	return link{
		ShortURL: l.ShortURL, URL: l.URL, State: string(l.State), Title: l.Title, Notes: l.Notes,
		Tags: append([]string{}, l.Tags...), ExternalID: l.ExternalID, Metadata: l.Metadata.OrEmpty(),
		CreatedAt: l.CreatedAt.UTC(), ExpiresAt: l.ExpiresAt,
	}
}

func presentChange(result links.Result, err error) (shown link, _ error) {
	if err == nil {
		shown = present(result.Link)
		shown.SeenWithin = int(result.ResolvableWithin.Seconds())
	}
	return shown, err
}

type newLink struct {
	URL        string     `json:"url" jsonschema:"The destination."`
	Alias      string     `json:"alias,omitempty" jsonschema:"A code in place of a random one. It can never be changed or used again."`
	Domain     string     `json:"domain,omitempty" jsonschema:"One of the workspace's hostnames, in place of its default."`
	Title      *string    `json:"title,omitempty"`
	Tags       []string   `json:"tags,omitempty"`
	ExpiresAt  *time.Time `json:"expiresAt,omitempty"`
	ExternalID *string    `json:"externalId,omitempty" jsonschema:"The owner's own name for the link."`
}

type named struct {
	Link string `json:"link" jsonschema:"A short URL, or its code."`
}

type linkEdit struct {
	Link      string   `json:"link" jsonschema:"A short URL, or its code."`
	URL       string   `json:"url,omitempty" jsonschema:"A new destination."`
	Title     *string  `json:"title,omitempty" jsonschema:"Empty clears it."`
	Notes     *string  `json:"notes,omitempty" jsonschema:"Empty clears them."`
	Tags      []string `json:"tags,omitempty" jsonschema:"In place of the present ones."`
	ExpiresAt *string  `json:"expiresAt,omitempty" jsonschema:"An RFC 3339 time. Empty means never."`
}

type search struct {
	Search      string `json:"search,omitempty" jsonschema:"Text in the code, destination, title, notes or tags; a short URL; or an external ID."`
	Tag         string `json:"tag,omitempty"`
	MostClicked bool   `json:"mostClicked,omitempty" jsonschema:"In place of newest first."`
	Cursor      string `json:"cursor,omitempty" jsonschema:"The nextCursor of the page before."`
}

type linkPage struct {
	Links      []link `json:"links"`
	NextCursor string `json:"nextCursor,omitempty" jsonschema:"Set if there are more."`
}

const pageSize = 25

func (t tools) linkTools() {
	offer(t, "find_links", access.LinksRead, reads, "Find short links, with their clicks of all time.", t.findLinks)
	offer(t, "create_link", access.LinksWrite, spends,
		"Make a short link. This costs money: each one is charged to the workspace's wallet.",
		func(ctx context.Context, in newLink) (link, error) {
			return presentChange(t.Links.Create(ctx, links.CreateInput{Alias: in.Alias, Domain: in.Domain,
				Settings: links.Settings{
					URL: in.URL, Title: in.Title, Tags: in.Tags, ExpiresAt: in.ExpiresAt, ExternalID: in.ExternalID,
				}}))
		})
	offer(t, "edit_link", access.LinksWrite, destroys,
		"Change a link. Everyone who has it goes to a new destination at once. What is absent stays as it is.",
		t.editLink)
	offer(t, "deactivate_link", access.LinksWrite, destroys, "Stop a link for all visitors, until it is activated.",
		t.changing(t.Links.Deactivate))
	offer(t, "activate_link", access.LinksWrite, restores, "Undo a deactivation.", t.changing(t.Links.Activate))
	offer(t, "delete_link", access.LinksWrite, destroys, "Delete a link. Its code can never be used again.",
		t.changing(t.Links.Delete))
}

func (t tools) find(ctx context.Context, scope access.Scope, text string) (links.Link, error) {
	domain, code := compat.Address(text)
	return t.Links.Find(ctx, scope, domain, code)
}

func (t tools) changing(
	change func(context.Context, uuid.UUID) (links.Result, error),
) func(context.Context, named) (link, error) {
	return func(ctx context.Context, in named) (link, error) {
		found, err := t.find(ctx, access.LinksWrite, in.Link)
		if err != nil {
			return link{}, err
		}
		result, err := change(ctx, found.ID)
		shown, err := presentChange(result, err)
		if err == nil && result.DeletedAt != nil {
			shown.State = "DELETED"
		}
		return shown, err
	}
}

func (t tools) editLink(ctx context.Context, in linkEdit) (link, error) {
	edit := links.UpdateInput{Settings: links.Settings{URL: in.URL, Title: in.Title, Notes: in.Notes, Tags: in.Tags}}
	if in.Tags != nil {
		edit.Sent = append(edit.Sent, "tags")
	}
	if in.ExpiresAt != nil && *in.ExpiresAt == "" {
		edit.Sent = append(edit.Sent, "expiresAt")
	} else if in.ExpiresAt != nil {
		at, err := time.Parse(time.RFC3339, *in.ExpiresAt)
		if edit.ExpiresAt = &at; err != nil {
			return link{}, fault.New(fault.InvalidInput, "Write expiresAt as a time such as 2030-01-31T09:00:00Z.")
		}
	}
	return t.changing(func(ctx context.Context, id uuid.UUID) (links.Result, error) {
		return t.Links.Update(ctx, id, edit)
	})(ctx, named{in.Link})
}

func (t tools) findLinks(ctx context.Context, in search) (linkPage, error) {
	filter, request := links.Filter{Search: in.Search}, paging.Request{First: new(pageSize)}
	if in.Tag != "" {
		filter.Tags = []string{in.Tag}
	}
	if in.Cursor != "" {
		request.After = &in.Cursor
	}
	page, err := t.Links.List(ctx, filter, map[bool]links.Sort{true: links.MostClicked}[in.MostClicked], request)
	if err != nil {
		return linkPage{}, err
	}
	listed, shown := []uuid.UUID{}, linkPage{Links: []link{}}
	for _, l := range page.Items {
		listed = append(listed, l.ID)
	}
	totals, err := t.Clicks.Totals(ctx, listed)
	for i, l := range page.Items {
		shown.Links = append(shown.Links, present(l.Link))
		if shown.Links[i].Clicks = new(totals[l.ID].Clicks); page.HasMore {
			shown.NextCursor = l.Cursor
		}
	}
	return shown, err
}
