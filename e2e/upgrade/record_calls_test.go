//go:build record

package upgrade

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"waypost/e2e/harness"
)

func visit(url string, headers ...string) call {
	c := call{Name: strings.Join(append([]string{"visit", url}, headers...), " "), Method: http.MethodGet, URL: url}
	c.Header = map[string]string{"User-Agent": harness.Browser, "X-Forwarded-For": "192.0.2.1"}
	for pair := range slices.Chunk(headers, 2) {
		c.Header[pair[0]] = pair[1]
	}
	return c
}

func visits() (calls []call) {
	for path := range strings.FieldsSeq(`plain PLAIN plain?qr plain+ expired moved-on lasting scheduled capped roomy
		locked
		forwards/deep/er?x=1 carded split ruled ruled?from=mail edited stopped deleted archived never-made reported
		phishy
		on-a-list let-through flood-one cleared of-suspended gone-long-ago erase-me`) {
		calls = append(calls, visit(shortURL+"/"+path))
	}
	for path := range strings.FieldsSeq(`/ /caf%C3%A9 /a/B.c /over /never-made /.well-known/assetlinks.json
		/.well-known/apple-app-site-association`) {
		calls = append(calls, visit("https://"+brandedHost+path))
	}
	for _, guess := range []string{"open+sesame", "wrong"} {
		c := visit(shortURL+"/locked", "Content-Type", "application/x-www-form-urlencoded")
		c.Name, c.Method, c.Body = "give the password "+guess, http.MethodPost, "password="+guess
		calls = append(calls, c)
	}
	return append(calls,
		visit("https://old.acme.example/removed"),
		visit(shortURL+"/plain", "Referer", "https://news.example/story?id=1", "Accept-Language", "de"),
		visit(shortURL+"/plain", "User-Agent", "curl/8.0.0"),
		visit(shortURL+"/carded", "User-Agent", "Slackbot-LinkExpanding 1.0"),
		visit(shortURL+"/split", "X-Forwarded-For", "192.0.2.2"),
		visit(shortURL+"/split", "X-Forwarded-For", "192.0.2.3"),
		visit(shortURL+"/ruled", "X-Forwarded-For", "198.51.100.1", "Accept-Language", "fr"),
		visit(shortURL+"/ruled", "User-Agent", "Mozilla/5.0 (iPhone; CPU iPhone OS 17_0 like Mac OS X) Safari/604.1"),
	)
}

// notSelected are the fields that change with the hour or with the call itself, and those that have calls of their own.
var notSelected = strings.Fields(`Link.stats Link.recentDays Link.qrCode Link.explain Tenant.stats Tenant.statement
	Domain.stats Usage.clicks Usage.botClicks Usage.botShare Standing.linksToday ApiKey.lastUsedAt
	PageInfo.endCursor LinkEdge.cursor Case.clicksPerMinute CaseFile.trend CaseFile.destinations
	Feed.syncedAt Feed.callsThisMonth Domain.checkedAt Domain.dnsAnswers Domain.findings`)

// selectAll selects every other field of a type, to any depth.
func selectAll(schema value, typeName string) string {
	types := schema.at("types").list()
	var selected []string
	for _, field := range types[slices.IndexFunc(types, func(t value) bool { return t.text("name") == typeName })].
		at("fields").list() {
		name, inner := field.text("name"), field.at("type")
		for inner.at("ofType").any != nil {
			inner = inner.at("ofType")
		}
		if slices.Contains(notSelected, typeName+"."+name) {
			continue
		}
		if inner.text("kind") == "OBJECT" {
			name += selectAll(schema, inner.text("name"))
		}
		selected = append(selected, name)
	}
	return " { " + strings.Join(selected, " ") + " }"
}

