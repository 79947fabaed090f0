package rest

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/metadata"
	"waypost/internal/testkit/apptest"
)

const everyOption = `"title": "Sale", "notes": "For May", "tags": ["B", "a"], "startsAt": "2001-01-01T00:00:00Z",
	"expiresAt": "2999-01-01T01:00:00+01:00",
	"expiredUrl": "https://shop.example/over", "clickCap": 9, "redirectStatus": 307, "password": "open",
		"forwardQuery": true, "forwardPath": true,
	"rules": [{"platforms": ["IOS"], "url": "https://shop.example/ios"}], "card": {"title": "Card"},
	"variants": [{"url": "https://shop.example/a", "weight": 1}, {"url": "https://shop.example/b", "weight": 2}]`

func TestLinks(t *testing.T) {
	f := apptest.New(t)
	handler := NewHandler(f.App)
	newCaller := func(balance int64) (apptest.Tenant, caller) {
		tenant := f.Tenant(balance)
		return tenant, caller{handler, tenant.Key}
	}

	t.Run("an edit tells absent from null", func(t *testing.T) {
		_, c := newCaller(1e6)
		answer := c.send(t, "POST /v1/links", `{"url": "shop.example/sale", "alias": "Sale-24", `+everyOption+`}`)
		made := decoded[ChangedLink](t, http.StatusCreated, answer)
		require.Equal(t, "https://wp.example/Sale-24", made.ShortURL)
		require.Equal(t, "https://shop.example/sale", made.LongURL)
		require.Equal(t, 1, made.ResolvableWithinSeconds)
		require.Contains(t, answer.Body.String(), `"expiresAt":"2999-01-01T00:00:00Z"`)
		require.Equal(t, []RoutingRule{{Number: 1, Platforms: []string{"IOS"}, URL: "https://shop.example/ios"}},
			made.Rules)
		require.True(t, made.HasPassword)
		require.Equal(t, made.Link,
			decoded[Link](t, http.StatusOK, c.send(t, "GET "+answer.Header().Get("Location"), "")))

		made.Archived, made.Revision = true, 2
		require.Equal(t, made,
			decoded[ChangedLink](t, http.StatusOK, c.send(t, "PATCH /v1/links/sale-24", `{"archived": true}`)))
		cleared := decoded[Link](t, http.StatusOK,
			c.send(t, "PATCH /v1/links/SALE-24.", `{"title": null, "notes": null, "tags": null, "startsAt": null,
			"expiresAt": null, "expiredUrl": null, "clickCap": null, "redirectStatus": null, "password": null,
				"forwardQuery": null, "forwardPath": null,
			"rules": null, "card": null, "variants": null, "archived": null}`))
		require.Equal(t, Link{
			Kind: "REDIRECT", Metadata: metadata.Object{}, Origin: "KEY",
			ID: made.ID, ShortKey: "Sale-24", ShortURL: made.ShortURL, LongURL: made.LongURL, Domain: apptest.Host,
			DomainVerified: true, State: "ACTIVE",
			CreatedAt: made.CreatedAt, RedirectStatus: 302, Tags: []string{}, Rules: []RoutingRule{},
			Variants: []SplitVariant{}, Revision: 3,
		}, cleared)
		requireProblem(t, c.send(t, "PATCH /v1/links/sale-24", `{"url": null}`), 400, fault.InvalidURL, "url")
		require.Equal(t, http.StatusConflict,
			c.send(t, "PATCH /v1/links/sale-24", `{"title": "Late", "expectedRevision": 1}`).Code)
	})

	t.Run("DELETE deactivates unless it purges", func(t *testing.T) {
		tenant, c := newCaller(1e6)
		f.Link(tenant, "to-stop")
		require.Equal(t, "DEACTIVATED",
			decoded[Link](t, http.StatusOK, c.send(t, "DELETE /v1/links/to-stop", "")).State)
		require.Equal(t, "ACTIVE",
			decoded[Link](t, http.StatusOK, c.send(t, "POST /v1/links/to-stop/activate", "")).State)
		require.NotNil(t,
			decoded[Link](t, http.StatusOK, c.send(t, "DELETE /v1/links/to-stop?purge=true", "")).DeletedAt)
		requireProblem(t, c.send(t, "GET /v1/links/to-stop", ""), 404, fault.NotFound, "")
		requireProblem(t, c.send(t, "POST /v1/links", `{"url": "https://shop.example", "alias": "to-stop"}`),
			409, fault.AliasTaken, "alias")
	})

	t.Run("a repeat is free", func(t *testing.T) {
		tenant, c := newCaller(1e6)
		first := decoded[Link](t, http.StatusCreated,
			c.send(t, "POST /v1/links", `{"url": "https://shop.example"}`, "Idempotency-Key", "k"))
		balance := f.Balance(tenant)
		require.Equal(t, first, decoded[Link](t, http.StatusCreated,
			c.send(t, "POST /v1/links", `{"url": "https://shop.example", "idempotencyKey": "k"}`)))
		require.Equal(t, balance, f.Balance(tenant))
		requireProblem(t, c.send(t, "POST /v1/links", `{"url": "https://other.example"}`, "Idempotency-Key", "k"), 409,
			fault.IdempotencyConflict, "idempotencyKey")
		requireProblem(t, c.send(t, "POST /v1/links", `{"url": "https://shop.example", "idempotencyKey": "j"}`,
			"Idempotency-Key", "k"), 400, fault.InvalidInput, "idempotencyKey")
	})

	t.Run("pages, figures and pictures", func(t *testing.T) {
		tenant, c := newCaller(1e6)
		f.Visit(f.Link(tenant, "page-1"), 3)
		f.Link(tenant, "page-2")
		first := decoded[LinkPage](t, http.StatusOK, c.send(t, "GET /v1/links?limit=1", ""))
		second := decoded[LinkPage](t, http.StatusOK, c.send(t, "GET /v1/links?limit=1&cursor="+*first.NextCursor, ""))
		require.Equal(t, []any{"page-2", "page-1", int64(3)},
			[]any{first.Items[0].ShortKey, second.Items[0].ShortKey, second.Items[0].Clicks})
		require.Nil(t, second.NextCursor)
		require.Len(t, decoded[LinkPage](t, http.StatusOK, c.send(t, "GET /v1/links?archived=false", "")).Items, 2)
		require.JSONEq(t, `{"items": [], "nextCursor": null}`, c.send(t, "GET /v1/links?tag=a&tag=b", "").Body.String())

		stats := decoded[LinkStats](t, http.StatusOK, c.send(t, "GET /v1/links/page-1/stats", ""))
		require.Equal(t, []int64{3, 3}, []int64{stats.Clicks, stats.Series[0].Clicks})
		none := Results{Revenue: []Money{}, ConversionRate: new(0.0)}
		require.Equal(t, []ClickShare{{Value: new("Chrome"), Clicks: 3, Results: none}},
			stats.Breakdowns["browser"].Top)
		require.Zero(t, decoded[LinkStats](t, http.StatusOK,
			c.send(t, "GET /v1/links/page-1/stats?to=2020-01-01T00:00:00Z", "")).Clicks)
		requireProblem(t, c.send(t, "GET /v1/links/page-1/stats?from=2001-01-01T00:00:00Z&interval=HOUR", ""), 400,
			fault.InvalidInput, "interval")

		require.Contains(t, c.send(t, "GET /v1/links/page-1/qr", "").Body.String(), "<svg")
		picture := c.send(t, "GET /v1/links/page-1/qr?format=png&margin=0", "")
		require.Equal(t, []string{"image/png", "image/png"},
			[]string{picture.Header().Get("Content-Type"), http.DetectContentType(picture.Body.Bytes())})
		require.Contains(t, picture.Header().Get("Waypost-Warning"), "margin")
	})

	t.Run("bad input is named", func(t *testing.T) {
		_, c := newCaller(1e6)
		for body, field := range map[string]string{
			``: "", `{`: "", `[]`: "", `null`: "", `{}`: "url", `{"url": 5}`: "url", `{"URL": "a.example"}`: "URL",
			`{"url": "a.example", "slug": "x"}`:                                          "slug",
			`{"url": "a.example", "expiresAt": "soon"}`:                                  "expiresAt",
			`{"url": "a.example", "clickCap": 1.5}`:                                      "clickCap",
			`{"url": "a.example", "rules": [{"countries": ["GH"]}]}`:                     "rules.0.url",
			`{"url": "a.example", "rules": [{"url": "b.example", "platforms": ["TV"]}]}`: "rules.0.platforms.0",
		} {
			requireProblem(t, c.send(t, "POST /v1/links", body), 400, fault.InvalidInput, field)
		}
		for query, field := range map[string]string{
			"limit=0": "limit", "limit=x": "limit", "cursor=x": "cursor", "page=2": "page", "search=%00": "search",
		} {
			requireProblem(t, c.send(t, "GET /v1/links?"+query, ""), 400, fault.InvalidInput, field)
		}
		requireProblem(t, c.send(t, "POST /v1/links", `{"url": "javascript:alert(1)"}`), 400, fault.InvalidURL, "url")
		requireProblem(t, c.send(t, "POST /v1/links", "url=x", "Content-Type", "application/x-www-form-urlencoded"),
			415, fault.InvalidInput, "")
		requireProblem(t, c.send(t, "POST /v1/links", strings.Repeat(" ", 1<<20+1)), 413, fault.InvalidInput, "")
		requireProblem(t, c.send(t, "GET /v1/links/%00%ff", ""), 404, fault.NotFound, "")
		requireProblem(t, c.send(t, "GET /v1/nothing", ""), 404, fault.NotFound, "")
		answer := c.send(t, "PUT /v1/links", "")
		requireProblem(t, answer, 405, fault.InvalidInput, "")
		require.Equal(t, "GET, POST", answer.Header().Get("Allow"))
	})

	t.Run("keys, scopes, money and strangers", func(t *testing.T) {
		owner, _ := newCaller(1e6)
		f.Link(owner, "not-yours")
		_, stranger := newCaller(0)
		requireProblem(t, stranger.send(t, "POST /v1/links", `{"url": "https://shop.example"}`), 402,
			fault.InsufficientFunds, "")
		unscoped, err := f.Keys.Issue(owner, f.Store.Ent, "Wallet", access.WalletRead)
		require.NoError(t, err)
		for _, line := range []string{
			"GET /v1/links/*", "PATCH /v1/links/*", "DELETE /v1/links/*", "POST /v1/links/*/activate",
			"GET /v1/links/*/stats", "GET /v1/links/*/qr",
		} {
			theirs := strings.Replace(line, "*", "not-yours", 1)
			answer := stranger.send(t, theirs, "{}")
			requireProblem(t, answer, 404, fault.NotFound, "")
			require.Equal(t, stranger.send(t, strings.Replace(line, "*", "unknown", 1), "{}"), answer)
			requireProblem(t, caller{handler, ""}.send(t, theirs, "{"), 401, fault.Unauthenticated, "")
			requireProblem(t, caller{handler, owner.Key + "x"}.send(t, theirs, "{}"), 401, fault.Unauthenticated, "")
			requireProblem(t, caller{handler, unscoped}.send(t, theirs, "{}"), 403, fault.Forbidden, "")
		}
		require.Empty(t, decoded[LinkPage](t, http.StatusOK,
			stranger.send(t, "GET /v1/links?search=https://wp.example/not-yours", "")).Items)
	})
}
