package compat_test

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/api/compat/bitly"
	"waypost/internal/api/compat/shlink"
	"waypost/internal/api/compat/yourls"
	"waypost/internal/api/rest"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/edge/clicklog"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func routes(f *apptest.Fixture) http.Handler {
	mux := http.NewServeMux()
	mux.Handle(shlink.Prefix+"/", shlink.NewHandler(f.App))
	mux.Handle(bitly.Prefix+"/", bitly.NewHandler(f.App))
	mux.Handle(yourls.Path, yourls.NewHandler(f.App))
	mux.Handle(rest.Prefix+"/", rest.NewHandler(f.App))
	return mux
}

type caller struct {
	handler http.Handler
	key     string
}

// send takes "METHOD /path" and perhaps a body after a space. The key goes where the path has KEY, or else in the API's
// header.
func (c caller) send(t *testing.T, line string) *httptest.ResponseRecorder {
	t.Helper()
	parts := append(strings.SplitN(strings.Replace(line, "KEY", c.key, 1), " ", 3), "")
	request, answer := httptest.NewRequestWithContext(t.Context(), parts[0], parts[1], strings.NewReader(parts[2])),
		httptest.NewRecorder()
	switch {
	case strings.Contains(line, "KEY"):
	case strings.HasPrefix(parts[1], shlink.Prefix):
		request.Header.Set("X-Api-Key", c.key)
	default:
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	c.handler.ServeHTTP(answer, request)
	return answer
}

// expect checks the status, and that the body holds each of the texts.
func (c caller) expect(t *testing.T, line string, status int, texts ...string) string {
	t.Helper()
	answer := c.send(t, line)
	require.Equal(t, status, answer.Code, "%s: %s", line, answer.Body)
	for _, text := range texts {
		require.Contains(t, answer.Body.String(), text, line)
	}
	return answer.Body.String()
}

const yourlsJSON = "GET /yourls-api.php?signature=KEY&format=json&action="

// creations make a link to the host that stands for *.
var creations = []string{
	`POST /rest/v3/short-urls {"longUrl": "https://*/1"}`,
	"GET /rest/v3/short-urls/shorten?apiKey=KEY&format=txt&longUrl=https://*/2",
	`POST /v4/shorten {"long_url": "https://*/3"}`, yourlsJSON + "shorturl&url=https://*/4",
	`POST /v1/links {"url": "https://*/5"}`,
}

func TestAdapters(t *testing.T) {
	list := filepath.Join(t.TempDir(), "blocked.txt")
	require.NoError(t, os.WriteFile(list, []byte("harmful.example\n"), 0o600))
	f := apptest.New(t, "BLOCKLIST_FILE="+list)
	handler := routes(f)
	newCaller := func(balance int64) (apptest.Tenant, caller) {
		tenant := f.Tenant(balance)
		return tenant, caller{handler, tenant.Key}
	}

	t.Run("Shlink", func(t *testing.T) {
		tenant, c := newCaller(1e6)
		const urls = "/rest/v3/short-urls"
		c.expect(t,
			"POST "+urls+
				` {"longUrl": "shop.example", "customSlug": "tagged", "tags": ["a"], "maxVisits": 5, "title": null, "crawlable": false,
			"shortCodeLength": null, "deviceLongUrls": {"ios": null}}`, 200, `"domain":null`, `"maxVisits":5`,
			`"forwardQuery":true`)
		c.expect(t, "POST "+urls+` {"longUrl": "shop.example", "pathPrefix": "x"}`, 400, "invalid-data",
			`"invalidElements":["pathPrefix"]`)
		c.expect(t, "POST "+urls+` {"longUrl": "shop.example", "customSlug": "tagged"}`, 400, "non-unique-slug")
		c.expect(t, "POST "+urls+` {"longUrl": ["x"]}`, 400, `["longUrl"]`)
		c.expect(t, "POST "+urls+` [`, 400, "JSON object")
		c.expect(t, "PATCH "+urls+`/tagged {"maxVisits": null}`, 200, `"maxVisits":null`, `"tags":["a"]`)
		visited := f.Link(tenant, "visited")
		f.Visit(visited, 3)
		f.Deliver(clicklog.Event{At: f.Now(), TenantID: tenant.ID, LinkID: visited.ID, UserAgent: []byte("curl/8.0")})
		c.expect(t, "GET "+urls+"/visited", 200, `"visitsSummary":{"bots":1,"nonBots":3,"total":4}`)
		c.expect(t, "GET "+urls+"/visited/visits?itemsPerPage=1", 200, `"potentialBot":true`, `"pagesCount":4`)
		c.expect(t, "GET "+urls+"/visited/visits?itemsPerPage=2&page=2&excludeBots=true", 200, `"itemsInCurrentPage":1`,
			`"totalItems":3`, apptest.Browser)
		c.expect(t, "DELETE "+urls+"/visited/visits", 400, "visits is not supported")
		c.expect(t, "GET "+urls+"?tags[]=a&tags[]=b&domain=DEFAULT", 200, `"totalItems":1`, "tagged")
		c.expect(t, "GET "+urls+"?tags[]=a&tags[]=b&tagsMode=all", 200, `"data":[]`)
		c.expect(t, "GET "+urls+"?endDate=2020-01-01T00:00:00+00:00", 200, `"data":[]`)
		for _, field := range []string{"dateCreated", "shortCode", "longUrl", "title", "visits", "nonBotVisits"} {
			c.expect(t, "GET "+urls+"?itemsPerPage=1&page=2&orderBy="+field+"-DESC", 200, `"shortCode":"tagged"`)
		}
		c.expect(t, "GET "+urls+"?excludePastValidUntil=true", 400, "excludePastValidUntil")
		c.expect(t, "GET /rest/v3/mercure-info", 404, "error/not-found")
	})

	t.Run("Bitly", func(t *testing.T) {
		tenant, c := newCaller(1e6)
		first := c.expect(t,
			`POST /v4/shorten {"long_url": "https://shop.example/once", "domain": "bit.ly", "group_guid": ""}`, 201,
			`"id":"wp.example/`)
		require.Equal(t, first, c.expect(t, `POST /v4/shorten {"long_url": "https://shop.example/once"}`, 200))
		c.expect(t, `POST /v4/bitlinks {"long_url": "shop.example", "deeplinks": [{"app_id": "x"}]}`, 400,
			"INVALID_ARG_DEEPLINKS")
		c.expect(t, `POST /v4/shorten {"long_url": "shop.example", "group_guid": "Ba1bc23dE4F"}`,
			400, "INVALID_ARG_GROUP_GUID")
		f.Visit(f.Link(tenant, "clicks"), 2)
		c.expect(t, "GET /v4/bitlinks/wp.example%2Fclicks", 200, `"long_url":"https://shop.example/clicks"`)
		c.expect(t, "GET /v4/bitlinks/wp.example/clicks/clicks/summary", 200, `"total_clicks":2`)
		c.expect(t, "GET /v4/bitlinks/wp.example/clicks/countries", 200, `{"clicks":2,"value":"unknown"}`)
		c.expect(t,
			"GET /v4/bitlinks/wp.example/clicks/clicks/summary?units=5&unit_reference=2020-01-01T00:00:00%2B0000", 200,
			`"total_clicks":0`)
		require.Equal(t, 3,
			strings.Count(c.expect(t, "GET /v4/bitlinks/wp.example/clicks/clicks?unit=month&units=3", 200,
				`"clicks":2`), `"date"`))
		c.expect(t, "GET /v4/bitlinks/wp.example/clicks/clicks?unit=minute", 400, "INVALID_ARG_UNIT")

		group := ids.Tenant.Format(tenant.ID)
		c.expect(t, "GET /v4/groups", 200, group)
		c.expect(t, "GET /v4/user", 200, group)
		var page struct{ Pagination struct{ Next string } }
		require.NoError(t,
			json.Unmarshal([]byte(c.expect(t, "GET /v4/groups/"+group+"/bitlinks?size=1", 200, "wp.example/clicks")),
				&page))
		c.expect(t, "GET "+strings.TrimPrefix(page.Pagination.Next, "https://app.example"), 200, "/once",
			`"search_after":""`)
		c.expect(t, `PATCH /v4/bitlinks/wp.example/clicks {"archived": true, "title": "Old"}`, 200, `"title":"Old"`)
		require.NotContains(t, c.expect(t, "GET /v4/groups/"+group+"/bitlinks", 200), "wp.example/clicks")
		c.expect(t, "DELETE /v4/bitlinks/wp.example/clicks", 200, `{"links_deleted":[{"id":"wp.example/clicks"}]}`)
		c.expect(t, `POST /v4/expand {"bitlink_id": "wp.example/clicks"}`, 404, "NOT_FOUND")
	})

	t.Run("YOURLS", func(t *testing.T) {
		_, c := newCaller(1e6)
		var body bytes.Buffer
		form := multipart.NewWriter(&body) // As ShareX sends it.
		for name, value := range map[string]string{
			"signature": c.key, "action": "shorturl", "format": "simple", "url": "shop.example/?a&b",
			"keyword": "shared", "title": "",
		} {
			require.NoError(t, form.WriteField(name, value))
		}
		require.NoError(t, form.Close())
		request, answer := httptest.NewRequestWithContext(t.Context(), http.MethodPost, yourls.Path, &body),
			httptest.NewRecorder()
		request.Header.Set("Content-Type", form.FormDataContentType())
		handler.ServeHTTP(answer, request)
		require.Equal(t, "https://wp.example/shared", answer.Body.String())

		c.expect(t, "GET /yourls-api.php?signature=KEY&action=expand&shorturl=https://wp.example/shared", 200,
			"<longurl>https://shop.example/?a&amp;b</longurl>")
		c.expect(t, yourlsJSON+"shorturl&url=shop.example&keyword=shared", 400, `"code":"error:keyword"`)
		c.expect(t, yourlsJSON+"shorturl&url=shop.example&expiry=clock", 400, `\"expiry\" is not supported`)
		c.expect(t, yourlsJSON+"change_keyword", 400, "change_keyword")
		caller{handler, "0123abcd"}.expect(t, yourlsJSON+"stats&timestamp=1", 403, `\"timestamp\" is not supported`)
		c.expect(t, yourlsJSON+"update&shorturl=shared&url=shop.example/new&title=New", 200, "updated")
		c.expect(t, yourlsJSON+"stats&filter=last", 200,
			`"link_1":{"shorturl":"https://wp.example/shared","url":"https://shop.example/new","title":"New"`,
			`"total_links":1`)
		require.NotContains(t, c.expect(t, yourlsJSON+"stats&start=1", 200), `"links"`)
		c.expect(t, yourlsJSON+"delete&shorturl=shared", 200, "deleted")
		c.expect(t, yourlsJSON+"expand&shorturl=shared", 404, `"errorCode":"404"`)
	})

	t.Run("a code may hold slashes and any script", func(t *testing.T) {
		tenant, c := newCaller(1e6)
		l := f.Link(tenant, "to-rename")
		// Only an import makes such a code.
		_, err := f.Store.Unscoped.Exec(t.Context(), `
			WITH reserved AS (INSERT INTO reservations (id, hostname, folded, code, any_case, variant)
				VALUES (gen_random_uuid(), $2, $3, $3, false, '') RETURNING id)
			INSERT INTO links
			SELECT (jsonb_populate_record(l,
				jsonb_build_object('id', reserved.id, 'code', $3::text, 'any_case', false))).*
			FROM links l, reserved WHERE l.id = $1`, l.ID, l.Hostname, "été/促销")
		require.NoError(t, err)
		escaped := url.PathEscape("été/促销")
		for _, line := range []string{
			"GET /v1/links/*", "GET /rest/v3/short-urls/*", "GET /v4/bitlinks/wp.example/*",
			yourlsJSON + "expand&shorturl=*",
		} {
			c.expect(t, strings.Replace(line, "*", escaped, 1), 200, l.URL)
			c.expect(t, strings.Replace(line, "*", url.PathEscape("ÉTÉ/促销"), 1), 404)
		}
		c.expect(t, "GET /v1/links/"+escaped+"/stats?domain=WP.example", 200)
		c.expect(t, "GET /v1/links/"+escaped+"?domain=other.example", 404)
	})

	t.Run("another tenant's code is an unknown one, and scopes apply", func(t *testing.T) {
		owner, _ := newCaller(1e6)
		f.Link(owner, "not-yours")
		_, stranger := newCaller(1e6)
		unscoped, err := f.Keys.Issue(owner, f.Store.Ent, "Wallet", access.WalletRead)
		require.NoError(t, err)
		for _, line := range []string{
			"GET /rest/v3/short-urls/*", "GET /rest/v3/short-urls/*/visits",
			`PATCH /rest/v3/short-urls/* {"title": "x"}`, "DELETE /rest/v3/short-urls/*",
			"GET /v4/bitlinks/wp.example/*", "GET /v4/bitlinks/bit.ly/*/clicks",
			`POST /v4/expand {"bitlink_id": "wp.example/*"}`,
			`PATCH /v4/bitlinks/wp.example/* {"title": "x"}`, "DELETE /v4/bitlinks/wp.example/*",
			yourlsJSON + "expand&shorturl=*", yourlsJSON + "url-stats&shorturl=*",
			yourlsJSON + "update&url=a.example&shorturl=*", yourlsJSON + "delete&shorturl=*",
		} {
			theirs := strings.Replace(line, "*", "not-yours", 1)
			stranger.expect(t, theirs, 404)
			require.Equal(t, stranger.send(t, strings.Replace(line, "*", "unknown", 1)), stranger.send(t, theirs))
			caller{handler, unscoped}.expect(t, theirs, 403, "permission")
		}
		stranger.expect(t, "GET /rest/v3/short-urls", 200, `"totalItems":0`)
		stranger.expect(t, yourlsJSON+"stats", 200, `"total_links":0`)
		stranger.expect(t, "GET /v4/groups/"+ids.Tenant.Format(owner.ID)+"/bitlinks", 404)
	})

	t.Run("a new link is charged and screened", func(t *testing.T) {
		require.NoError(t, f.Screener.SyncFile(t.Context()))
		tenant, c := newCaller(1e6)
		_, penniless := newCaller(0)
		reader, err := f.Keys.Issue(tenant, f.Store.Ent, "Reader", access.LinksRead)
		require.NoError(t, err)
		for _, creation := range creations {
			line, before := strings.Replace(creation, "*", "shop.example", 1), f.Balance(tenant)
			require.Contains(t, strings.ToUpper(c.expect(t, strings.Replace(creation, "*", "harmful.example", 1), 400)),
				"DESTINATION_REFUSED")
			caller{handler, reader}.expect(t, line, 403)
			penniless.expect(t, line, 402)
			require.Equal(t, before, f.Balance(tenant))
			require.Equal(t, 2, c.send(t, line).Code/100)
			require.Less(t, f.Balance(tenant), before)
		}
	})
}

func TestRateLimitsApplyAndKeysStayOutOfTheLog(t *testing.T) {
	f := apptest.New(t, "RATE_LIMITS=on", "RATE_PER_KEY=1")
	var log bytes.Buffer
	defer slog.SetDefault(slog.Default())
	f.Log = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	slog.SetDefault(f.Log)
	handler := routes(f)
	// So that there is something to log.
	_, err := f.Store.Unscoped.Exec(t.Context(), `ALTER TABLE links ADD CONSTRAINT fails CHECK (false)`)
	require.NoError(t, err)
	for _, creation := range creations {
		c, line := caller{handler, f.Tenant(1e6).Key}, strings.Replace(creation, "*", "shop.example", 1)
		require.NotContains(t, c.expect(t, line, 500), "fails")
		limited := c.send(t, line)
		require.Equal(t, http.StatusTooManyRequests, limited.Code)
		require.NotEmpty(t, limited.Header().Get("Retry-After"))
		require.Contains(t, []int{401, 403}, caller{handler, c.key + "x"}.send(t, line).Code)
		require.NotContains(t, log.String(), c.key)
	}
	require.Equal(t, len(creations), strings.Count(log.String(), "a request failed"))
}