func (r *recorder) reads(schema value) (calls []call) {
	for _, read := range []struct{ as, field, typeName string }{
		{"owner", "viewer", "Viewer"},
		{"owner", "tenant", "Tenant"},
		{"key", "links(first: 30)", "LinkConnection"},
		{"key", "links(first: 5, filter: {deleted: true})", "LinkConnection"},
		{"key", "links(first: 5, filter: {archived: true})", "LinkConnection"},
		{"Careless", "links(first: 5)", "LinkConnection"},
		{"firstKey", "links(first: 5)", "LinkConnection"},
		{"key", "domains", "Domain"},
		{"key", "imports", "Import"},
		{"", "service", "Service"},
		{"", `signUpToken(token: "${invitation}")`, "SignUpToken"},
		{"operator", "staff", "StaffMember"},
		{"operator", "tenants(first: 20)", "TenantAccountConnection"},
		{"operator", "cases(first: 10)", "CaseList"},
		{"operator", "cases(first: 10, closed: true)", "CaseList"},
		{"operator", "evidence(first: 20)", "EvidenceConnection"},
		{"operator", "waves", "Wave"},
		{"operator", "listEntries(list: BLOCK)", "ListEntryConnection"},
		{"operator", "listEntries(list: ALLOW)", "ListEntryConnection"},
		{"operator", "feeds", "Feed"},
		{"operator", "probes", "Probe"},
	} {
		name := strings.TrimSpace(read.as + " reads " + read.field)
		calls = append(calls, graphQL(name, read.as, "{ "+read.field+selectAll(schema, read.typeName)+" }"))
	}
	return slices.Concat(calls, r.readsOfClicks(), []call{
		graphQL("read the statement", "key", fmt.Sprintf(`{ tenant { statement(month: %q) %s } }`,
			r.Began.Format("2006-01"), selectAll(schema, "Statement"))),
		graphQL("search", "readOnlyKey", `{ links(filter: {search: "menu", tags: ["spring"]}) { edges { node {
			code } } } }`),
		graphQL("sort by clicks", "key", `{ links(first: 1, sort: MOST_CLICKED) { edges { node { code clicks } } } }`),
		graphQL("use a revoked key", "revokedKey", `{ tenant { id } }`),
		graphQL("explain a link", "key", `{ link(id: "${edited}") { qrCode { text warnings }
			explain(visit: {country: "GH"}) { status location cacheControl } } }`),
		get("list links", "/v1/links"),
		get("read a link", "/v1/links/ruled"),
		get("read a branded link", "/v1/links/a%2FB.c?domain="+brandedHost),
		get("read another's link", "/v1/links/reported"),
		get("draw a QR code", "/v1/links/plain/qr"),
		get("read an import", "/v1/imports/${doneImport}"),
		get("read an import's failures", "/v1/imports/${doneImport}/failures.csv"),
		get("export links as CSV", "/v1/exports/links?format=csv"),
		get("export links as JSON Lines", "/v1/exports/links?format=jsonl"),
		shlink("list", http.MethodGet, "?tags[]=spring", ""),
		shlink("read", http.MethodGet, "/roomy", ""),
		get("Bitly: read", "/v4/bitlinks/short.test/plain"),
		get("Bitly: list", "/v4/groups/${tenant}/bitlinks?tags=spring"),
		get("Bitly: user", "/v4/user"),
		get("Bitly: groups", "/v4/groups"),
		rest("Bitly: expand", "key", http.MethodPost, "/v4/expand", `{"bitlink_id": "bit.ly/plain"}`),
		yourls("expand&shorturl=plain"),
		yourls("url-stats&shorturl=plain&format=json"),
		yourls("stats&filter=top&limit=1&format=json"),
		yourls("db-stats&format=json"),
	})
}

// readsOfClicks name their days, which then mean the same in any year.
func (r *recorder) readsOfClicks() []call {
	day := func(offset int) string { return r.Began.AddDate(0, 0, offset).Format(time.DateOnly) }
	figures := `clicks botClicks scans estimatedVisitors series(by: MONTH) { at clicks }`
	for dimension := range strings.FieldsSeq(`COUNTRY REFERRER DEVICE BROWSER OS REGION CITY LANGUAGE VARIANT ENTRY`) {
		figures += fmt.Sprintf(` %s: breakdown(by: %[1]s) { value clicks }`, dimension)
	}
	all := fmt.Sprintf(`stats(days: {first: %q, last: %q}) { %s }`, day(-130), day(1), figures)
	week := fmt.Sprintf(`days: {first: %q, last: %q}`, day(-5), day(1))
	from, to := day(-5)+"T00:00:00Z", day(2)+"T00:00:00Z"
	bitly := "?unit=day&units=5&unit_reference=" + to
	return []call{
		graphQL("a workspace's clicks", "key", `{ tenant { `+all+` } }`),
		graphQL("a link's clicks", "key", `{ link(id: "${plain}") { `+all+` } }`),
		graphQL("the domains' clicks", "key", `{ domains { hostname stats(`+week+`) { clicks } } }`),
		graphQL("the top links", "key", `{ tenant { stats(`+week+`) { topLinks(first: 1) { shortUrl clicks } } } }`),
		graphQL("filtered clicks", "key", `{ link(id: "${plain}") { stats(`+week+`, filter: [{by: CITY,
			value: "Kumasi, GH"}]) {
			clicks csv(by: DAY) recent { at country city referrer device browser os } } } }`),
		graphQL("a shared workspace", "", `{ sharedStats(token: "${tenantShare}") { title stats(`+week+`) { clicks }
			} }`),
		graphQL("a shared link", "", `{ sharedStats(token: "${linkShare}") { title stats(`+week+`) { clicks } } }`),
		get("a link's statistics", "/v1/links/plain/stats?from="+from+"&to="+to),
		get("export clicks", "/v1/exports/clicks?from="+from+"&to="+to),
		shlink("visits", http.MethodGet, "/plain/visits?startDate="+from+"&endDate="+to, ""),
		get("Bitly: clicks", "/v4/bitlinks/short.test/plain/clicks"+bitly),
		get("Bitly: summary", "/v4/bitlinks/short.test/plain/clicks/summary"+bitly),
		get("Bitly: countries", "/v4/bitlinks/short.test/plain/countries"+bitly),
		get("Bitly: referrers", "/v4/bitlinks/short.test/plain/referrers"+bitly),
	}
}

