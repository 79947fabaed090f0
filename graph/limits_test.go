package graph_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"waypost/graph"
	"waypost/internal/app"
	"waypost/internal/testkit/apptest"
)

func repeat(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func ofEachLink(fields string) string {
	return `{ links(first: 250) { edges { node { ` + fields + ` } } } }`
}

const hundredDays = `stats(days: {first: "2026-01-01", last: "2026-04-10"})`

// oversized gives a part of each query's refusal.
var oversized = map[string]string{
	`{ __type(name: "Link") {` + strings.Repeat("ofType {", 20) + "name" + strings.Repeat("}", 22): "deep",
	"{ link(id: " + strings.Repeat("[", 2000) + strings.Repeat("]", 2000) + ") { id } }":           "deep",
	"{ ...f0 }" + repeat(70, "fragment f%d on Query { ...f%d ...f%[2]d } "):                        "deep",

	"{ ...f0 }" + repeat(30, "fragment f%d on Query { ...f%d ...f%[2]d } "): "repeats",
	"{" + strings.Repeat("__typename ", 4900) + "}":                         "repeats",
	"{" + strings.Repeat("__typename ", 6000) + "}":                         "token limit",
	"{" + strings.Repeat("a:x a:y ", 800) + "}":                             "aliases",
	"{" + repeat(101, "a%d_%d: tenant { id } ") + "}":                       "aliases",
	"{" + strings.Repeat("a", 100_000) + "}":                                "name",
	"{" + repeat(4000, "unknown%d_%d ") + "}":                               "Cannot query",
	"{ ...f } fragment f on Query { ...f }":                                 "within itself",

	repeat(99, "query q%d_%d { ...f } ") + "fragment f on Query { link(id: [" + strings.Repeat("1 ",
		999) + "]) }": "parts",

	"{" + repeat(9, "a%d_%d: links(first: 250) { edges { node { stats { clicks } } } } ") + "}": "complexity",
	"{" + repeat(33, "a%d_%d: __schema { types { name } } ") + "}":                              "complexity",
	ofEachLink(hundredDays + `{ series(by: HOUR) { clicks } }`):                                 "complexity",
	ofEachLink(`history { changes { to } }`):                                                    "complexity",
	ofEachLink(`stats { csv(by: DAY) }`):                                                        "complexity",

	`query($n: Int = 250) { links(first: $n) { edges { node { ...q } } } }
		fragment q on Link { qrCode(style: {format: PNG, size: 1024}) { text } }`: "complexity",
	`{ link(id: "") {` + repeat(45,
		"a%d_%d: qrCode(style: {format: PNG, size: 4096}) { dataUrl } ") + "} }": "complexity",
	"mutation {" + repeat(5, "a%d_%d: linksDelete(ids: ["+strings.Repeat("1 ", 250)+"]) { __typename } ") +
		"}": "complexity",
}

func TestOversizedQueriesAreRefused(t *testing.T) {
	t.Parallel()
	a := newAPI(t)
	key := a.Tenant(0).Key
	require.True(t, a.do("", introspection.Query, nil).Get("types").Exists())
	a.do(key, ofEachLink(`id clicks stats { clicks breakdown(by: COUNTRY) { value clicks } }`), nil)
	a.do(key, ofEachLink(hundredDays+`{ series(by: DAY) { at clicks } }`), nil)
	a.do(key, ofEachLink(`tags rules { number countries platforms languages from until url } qrCode { dataUrl }`), nil)
	for query, problem := range oversized {
		reply := a.try(key, query, nil)
		require.Contains(t, reply.Get("errors.0.message").String(), problem, "%.80s", query)
		require.LessOrEqual(t, len(reply.Get("errors").Array()), 20)
		require.False(t, reply.Get("data").Exists())
	}
	reply := a.try(key, `query($f: [ClickCondition!]) `+ofEachLink(`stats(filter: $f) { clicks }`),
		vars{"f": slices.Repeat([]vars{{"by": "OS"}}, 5000)})
	require.Contains(t, reply.Get("errors.0.message").String(), "complexity")
}

func TestAnAnswerAndItsErrorsAreBounded(t *testing.T) {
	t.Parallel()
	a := newAPI(t, "PRICE_PER_LINK=0")
	owner := a.Tenant(0)
	for range 25 {
		a.LinkTo(owner, "https://shop.example/"+strings.Repeat("a", 8000))
	}
	page := a.do(owner.Key, ofEachLink(repeat(10, "a%d_%d: url ")), nil)
	require.Len(t, page.Get("edges").Array(), 25)

	reply := a.try(owner.Key, ofEachLink(repeat(100, "a%d_%d: url ")), nil)
	require.Contains(t, reply.Get("errors.0.message").String(), "16 MiB")
	require.Less(t, len(reply.Raw), 1000)

	failing := repeat(10, "a%d_%d: qrCode(style: {size: 1}) { text } ")
	problems := a.try(owner.Key, `{ links { edges { node {`+failing+`} } } }`, nil).Get("errors").Array()
	require.Len(t, problems, 101)
}

func TestRateLimitsHoldWithOrWithoutRedis(t *testing.T) {
	t.Parallel()
	a := newAPI(t, "RATE_LIMITS=on", "RATE_PER_KEY=1", "RATE_PER_USER=1", "RATE_PER_CLIENT=1",
		"TRUSTED_PROXIES=192.0.2.1")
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
	signedIn := a.post("",
		fmt.Appendf(nil, `{"query": "mutation { signIn(input: {email: \"%s\", password: \"%s\"}) { accessToken } }"}`,
			a.SignUp().Email, apptest.Password))
	cookie := signedIn.Header().Get("Set-Cookie")
	require.Regexp(t, `^__Host-waypost_session=\S+; Path=/; Max-Age=\d+; HttpOnly; Secure; SameSite=Strict$`, cookie)

	cookie, _, _ = strings.Cut(cookie, ";")
	const refresh = `mutation { sessionRefresh { accessToken } }`
	require.Equal(t, "UNAUTHENTICATED", errorCode(a.try("", `{ viewer { id } }`, nil, "Cookie", cookie)))
	require.Equal(t, "FORBIDDEN", errorCode(a.try("", refresh, nil, "Cookie", cookie, "Sec-Fetch-Site", "same-site")))
	require.Equal(t, "FORBIDDEN", errorCode(a.try("", refresh, nil, "Cookie", cookie, "Origin", "https://wp.example")))
	require.Equal(t, "INVALID_INPUT",
		errorCode(a.try("", refresh, nil, "Cookie", cookie, "Content-Type", "text/plain")))
	require.NotEmpty(t, a.try("", refresh, nil, "Cookie", cookie, "Origin", "https://app.example").
		Get("data.sessionRefresh.accessToken").String())
}

type statementCounter struct {
	atomic.Int64
	// after hears of each statement, with the count so far.
	after func(int64)
}

func (c *statementCounter) TraceQueryStart(
	ctx context.Context, _ *pgx.Conn, _ pgx.TraceQueryStartData,
) context.Context {
	if count := c.Add(1); c.after != nil {
		c.after(count)
	}
	return ctx
}

func (*statementCounter) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// A tenant's statement travels in a batch, behind the one that names the tenant.
func (c *statementCounter) TraceBatchStart(
	ctx context.Context, conn *pgx.Conn, _ pgx.TraceBatchStartData,
) context.Context {
	return c.TraceQueryStart(ctx, conn, pgx.TraceQueryStartData{})
}

func (*statementCounter) TraceBatchQuery(context.Context, *pgx.Conn, pgx.TraceBatchQueryData) {}
func (*statementCounter) TraceBatchEnd(context.Context, *pgx.Conn, pgx.TraceBatchEndData)     {}

func (a *api) countStatements() *statementCounter {
	counter := &statementCounter{}
	trace := func(config *pgxpool.Config) { config.ConnConfig.Tracer = counter }
	traced, err := app.Open(a.t.Context(), a.Settings, a.Now, a.Log, trace)
	require.NoError(a.t, err)
	a.t.Cleanup(func() { traced.Close() })
	require.NoError(a.t, traced.Prepare(a.t.Context()))
	a.handler = graph.NewHandler(traced)
	return counter
}

func TestWorkStopsWhenTheClientLeaves(t *testing.T) {
	t.Parallel()
	a := newAPI(t, "PRICE_PER_LINK=0")
	tenant := a.Tenant(0)
	for range 50 {
		a.Link(tenant, "")
	}
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	counter := a.countStatements()
	counter.Store(0)
	counter.after = func(count int64) {
		if count == 10 {
			leave()
		}
	}
	body := fmt.Sprintf(`{"query": %q}`, ofEachLink(`history { url }`))
	request := httptest.NewRequestWithContext(ctx, http.MethodPost, "/graphql", strings.NewReader(body))
	request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer " + tenant.Key}}
	reply := httptest.NewRecorder()
	a.handler.ServeHTTP(reply, request)
	require.Contains(t, reply.Body.String(), "UNAVAILABLE")
	require.Less(t, counter.Load(), int64(20))
}

func TestAPageOfLinksTakesAFixedNumberOfStatements(t *testing.T) {
	t.Parallel()
	a := newAPI(t, "PRICE_PER_LINK=0")
	tenant := a.Tenant(0)
	counter := a.countStatements()

	statementsFor := func(links int) int64 {
		counter.Store(0)
		page := a.do(tenant.Key,
			`query($n: Int) { links(first: $n) {
				totalCount edges { node { shortUrl clicks stats { clicks botClicks } } } } }`, vars{"n": links})
		require.Len(t, page.Get("edges").Array(), links)
		return counter.Load()
	}
	for range 100 {
		a.Link(tenant, "")
	}
	require.Equal(t, statementsFor(1), statementsFor(100))
}
