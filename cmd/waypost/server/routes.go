package server

import (
	"context"
	"net/http"
	"time"

	"github.com/rs/cors"

	"waypost/graph"
	"waypost/internal/analytics"
	"waypost/internal/api/compat/bitly"
	"waypost/internal/api/compat/shlink"
	"waypost/internal/api/compat/yourls"
	"waypost/internal/api/mcp"
	"waypost/internal/api/rest"
	"waypost/internal/api/scim"
	"waypost/internal/app"
	"waypost/internal/billing/payments"
	"waypost/internal/conversions"
	"waypost/internal/conversions/shops"
	"waypost/internal/core/brand"
	"waypost/internal/identity/oauth"
	"waypost/internal/identity/sso"
	"waypost/internal/platform/problem"
	"waypost/web"
)

const requestTimeout = 30 * time.Second

// anyOrigin lets any page call with a bearer key. It allows no credentials, and none of its routes reads the cookie.
var anyOrigin = cors.New(cors.Options{
	AllowedOrigins: []string{"*"}, AllowedHeaders: []string{"*"}, MaxAge: int(time.Hour.Seconds()),
	AllowedMethods: []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete},
	ExposedHeaders: []string{
		"Location", "Retry-After", "RateLimit", "RateLimit-Policy", "RateLimit-Limit", "RateLimit-Remaining",
		"RateLimit-Reset", "Content-Disposition", "WWW-Authenticate", "Waypost-Warning",
	},
})

func routes(a *app.App, settings Settings) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", web.Handler(settings.Brand))
	mux.Handle("/graphql", withDeadline(graph.NewHandler(a)))
	mux.Handle(rest.Prefix+"/", anyOrigin.Handler(rest.NewHandler(a)))
	mux.Handle(mcp.Path, anyOrigin.Handler(withDeadline(mcp.NewHandler(a))))
	mux.Handle(mcp.MetadataPath, mcp.Metadata(a))
	mux.Handle(mcp.MetadataPath+mcp.Path, mcp.Metadata(a))
	authorizer := anyOrigin.Handler(withDeadline(asAnyone(a, a.Apps.Handler())))
	mux.Handle(oauth.Prefix+"/", authorizer)
	mux.Handle(oauth.MetadataPath, authorizer)
	mux.Handle("/.well-known/", http.NotFoundHandler()) // A client that looks for other metadata must not get the app.
	mux.Handle(shlink.Prefix+"/", withDeadline(shlink.NewHandler(a)))
	mux.Handle(bitly.Prefix+"/", withDeadline(bitly.NewHandler(a)))
	mux.Handle(yourls.Path, withDeadline(yourls.NewHandler(a)))
	routeIngestion(mux, a, settings.IngestToken)
	mux.Handle(payments.WebhookPattern, withDeadline(http.HandlerFunc(a.Payments.ServeWebhook)))
	mux.Handle(shops.WebhookPattern, withDeadline(http.HandlerFunc(a.Shops.ServeWebhook)))
	mux.HandleFunc("GET "+conversions.ScriptPath, conversions.ServeScript)
	mux.Handle(conversions.LeadsPath, withDeadline(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.Conversions.ServeLead(w, r.WithContext(a.Gate.WithClient(r)))
	})))
	mux.Handle(analytics.UnsubscribePattern, withDeadline(http.HandlerFunc(a.Analytics.ServeUnsubscribe)))
	routeExports(mux, a)
	if settings.Brand.LogoFile != "" {
		mux.HandleFunc("GET "+brand.LogoPath, settings.Brand.ServeLogo)
	}
	provider := &sso.Handler{
		Settings: settings.SSO, Accounts: a.Accounts, Company: a.Company, Keys: &a.Settings.SecretKey,
		Session: a.SessionCookie(), Now: a.Now, Log: a.Log,
	}
	for pattern, serve := range provider.Routes() {
		mux.Handle(pattern, withDeadline(asAnyone(a, serve)))
	}
	mux.Handle(scim.Prefix+"/", withDeadline(scim.NewHandler(a)))
	return mux
}

func withDeadline(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		timed := r.WithContext(ctx)
		defer func() { r.Pattern = timed.Pattern }() // An inner mux knows the route better.
		next.ServeHTTP(w, timed)
	})
}

func asAnyone(a *app.App, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if ctx, err := a.Gate.AdmitAnyone(r); err != nil {
			problem.Write(ctx, w, err)
		} else {
			next.ServeHTTP(w, r.WithContext(ctx))
		}
	})
}
