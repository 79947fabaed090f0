// Package graph owns the GraphQL API: its schema, its HTTP handler, and resolvers that translate
// between the schema and the services.
package graph

//go:generate go -C .. tool gqlgen generate

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"

	"waypost/graph/generated"
	"waypost/internal/core/paging"
)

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

// fieldsSent names an input's fields, which tells one that is null from one that is absent.
func fieldsSent(ctx context.Context, argument string) []string {
	arguments := graphql.GetFieldContext(ctx).Field.ArgumentMap(graphql.GetOperationContext(ctx).Variables)
	sent, _ := arguments[argument].(map[string]any)
	return slices.Collect(maps.Keys(sent))
}
