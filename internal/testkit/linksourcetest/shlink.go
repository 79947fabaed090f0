package linksourcetest

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"waypost/internal/edge/routing"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
)

const atom = "2006-01-02T15:04:05-07:00"

// Shlink serves the rows as a Shlink 4 server. A row without a Host is on its default
// domain, s.example. A rule may have one country, one platform and one language.
func Shlink(t testing.TB, rows []linkfile.Row) linksource.Account {
	t.Helper()
	mux := http.NewServeMux()
	mux.HandleFunc("GET /rest/v3/short-urls", func(w http.ResponseWriter, r *http.Request) {
		page, size := number(r, "page", 1), min(number(r, "itemsPerPage", 10), maxPage)
		data, rows := []object{}, ordered(rows, r.URL.Query().Get("orderBy"), page)
		for _, row := range rows[min((page-1)*size, len(rows)):min(page*size, len(rows))] {
			data = append(data, shortURL(row))
		}
		answer(w, http.StatusOK, object{"shortUrls": object{"data": data, "pagination": object{
			"currentPage": page, "pagesCount": (len(rows) + size - 1) / size, "itemsPerPage": size,
			"totalItems": len(rows),
		}}})
	})
	mux.HandleFunc("GET /rest/v3/short-urls/{rest...}", func(w http.ResponseWriter, r *http.Request) {
		code, isRules := strings.CutSuffix(r.PathValue("rest"), "/redirect-rules")
		at := slices.IndexFunc(rows, func(row linkfile.Row) bool {
			return row.Code == code && row.Host == r.URL.Query().Get("domain")
		})
		if !isRules || at < 0 {
			answer(w, http.StatusNotFound, object{
				"type": "https://shlink.io/api/error/short-url-not-found", "status": http.StatusNotFound,
			})
			return
		}
		rules := []object{}
		for i, rule := range routingOf(rows[at]).Rules {
			rules = append(rules, object{"longUrl": rule.URL, "priority": i + 1, "conditions": conditions(rule)})
		}
		answer(w, http.StatusOK, object{"defaultLongUrl": rows[at].URL, "redirectRules": rules})
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Api-Key") != token {
			answer(w, http.StatusUnauthorized, object{
				"type": "https://shlink.io/api/error/invalid-api-key", "status": http.StatusUnauthorized,
			})
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return linksource.Account{Service: linksource.Shlink, URL: server.URL, Token: token}
}

// ordered puts rows that tie in another order on every second page, as a database is free to.
func ordered(rows []linkfile.Row, by string, page int) []linkfile.Row {
	if rows = slices.Clone(rows); page%2 == 0 {
		slices.Reverse(rows)
	}
	field, direction, _ := strings.Cut(by, "-")
	slices.SortStableFunc(rows, func(a, b linkfile.Row) int {
		if direction == "DESC" {
			a, b = b, a
		}
		if field == "shortCode" {
			return strings.Compare(a.Code, b.Code)
		}
		return cmp.Or(a.CreatedAt, &time.Time{}).Compare(*cmp.Or(b.CreatedAt, &time.Time{}))
	})
	return rows
}

func routingOf(row linkfile.Row) *routing.Options { return cmp.Or(row.Routing, new(routing.Options)) }

func shortURL(row linkfile.Row) object {
	total := cmp.Or(row.Clicks, new(int64))
	return object{
		"shortCode": row.Code, "shortUrl": "https://" + cmp.Or(row.Host, "s.example") + "/" + row.Code,
		"longUrl": row.URL,
		"domain":  orNull(row.Host), "title": orNull(row.Title), "tags": append([]string{}, row.Tags...),
		"dateCreated": stamp(cmp.Or(row.CreatedAt, new(time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC))),
			atom),
		"meta": object{
			"validSince": stamp(row.StartsAt, atom), "validUntil": stamp(row.ExpiresAt, atom),
			"maxVisits": row.ClickCap,
		},
		"visitsSummary": object{"total": total, "nonBots": total, "bots": 0},
		"crawlable":     false, "forwardQuery": routingOf(row).ForwardQuery,
		"hasRedirectRules": len(routingOf(row).Rules) > 0,
	}
}

func conditions(rule routing.Rule) (list []object) {
	add := func(kind string, key, value any) {
		list = append(list, object{"type": kind, "matchKey": key, "matchValue": value})
	}
	for _, platform := range rule.Platforms {
		add("device", nil, platform)
	}
	for _, language := range rule.Languages {
		add("language", nil, language)
	}
	for _, country := range rule.Countries {
		add("geolocation-country-code", nil, country)
	}
	if rule.QueryValue != nil {
		add("query-param", rule.QueryName, rule.QueryValue)
	} else if rule.QueryName != "" {
		add("any-value-query-param", rule.QueryName, nil)
	}
	if rule.From != nil {
		add("after-date", nil, stamp(rule.From, atom))
	}
	if rule.Until != nil {
		add("before-date", nil, stamp(rule.Until, atom))
	}
	return list
}
