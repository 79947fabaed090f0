package linksourcetest

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
)

// Bitly serves the rows as an account with two groups. A row without a Host is on bit.ly, and one
// without Clicks has no total to be found. It has the free plan's quota of calls for the month.
func Bitly(t testing.TB, rows []linkfile.Row) linksource.Account {
	t.Helper()
	return BitlyWithQuota(t, rows, 1000)
}

// BitlyWithQuota is Bitly with so many calls left.
func BitlyWithQuota(t testing.TB, rows []linkfile.Row, quota int32) linksource.Account {
	t.Helper()
	var calls atomic.Int32
	groups := map[string][]linkfile.Row{"Bg1": rows[:len(rows)/2], "Bg2": rows[len(rows)/2:]}
	totals := map[string]*int64{}
	for _, row := range rows {
		totals[bitlinkID(row)] = row.Clicks
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v4/groups", func(w http.ResponseWriter, _ *http.Request) {
		answer(w, http.StatusOK, object{
			"groups": []object{{"guid": "Bg1", "is_active": true}, {"guid": "Bg2", "is_active": true}},
		})
	})
	mux.HandleFunc("GET /v4/groups/{guid}/bitlinks", func(w http.ResponseWriter, r *http.Request) {
		listBitlinks(w, r, groups[r.PathValue("guid")])
	})
	mux.HandleFunc("GET /v4/bitlinks/{rest...}", func(w http.ResponseWriter, r *http.Request) {
		id, isSummary := strings.CutSuffix(r.PathValue("rest"), "/clicks/summary")
		if !isSummary || totals[id] == nil {
			answer(w, http.StatusNotFound, object{"message": "NOT_FOUND", "resource": "bitlinks"})
			return
		}
		answer(w, http.StatusOK, object{"total_clicks": totals[id], "unit": r.URL.Query().Get("unit"), "units": -1})
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer "+token {
			answer(w, http.StatusForbidden, object{"message": "FORBIDDEN"})
			return
		}
		if calls.Add(1) > quota {
			answer(w, http.StatusTooManyRequests, object{"message": "API_USAGE_LIMIT_EXCEEDED"})
			return
		}
		mux.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return linksource.Account{Service: linksource.Bitly, URL: server.URL, Token: token}
}

func bitlinkID(row linkfile.Row) string { return cmp.Or(row.Host, "bit.ly") + "/" + row.Code }

func listBitlinks(w http.ResponseWriter, r *http.Request, rows []linkfile.Row) {
	const layout = "2006-01-02T15:04:05-0700"
	if archived := r.URL.Query().Get("archived"); archived != "both" {
		rows = slices.DeleteFunc(slices.Clone(rows), func(row linkfile.Row) bool {
			return row.Archived != (archived == "on")
		})
	}
	start := min(number(r, "search_after", 0), len(rows))
	end := min(start+min(number(r, "size", 50), maxPage), len(rows))
	links, cursor := []object{}, ""
	for _, row := range rows[start:end] {
		link := object{
			"id": bitlinkID(row), "link": "https://" + (&url.URL{Path: bitlinkID(row)}).EscapedPath(),
			"long_url": row.URL, "title": row.Title,
			"tags": append([]string{}, row.Tags...), "created_at": stamp(row.CreatedAt, layout),
			"archived": row.Archived, "custom_bitlinks": []string{},
		}
		if row.ExpiresAt != nil {
			link["expiration_at"] = stamp(row.ExpiresAt, layout)
		}
		links = append(links, link)
	}
	if end < len(rows) {
		cursor = strconv.Itoa(end)
	}
	answer(w, http.StatusOK, object{"links": links, "pagination": object{"search_after": cursor, "size": end - start}})
}
