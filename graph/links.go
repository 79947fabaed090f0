package graph

import (
	"context"
	"time"

	"waypost/graph/generated"
	"waypost/graph/relations"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/links"
)

func presentLink(l links.Link, shared *relations.OfLinks) *generated.Link {
	options := value(l.Routing)
	return &generated.Link{
		Source: l, Relations: shared, ID: ids.Link.Format(l.ID), Code: l.Code, ShortURL: l.ShortURL, URL: l.URL,
		Title: l.Title, ExternalID: l.ExternalID, Metadata: l.Metadata, Origin: toEnum[generated.LinkOrigin](l.Origin),
		State: generated.LinkState(l.State), RedirectStatus: l.RedirectStatus, CreatedAt: l.CreatedAt,
		ExpiresAt: l.ExpiresAt,
		Hostname:  l.Hostname, DomainVerified: l.DomainVerified, Private: l.Private,
		StartsAt: l.StartsAt, ClickCap: l.ClickCap, CapReached: l.CapReached, ExpiredURL: orNull(options.ExpiredURL),
		HasPassword: options.PasswordHash != "",
		Rules:       each(options.Rules, presentRule), Variants: each(options.Variants, presentVariant),
		Card: presentCard(options.Card), Utm: options.UTM,
		ForwardQuery: options.ForwardQuery, ForwardPath: options.ForwardPath,
		Language: orNull(options.Language), ConfirmVisit: options.ConfirmVisit,
		TrackConversions: options.TrackConversions, Kind: generated.LinkKind(l.Kind()), Page: presentPage(options.Page),
		BackupURL: orNull(options.BackupURL), BackupInUse: orNull(value(options.Detour).To),
		AppFallbackURL: orNull(options.AppFallbackURL),
		Tags:           l.Tags, Notes: l.Notes, Archived: l.Archived, DeletedAt: l.DeletedAt, Revision: l.Revision,
		FolderID: ids.Folder.FormatOptional(l.FolderID),
	}
}

func (r linksAPI) Link(ctx context.Context, id string) (*generated.Link, error) {
	found, err := r.links.Get(ctx, ids.Link.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return r.presentLinks(ctx, found)[0], nil
}

func linkFilter(in generated.LinkFilter) links.Filter {
	return links.Filter{
		Search: value(in.Search), State: links.State(value(in.State)), Tags: in.Tags, Archived: in.Archived,
		Deleted: value(in.Deleted), Kind: links.Kind(value(in.Kind)), Broken: value(in.Broken),
		Origin: fromEnum[links.Origin](value(in.Origin)), ExternalID: value(in.ExternalID), Metadata: in.Metadata,
		Domain: value(in.Domain),
	}.By(value(in.FolderID), value(in.CreatedBy))
}

func (r linksAPI) Links(
	ctx context.Context, first *int, after *string, in *generated.LinkFilter, sort *generated.LinkSort,
) (*generated.LinkConnection, error) {
	filter := linkFilter(value(in))
	page, err := r.links.List(ctx, filter, links.Sort(value(sort)), paging.Request{First: first, After: after})
	if err != nil {
		return nil, err
	}
	connection := &generated.LinkConnection{
		Filter: filter, PageInfo: pageInfo(page, func(l links.Listed) string { return l.Cursor }),
	}
	nodes := r.presentLinks(ctx, each(page.Items, func(l links.Listed) links.Link { return l.Link })...)
	for i, l := range page.Items {
		connection.Edges = append(connection.Edges, generated.LinkEdge{Node: nodes[i], Cursor: l.Cursor})
	}
	return connection, nil
}

func (r linksAPI) AliasProblem(ctx context.Context, alias string, domain *string) (*generated.UserError, error) {
	problems, err := userErrors(ctx, r.links.CheckAlias(ctx, alias, value(domain)))
	if len(problems) == 0 {
		return nil, err
	}
	return &problems[0], nil
}

func (r linksOfLinkConnection) TotalCount(ctx context.Context, connection *generated.LinkConnection) (int, error) {
	return r.links.Count(ctx, connection.Filter)
}

func (r linksAPI) LinkCreate(ctx context.Context, in links.CreateInput) (*generated.LinkPayload, error) {
	result, err := r.links.Create(ctx, in)
	return r.linkPayload(ctx, result, err)
}

func (r linksAPI) LinkUpdate(ctx context.Context, id string, in links.UpdateInput) (*generated.LinkPayload, error) {
	in.Sent = fieldsSent(ctx, "input")
	result, err := r.links.Update(ctx, ids.Link.Parse(id), in)
	return r.linkPayload(ctx, result, err)
}

func (r linksAPI) LinkDeactivate(ctx context.Context, id string) (*generated.LinkPayload, error) {
	result, err := r.links.Deactivate(ctx, ids.Link.Parse(id))
	return r.linkPayload(ctx, result, err)
}

func (r linksAPI) LinkActivate(ctx context.Context, id string) (*generated.LinkPayload, error) {
	result, err := r.links.Activate(ctx, ids.Link.Parse(id))
	return r.linkPayload(ctx, result, err)
}

func (r linksAPI) LinkDelete(ctx context.Context, id string) (*generated.LinkDeletePayload, error) {
	result, err := r.links.Delete(ctx, ids.Link.Parse(id))
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.LinkDeletePayload{UserErrors: problems}, err
	}
	return &generated.LinkDeletePayload{
		DeletedID: new(ids.Link.Format(result.ID)), ResolvableWithinSeconds: seconds(result.ResolvableWithin),
	}, nil
}

func (r linksAPI) linkPayload(ctx context.Context, result links.Result, err error) (*generated.LinkPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.LinkPayload{UserErrors: problems}, err
	}
	return &generated.LinkPayload{
		Link: r.presentLinks(ctx, result.Link)[0], ResolvableWithinSeconds: seconds(result.ResolvableWithin),
	}, nil
}

func seconds(d time.Duration) *int { return new(int(d / time.Second)) }
