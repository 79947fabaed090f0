package graph

import (
	"net/http"

	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"

	"waypost/graph/generated"
	"waypost/internal/app"
)

// NewHandler returns the handler of /graphql.
func NewHandler(a *app.App) http.Handler {
	executable := generated.NewExecutableSchema(generated.Config{Resolvers: resolvers{newRoot(a)}})
	server, checked := handler.New(executable), newDocuments(executable.Schema())
	server.AddTransport(newTransport(a, checked))
	server.SetQueryCache(checked)
	server.SetErrorPresenter(presentFirstErrors)
	server.SetRecoverFunc(recoverPanic)
	server.Use(extension.Introspection{})
	server.AroundRootFields(meterRootField)
	server.AroundFields(meterField)
	server.AroundFields(hideInternals)
	return server
}
