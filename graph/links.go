package graph

import (
	"context"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"waypost/graph/generated"
	"waypost/graph/relations"
	"waypost/internal/core/ids"
	"waypost/internal/core/paging"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
)

func presentLink(l links.Link, shared *relations.OfLinks) *generated.Link {
	options := value(l.Routing)
	return &generated.Link{
		Source: l, Relations: shared, ID: ids.Link.Format(l.ID), Code: l.Code, ShortURL: l.ShortURL, URL: l.URL,
		Title: l.Title,
		State: generated.LinkState(l.State), RedirectStatus: l.RedirectStatus, CreatedAt: l.CreatedAt,
		ExpiresAt: l.ExpiresAt,
		Hostname:  l.Hostname, DomainVerified: l.DomainVerified, Private: l.Private,
		StartsAt: l.StartsAt, ClickCap: l.ClickCap, CapReached: l.CapReached, ExpiredURL: orNull(options.ExpiredURL),
		HasPassword: options.PasswordHash != "",
		Rules:       each(options.Rules, presentRule), Variants: each(options.Variants, presentVariant),
		Card:         presentCard(options.Card),
		ForwardQuery: options.ForwardQuery, ForwardPath: options.ForwardPath,
		Tags: l.Tags, Notes: l.Notes, Archived: l.Archived, DeletedAt: l.DeletedAt, Revision: l.Revision,
	}
}

func (r linksAPI) Link(ctx context.Context, id string) (*generated.Link, error) {
	found, err := r.links.Get(ctx, ids.Link.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return r.presentLinks(ctx, found)[0], nil
}

func (r linksAPI) Links(
	ctx context.Context, first *int, after *string, in *generated.LinkFilter, sort *generated.LinkSort,
) (*generated.LinkConnection, error) {
	given := value(in)
	filter := links.Filter{
		Search: value(given.Search), State: links.State(value(given.State)), Tags: given.Tags, Archived: given.Archived,
		Deleted: value(given.Deleted),
	}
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

func createInput(in generated.LinkCreateInput) links.CreateInput {
	return links.CreateInput{
		URL: in.URL, Alias: value(in.Alias), Domain: value(in.Domain), Title: in.Title, ExpiresAt: in.ExpiresAt,
		RedirectStatus: in.RedirectStatus, IdempotencyKey: value(in.IdempotencyKey),
		ReuseExisting: value(in.ReuseExisting), Private: value(in.Private),
		StartsAt: in.StartsAt, ClickCap: in.ClickCap, ExpiredURL: value(in.ExpiredURL), Password: value(in.Password),
		Rules: each(in.Rules, ruleInput), Variants: each(in.Variants, variantInput), Card: cardInput(in.Card),
		ForwardQuery: value(in.ForwardQuery), ForwardPath: value(in.ForwardPath), Tags: in.Tags, Notes: in.Notes,
	}
}

func (r linksAPI) LinkCreate(ctx context.Context, in generated.LinkCreateInput) (*generated.LinkPayload, error) {
	result, err := r.links.Create(ctx, createInput(in))
	return r.linkPayload(ctx, result, err)
}

func (r linksAPI) LinkUpdate(
	ctx context.Context, id string, in generated.LinkUpdateInput,
) (*generated.LinkPayload, error) {
	result, err := r.links.Update(ctx, ids.Link.Parse(id), links.UpdateInput{
		URL: patch(in.URL), Title: patch(in.Title), ExpiresAt: patch(in.ExpiresAt),
		RedirectStatus: patch(in.RedirectStatus), Private: patch(in.Private),
		StartsAt: patch(in.StartsAt), ClickCap: patch(in.ClickCap), ExpiredURL: patch(in.ExpiredURL),
		Password: patch(in.Password),
		Rules:    listPatch(in.Rules, ruleInput), Variants: listPatch(in.Variants, variantInput),
		Tags:         listPatch(in.Tags, strings.Clone),
		Card:         links.Patch[routing.Card]{Set: in.Card.IsSet(), Value: cardInput(in.Card.Value())},
		ForwardQuery: patch(in.ForwardQuery), ForwardPath: patch(in.ForwardPath), Notes: patch(in.Notes),
		Archived:         patch(in.Archived),
		ExpectedRevision: in.ExpectedRevision,
	})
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

func patch[T any](field graphql.Omittable[*T]) links.Patch[T] {
	return links.Patch[T]{Set: field.IsSet(), Value: field.Value()}
}

func listPatch[From, To any](field graphql.Omittable[[]From], convert func(From) To) links.Patch[[]To] {
	return links.Patch[[]To]{Set: field.IsSet(), Value: new(each(field.Value(), convert))}
}

func seconds(d time.Duration) *int { return new(int(d / time.Second)) }
