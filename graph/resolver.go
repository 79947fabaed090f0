// Package graph owns the GraphQL API: its schema, its HTTP handler, and resolvers that translate
// between the schema and the services.
package graph

//go:generate go -C .. tool gqlgen generate

import (
	"strings"

	"waypost/graph/generated"
	"waypost/internal/app"
	"waypost/internal/core/paging"
)

type (
	root     struct{ *app.App }
	query    struct{ *app.App }
	mutation struct{ *app.App }
)

func (r root) Query() generated.QueryResolver                   { return query(r) }
func (r root) Mutation() generated.MutationResolver             { return mutation(r) }
func (r root) Tenant() generated.TenantResolver                 { return tenantResolver(r) }
func (r root) Viewer() generated.ViewerResolver                 { return viewerResolver(r) }
func (r root) Case() generated.CaseResolver                     { return caseResolver(r) }
func (r root) Domain() generated.DomainResolver                 { return domainResolver(r) }
func (r root) SharedStats() generated.SharedStatsResolver       { return sharedStatsResolver(r) }
func (r root) Import() generated.ImportResolver                 { return importResolver(r) }
func (r root) Link() generated.LinkResolver                     { return linkResolver(r) }
func (r root) LinkConnection() generated.LinkConnectionResolver { return linkConnectionResolver(r) }
func (r root) Webhook() generated.WebhookResolver               { return webhookResolver(r) }
func (r root) ClickStats() generated.ClickStatsResolver         { return clickStatsResolver{} }

func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

func each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// toEnum and fromEnum translate between a stored name, such as links:read, and its name in the schema, LINKS_READ.
func toEnum[Enum, Stored ~string](stored Stored) Enum {
	return Enum(strings.ToUpper(strings.NewReplacer(":", "_", "-", "_", ".", "_").Replace(string(stored))))
}

func fromEnum[Stored, Enum ~string](enum Enum) Stored { return Stored(strings.ToLower(string(enum))) }

// toOptionalEnum is toEnum for a value that may be absent.
func toOptionalEnum[Enum, Stored ~string](stored *Stored) *Enum {
	if stored == nil {
		return nil
	}
	return new(toEnum[Enum](*stored))
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}

func pageInfo[T any](page paging.Page[T], cursor func(T) string) *generated.PageInfo {
	info := &generated.PageInfo{HasNextPage: page.HasMore}
	if n := len(page.Items); n > 0 {
		info.EndCursor = new(cursor(page.Items[n-1]))
	}
	return info
}
