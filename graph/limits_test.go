package graph_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"waypost/graph"
	"waypost/internal/app"
	"waypost/internal/app/apptest"
)

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestOversizedQueriesAreRefused(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	key := a.Tenant(0).Key
	require.True(t, a.do("", introspection.Query, nil).Get("types").Exists())
	a.do(key, `{ links(first: 250) { edges { node { id clicks stats { clicks breakdown(by: COUNTRY) { value clicks } } } } } }`, nil)
	for query, problem := range map[string]string{
		`{ __type(name: "Link") {` + strings.Repeat("ofType {", 20) + "name" + strings.Repeat("}", 22):                   "deep",
		"{" + repeat(101, "a%d_%d: tenant { id } ") + "}":                                                                "aliases",
		"{" + repeat(9, "a%d_%d: links(first: 250) { edges { node { stats { clicks } } } } ") + "}":                      "complexity",
		"{ ...f0 }" + repeat(70, "fragment f%d on Query { ...f%d ...f%[2]d } ") + "fragment f70 on Query { __typename }": "complexity",
		"{" + strings.Repeat("__typename ", 6000) + "}":                                                                  "token limit",
	} {
		reply := a.try(key, query, nil)
		require.Contains(t, reply.Get("errors.0.message").String(), problem)
		require.False(t, reply.Get("data").Exists())
	}
}

func TestRateLimitsHoldWithOrWithoutRedis(t *testing.T) {
	t.Parallel()
	a := newAPI(t, "RATE_LIMITS=on", "RATE_PER_KEY=1", "RATE_PER_USER=1", "RATE_PER_CLIENT=1", "TRUSTED_PROXIES=192.0.2.1")
	for round := range 2 {
		for i, token := range []string{a.Tenant(0).Key, a.SignUp().AccessToken, "", "wpk_wrong"} {
			from := []string{"X-Forwarded-For", fmt.Sprintf("198.51.100.%d%d", round+1, i)}
			body := []byte(`{"query": "{ __typename }"}`)
			require.Equal(t, http.StatusOK, a.post(token, body, from...).Code)
			limited := a.post(token, body, from...)
			require.Equal(t, http.StatusTooManyRequests, limited.Code)
			require.NotEmpty(t, limited.Header().Get("Retry-After"))
			require.Contains(t, limited.Body.String(), "RATE_LIMITED")
		}
		a.RedisServer.Kill()
	}
}

func TestTheSessionCookieIsOutOfReachOfScriptsAndOtherSites(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	signedIn := a.post("", fmt.Appendf(nil, `{"query": "mutation { signIn(input: {email: \"%s\", password: \"%s\"}) { accessToken } }"}`, a.SignUp().Email, apptest.Password))
	cookie := signedIn.Header().Get("Set-Cookie")
	require.Regexp(t, `^__Host-waypost_session=\S+; Path=/; Max-Age=\d+; HttpOnly; Secure; SameSite=Strict$`, cookie)

	cookie, _, _ = strings.Cut(cookie, ";")
	const refresh = `mutation { sessionRefresh { accessToken } }`
	require.Equal(t, "UNAUTHENTICATED", errorCode(a.try("", `{ viewer { id } }`, nil, "Cookie", cookie)))
	require.Equal(t, "FORBIDDEN", errorCode(a.try("", refresh, nil, "Cookie", cookie, "Sec-Fetch-Site", "same-site")))
	require.Equal(t, "FORBIDDEN", errorCode(a.try("", refresh, nil, "Cookie", cookie, "Origin", "https://wp.example")))
	require.Equal(t, "INVALID_INPUT", errorCode(a.try("", refresh, nil, "Cookie", cookie, "Content-Type", "text/plain")))
	require.NotEmpty(t, a.try("", refresh, nil, "Cookie", cookie, "Origin", "https://app.example").Get("data.sessionRefresh.accessToken").String())
}

type statementCounter struct{ atomic.Int64 }

func (c *statementCounter) TraceQueryStart(ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData) context.Context {
	c.Add(1)
	return ctx
}

func (*statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

func TestAPageOfLinksTakesAFixedNumberOfStatements(t *testing.T) {
	t.Parallel()
	a := newAPI(t, "PRICE_PER_LINK=0")
	tenant := a.Tenant(0)
	var counter statementCounter
	traced, err := app.Open(t.Context(), a.Settings, a.Now, a.Log, func(config *pgxpool.Config) { config.ConnConfig.Tracer = &counter })
	require.NoError(t, err)
	defer traced.Close()
	require.NoError(t, traced.Prepare(t.Context()))
	a.handler = graph.NewHandler(traced)

	statementsFor := func(links int) int64 {
		counter.Store(0)
		page := a.do(tenant.Key, `query($n: Int) { links(first: $n) { totalCount edges { node { shortUrl clicks stats { clicks botClicks } } } } }`, vars{"n": links})
		require.Len(t, page.Get("edges").Array(), links)
		return counter.Load()
	}
	for range 100 {
		a.Link(tenant, "")
	}
	require.Equal(t, statementsFor(1), statementsFor(100))
}
