package graph

import (
	"context"
	"net/http"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/handler"
	"github.com/99designs/gqlgen/graphql/handler/extension"
	"github.com/99designs/gqlgen/graphql/handler/lru"
	"github.com/99designs/gqlgen/graphql/handler/transport"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"waypost/graph/generated"
	"waypost/internal/access"
	"waypost/internal/app"
	"waypost/internal/fault"
)

const (
	maxBodyBytes   = 1 << 20
	maxQueryTokens = 10_000
	cachedQueries  = 500
)

// NewHandler returns the handler of /graphql.
func NewHandler(a *app.App) http.Handler {
	server := handler.New(generated.NewExecutableSchema(generated.Config{Resolvers: root{a}}))
	server.AddTransport(transport.GET{})
	server.AddTransport(transport.POST{})
	server.SetQueryCache(lru.New[*ast.QueryDocument](cachedQueries))
	server.SetParserTokenLimit(maxQueryTokens)
	server.SetErrorPresenter(presentError)
	server.SetRecoverFunc(recoverPanic)
	server.Use(extension.Introspection{})
	server.AroundFields(hideInternals)
	server.AroundOperations(func(ctx context.Context, next graphql.OperationHandler) graphql.ResponseHandler {
		ctx, err := authenticate(ctx, a, graphql.GetOperationContext(ctx).Headers.Get("Authorization"))
		if err != nil {
			return graphql.OneShot(&graphql.Response{Errors: gqlerror.List{presentError(ctx, safe(ctx, err))}})
		}
		return next(withLoaders(ctx, a))
	})
	return http.MaxBytesHandler(server, maxBodyBytes)
}

// authenticate leaves a request with no credentials anonymous: each service says what it needs.
func authenticate(ctx context.Context, a *app.App, authorization string) (context.Context, error) {
	if authorization == "" {
		return ctx, nil
	}
	scheme, secret, _ := strings.Cut(authorization, " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ctx, fault.New(fault.Unauthenticated, "Send an API key as `Authorization: Bearer KEY`.")
	}
	caller, err := a.Keys.Authenticate(ctx, strings.TrimSpace(secret))
	if err != nil {
		return ctx, err
	}
	return access.As(ctx, caller), nil
}
