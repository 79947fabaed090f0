package graph

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"waypost/graph/generated"
	"waypost/graph/relations"
	"waypost/internal/app"
	"waypost/internal/ids"
	"waypost/internal/links"
	"waypost/internal/paging"
)

type (
	linkResolver           struct{ *app.App }
	linkConnectionResolver struct{ *app.App }
)

func presentLink(l links.Link, shared *relations.OfLinks) *generated.Link {
	return &generated.Link{
		Source: l, Relations: shared, ID: ids.Link.Format(l.ID), Code: l.Code, ShortURL: l.ShortURL, URL: l.URL, Title: l.Title,
		State: generated.LinkState(l.State), RedirectStatus: l.RedirectStatus, CreatedAt: l.CreatedAt, ExpiresAt: l.ExpiresAt,
		Hostname: l.Hostname, DomainVerified: l.DomainVerified, Private: l.Private,
	}
}

func (q query) Link(ctx context.Context, id string) (*generated.Link, error) {
	found, err := q.App.Links.Get(ctx, ids.Link.Parse(id))
	if err != nil {
		return nil, nullIfNotFound(err)
	}
	return presentLinks(ctx, q.App, found)[0], nil
}

func (q query) Links(ctx context.Context, first *int, after *string, in *generated.LinkFilter, sort *generated.LinkSort) (*generated.LinkConnection, error) {
	filter := links.Filter{Search: value(value(in).Search), State: links.State(value(value(in).State))}
	page, err := q.App.Links.List(ctx, filter, links.Sort(value(sort)), paging.Request{First: first, After: after})
	if err != nil {
		return nil, err
	}
	connection := &generated.LinkConnection{Filter: filter, PageInfo: pageInfo(page, func(l links.Listed) string { return l.Cursor })}
	nodes := presentLinks(ctx, q.App, each(page.Items, func(l links.Listed) links.Link { return l.Link })...)
	for i, l := range page.Items {
		connection.Edges = append(connection.Edges, generated.LinkEdge{Node: nodes[i], Cursor: l.Cursor})
	}
	return connection, nil
}

func (q query) AliasProblem(ctx context.Context, alias string, domain *string) (*generated.UserError, error) {
	problems, err := userErrors(ctx, q.App.Links.CheckAlias(ctx, alias, value(domain)))
	if len(problems) == 0 {
		return nil, err
	}
	return &problems[0], nil
}

func (r linkConnectionResolver) TotalCount(ctx context.Context, connection *generated.LinkConnection) (int, error) {
	return r.Links.Count(ctx, connection.Filter)
}

func (m mutation) LinkCreate(ctx context.Context, in generated.LinkCreateInput) (*generated.LinkPayload, error) {
	result, err := m.Links.Create(ctx, links.CreateInput{
		URL: in.URL, Alias: value(in.Alias), Domain: value(in.Domain), Title: in.Title, ExpiresAt: in.ExpiresAt,
		RedirectStatus: in.RedirectStatus, IdempotencyKey: value(in.IdempotencyKey), ReuseExisting: value(in.ReuseExisting), Private: value(in.Private),
	})
	return m.linkPayload(ctx, result, err)
}

func (m mutation) LinkUpdate(ctx context.Context, id string, in generated.LinkUpdateInput) (*generated.LinkPayload, error) {
	result, err := m.Links.Update(ctx, ids.Link.Parse(id), links.UpdateInput{
		URL: patch(in.URL), Title: patch(in.Title), ExpiresAt: patch(in.ExpiresAt), RedirectStatus: patch(in.RedirectStatus), Private: patch(in.Private),
	})
	return m.linkPayload(ctx, result, err)
}

func (m mutation) LinkDeactivate(ctx context.Context, id string) (*generated.LinkPayload, error) {
	result, err := m.Links.Deactivate(ctx, ids.Link.Parse(id))
	return m.linkPayload(ctx, result, err)
}

func (m mutation) LinkActivate(ctx context.Context, id string) (*generated.LinkPayload, error) {
	result, err := m.Links.Activate(ctx, ids.Link.Parse(id))
	return m.linkPayload(ctx, result, err)
}

func (m mutation) LinkDelete(ctx context.Context, id string) (*generated.LinkDeletePayload, error) {
	result, err := m.Links.Delete(ctx, ids.Link.Parse(id))
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.LinkDeletePayload{UserErrors: problems}, err
	}
	return &generated.LinkDeletePayload{DeletedID: new(ids.Link.Format(result.ID)), ResolvableWithinSeconds: seconds(result.ResolvableWithin)}, nil
}

func (m mutation) linkPayload(ctx context.Context, result links.Result, err error) (*generated.LinkPayload, error) {
	if err != nil {
		problems, err := userErrors(ctx, err)
		return &generated.LinkPayload{UserErrors: problems}, err
	}
	return &generated.LinkPayload{Link: presentLinks(ctx, m.App, result.Link)[0], ResolvableWithinSeconds: seconds(result.ResolvableWithin)}, nil
}

func patch[T any](field graphql.Omittable[*T]) links.Patch[T] {
	return links.Patch[T]{Set: field.IsSet(), Value: field.Value()}
}

func seconds(d time.Duration) *int { return new(int(d / time.Second)) }
