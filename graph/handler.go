package graph

import (
	"net/http"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/vektah/gqlparser/v2/ast"

	"waypost/graph/generated"
	"waypost/internal/app"
)

const cachedQueries = 500

// NewHandler returns the handler of /graphql.
func NewHandler(a *app.App) http.Handler {
	server := handler.New(generated.NewExecutableSchema(generated.Config{Resolvers: root{a}}))
	server.AddTransport(newTransport(a))
	server.SetQueryCache(lru.New[*ast.QueryDocument](cachedQueries))
	server.SetParserTokenLimit(maxQueryTokens)
	server.SetErrorPresenter(presentError)
	server.SetRecoverFunc(recoverPanic)
	server.Use(extension.Introspection{})
	server.AroundFields(hideInternals)
	return server
}
