// Package graph owns the GraphQL API: its schema, its HTTP handler, and resolvers that translate
// between the schema and the services.
package graph

//go:generate go tool gqlgen generate

import (
	"strings"

	"waypost/graph/generated"
	"waypost/internal/app"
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
func (r root) Link() generated.LinkResolver                     { return linkResolver(r) }
func (r root) LinkConnection() generated.LinkConnectionResolver { return linkConnectionResolver(r) }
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
	return Enum(strings.ToUpper(strings.NewReplacer(":", "_", "-", "_").Replace(string(stored))))
}

func fromEnum[Stored, Enum ~string](enum Enum) Stored { return Stored(strings.ToLower(string(enum))) }
