// Package gate owns the way into the API: who a request is from, and whether they may ask again so soon.
package gate

import (
	"cmp"
	"context"
	"log/slog"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/edge/clientaddr"
	"waypost/internal/identity/apikeys"
	"waypost/internal/identity/oauth"
	"waypost/internal/identity/sessions"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/nodes"
	"waypost/internal/platform/problem"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/refusals"
)

// TenantHeader names the workspace that a person's request acts in.
const TenantHeader = "Waypost-Tenant"

const (
	identifyTimeout = 10 * time.Second
	sightingTimeout = time.Second
)

// Settings are the requests allowed a minute. A sixth of each may come at once.
type Settings struct {
	PerKey         uint               `env:"RATE_PER_KEY" envDefault:"6000"`
	PerUser        uint               `env:"RATE_PER_USER" envDefault:"1800"`
	PerClient      uint               `env:"RATE_PER_CLIENT" envDefault:"600"`
	TrustedProxies clientaddr.Proxies `env:"TRUSTED_PROXIES" envDefault:"127.0.0.0/8,::1"`
}

// Gate admits requests.
type Gate struct {
	Settings
	Keys     *apikeys.Service
	Sessions *sessions.Service
	Apps     *oauth.Service
	Limits   *ratelimit.Limiter
	Nodes    *nodes.Service
	Refusals *refusals.Log

	// sightedAt is when an unbelieved proxy was last recorded, in Unix seconds.
	sightedAt atomic.Int64
}

// Admit returns a context that acts for the request's sender. One with no credential stays
// anonymous, since each service says what it needs.
func (g *Gate) Admit(r *http.Request) (context.Context, error) {
	ctx := challenge.WithSolution(g.WithClient(r), r.Header.Get(challenge.Header))
	authorization := r.Header.Get("Authorization")
	if authorization == "" {
		return ctx, g.limit(ctx, g.PerClient, ratelimit.Client(ctx))
	}
	caller, err := g.identify(ctx, authorization, r.Header.Get(TenantHeader))
	switch {
	case fault.CodeOf(err) == fault.Unauthenticated:
		return ctx, cmp.Or(g.limit(ctx, g.PerClient, ratelimit.Client(ctx)), err)
	case err != nil:
		return ctx, err
	case caller.Viewing && r.Method != http.MethodGet && r.URL.Path != "/graphql": // There, mutations are refused.
		return ctx, access.ErrOnlyViewing
	case caller.UserID != uuid.Nil:
		err = g.limit(ctx, g.PerUser, caller.UserID.String())
	default:
		err = g.limit(ctx, g.PerKey, caller.KeyID.String())
	}
	return problem.WithWitness(access.As(ctx, caller), g.Refusals.Note), err
}

// AdmitAnyone is Admit for a request whose Authorization header is not the gate's to read.
func (g *Gate) AdmitAnyone(r *http.Request) (context.Context, error) {
	ctx := g.WithClient(r)
	return ctx, g.limit(ctx, g.PerClient, ratelimit.Client(ctx))
}

type headerKey struct{}

// WithLimitHeaders has the request's allowance written to a header, by whatever admits it.
func WithLimitHeaders(ctx context.Context, header http.Header) context.Context {
	return context.WithValue(ctx, headerKey{}, header)
}

// WithClient returns the request's context, with the address that it came from.
func (g *Gate) WithClient(r *http.Request) context.Context {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	var forwardedFor [][]byte
	for _, line := range r.Header.Values("X-Forwarded-For") {
		forwardedFor = append(forwardedFor, []byte(line))
	}
	if len(forwardedFor) > 0 && g.TrustedProxies.Overlooks(peer.Addr()) {
		g.recordSighting(r.Context(), peer.Addr().Unmap())
	}
	return ratelimit.WithClient(r.Context(), g.TrustedProxies.Client(peer.Addr(), forwardedFor))
}

// recordSighting tells the operator of a proxy that TRUSTED_PROXIES leaves out, as often as a node would.
func (g *Gate) recordSighting(ctx context.Context, peer netip.Addr) {
	now, last := g.Nodes.Now(), g.sightedAt.Load()
	if now.Sub(time.Unix(last, 0)) < nodes.ReportEvery || !g.sightedAt.CompareAndSwap(last, now.Unix()) {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sightingTimeout)
	defer cancel()
	if err := g.Nodes.RecordSighting(ctx, nodes.TheAPI, clientaddr.Sighting{Peer: peer, At: now}); err != nil {
		slog.WarnContext(ctx, "a proxy is not in WAYPOST_TRUSTED_PROXIES, and that could not be recorded", "error", err)
	}
}

func (g *Gate) identify(ctx context.Context, authorization, workspace string) (access.Principal, error) {
	// This is a request's first question to Postgres, so one that hangs is found out here.
	ctx, cancel := context.WithTimeout(ctx, identifyTimeout)
	defer cancel()
	scheme, token, _ := strings.Cut(authorization, " ")
	switch token = strings.TrimSpace(token); {
	case !strings.EqualFold(scheme, "Bearer"):
		return access.Principal{}, fault.New(fault.Unauthenticated, "Send an API key as `Authorization: Bearer KEY`.")
	case strings.HasPrefix(token, apikeys.Prefix):
		return g.Keys.Authenticate(ctx, token)
	case strings.HasPrefix(token, oauth.TokenPrefix):
		return g.Apps.Authenticate(ctx, token)
	case strings.HasPrefix(token, apikeys.PublishablePrefix):
		return access.Principal{}, fault.New(fault.Unauthenticated,
			"A publishable key works only in the script. Send a secret API key.")
	case workspace == "":
		return g.Sessions.Authenticate(ctx, token, nil)
	default:
		return g.Sessions.Authenticate(ctx, token, new(ids.Tenant.Parse(workspace)))
	}
}

func (g *Gate) limit(ctx context.Context, perMinute uint, who string) error {
	if perMinute == 0 {
		return nil
	}
	rule := ratelimit.Rule{Name: "requests", Count: int(perMinute), Burst: max(1, int(perMinute)/6),
		Period: time.Minute}
	left, err := g.Limits.Count(ctx, rule, who)
	if header, wanted := ctx.Value(headerKey{}).(http.Header); wanted && g.Limits != nil {
		rule.SetHeaders(header, left)
	}
	return err
}