// writes are the examples of the release's docs, and then calls that go on from what is stored.
func writes() []call {
	const made = `{ link { shortUrl url } userErrors { code field message } }`
	create := func(name, input string) call {
		return graphQL(name, "key", `mutation { linkCreate(input: {`+input+`}) `+made+` }`)
	}
	finish := func(name, token string) call {
		return graphQL(name, "", `mutation { signUpComplete(input: {token: "${`+token+`}", name: "New",
			password: "`+password+`"}) { accessToken userErrors { code } } }`)
	}
	return []call{
		graphQL("api.md: create", "key", `mutation {
			linkCreate(input: {url: "https://example.com/menu", alias: "menu", idempotencyKey: "poster-1"}) {
				link { id shortUrl } resolvableWithinSeconds userErrors { code field message } } }`),
		graphQL("api.md: read", "key", `query { tenant { wallet { balance { amount currency } } } links(first: 1) {
			edges { node { shortUrl clicks stats { breakdown(by: COUNTRY) { value clicks } } } } pageInfo {
			hasNextPage } } }`),
		create("api.md: a first link", `url: "https://example.com/", alias: "hello"`),
		create("links.md: rules", `url: "https://shop.example/app", rules: [
			{platforms: [IOS], url: "https://apple-store.example/app"}
			{countries: ["CI", "SN"], languages: ["fr"], url: "https://shop.example/fr/app"}]`),
		graphQL("webhooks.md: create", "key", `mutation { webhookCreate(input: {url: "https://hooks.acme.example/new",
			events: [LINK_CREATED, CLICKS_COUNTED]}) { secret webhook { id } userErrors { message } } }`),
		rest("rest.md: create", "key", http.MethodPost, "/v1/links",
			`{"url": "https://example.com/", "alias": "spring"}`),
		rest("rest.md: a wrong field", "key", http.MethodPost, "/v1/links",
			`{"url": "https://example.com/", "slug": "x"}`),
		rest("rest.md: no scope", "readOnlyKey", http.MethodDelete, "/v1/links/spring", ""),
		rest("rest.md: no key", "", http.MethodGet, "/v1/links", ""),
		rest("rest.md: edit", "key", http.MethodPatch, "/v1/links/spring", `{"title": "Spring", "tags": ["a"]}`),
		rest("rest.md: deactivate", "key", http.MethodDelete, "/v1/links/spring", ""),
		rest("rest.md: activate", "key", http.MethodPost, "/v1/links/spring/activate", ""),
		rest("rest.md: delete", "key", http.MethodDelete, "/v1/links/spring?purge=true", ""),
		shlink("create", http.MethodPost, "", `{"longUrl": "https://example.com/s", "customSlug": "by-shlink"}`),
		shlink("edit", http.MethodPatch, "/by-shlink", `{"title": "Edited", "maxVisits": 9}`),
		shlink("delete", http.MethodDelete, "/by-shlink", ""),
		rest("Bitly: create", "key", http.MethodPost, "/v4/bitlinks",
			`{"long_url": "https://example.com/b", "keyword": "by-b"}`),
		rest("Bitly: edit", "key", http.MethodPatch, "/v4/bitlinks/short.test/by-b", `{"title": "Edited"}`),
		rest("Bitly: delete", "key", http.MethodDelete, "/v4/bitlinks/short.test/by-b", ""),
		yourls("shorturl&url=https://example.com/y&keyword=by-y&format=json"),
		yourls("update&shorturl=by-y&url=https://example.com/z&format=json"),
		yourls("delete&shorturl=by-y&format=json"),

		create("repeat a stored idempotency key", `url: "https://shop.example/plain", alias: "plain",
			idempotencyKey: "door",
			title: "Menu, \"new\" ☕", tags: ["posters", "spring"], notes: "=On the door"`),
		create("misuse a stored idempotency key", `url: "https://shop.example/other", idempotencyKey: "door"`),
		create("reuse a link", `url: "https://shop.example/third", reuseExisting: true`),
		create("ask for a deleted workspace's code", `url: "https://example.com/", alias: "gone-long-ago"`),
		create("link to a listed site", `url: "https://listed.example/other"`),
		create("link to a feed's entry", `url: "https://malware.example/payload.exe"`),
		graphQL("restore a version", "key", `mutation { linkRestore(id: "${edited}", revision: 2) `+made+` }`),
		graphQL("undelete", "key", `mutation { linkUndelete(id: "${deleted}") `+made+` }`),
		finish("accept an invitation", "invitation"),
		finish("finish a sign-up", "signUp"),
		graphQL("the balance after all that", "key", `{ tenant { wallet { balance { amount } } } }`),
		graphQL("start an import", "key", `mutation { importStart(id: "${readyImport}") { userErrors { code } } }`),
	}
}

func get(name, path string) call { return rest(name, "key", http.MethodGet, path, "") }

func shlink(name, method, path, body string) call {
	c := rest("Shlink: "+name, "", method, "/rest/v3/short-urls"+path, body)
	c.Header["X-Api-Key"] = "${key}"
	return c
}

func yourls(action string) call {
	return rest("YOURLS: "+action, "", http.MethodGet, "/yourls-api.php?signature=${key}&action="+action, "")
}
