package linksource_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/edge/routing"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
	"waypost/internal/platform/outbound"
	"waypost/internal/testkit/linksourcetest"
)

// The client does not fetch destinations, which must not keep it from an account.
var client = outbound.New(outbound.Settings{
	Fetch: false, Allow: outbound.Networks{netip.MustParsePrefix("127.0.0.1/32")},
}, "")

var march = time.Date(2024, time.March, 14, 9, 30, 0, 0, time.UTC)

func readAll(ctx context.Context, account linksource.Account) (rows []linkfile.Row, err error) {
	err = linksource.Read(ctx, client, account, func(row linkfile.Row) error {
		rows = append(rows, row)
		return nil
	})
	addTotal := linksource.Totals(client, account)
	for i := range rows {
		rows[i] = addTotal(ctx, rows[i])
	}
	return rows, err
}

func serve(t *testing.T, service string, handler http.HandlerFunc) linksource.Account {
	t.Helper()
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return linksource.Account{Service: service, URL: server.URL, Token: "the-secret"}
}

func manyRows() (rows []linkfile.Row) {
	for i := range 60 {
		rows = append(rows, linkfile.Row{
			Line: i + 1, Host: "old.example", Code: fmt.Sprintf("menü/%02d", i),
			URL:   fmt.Sprintf("https://shop.example/%d", i),
			Title: `C:\u0000`, Tags: []string{"print", "a, b"}, CreatedAt: &march, Clicks: new(int64(i)),
		})
	}
	return rows
}

func TestBitlyGivesEveryGroupAndPage(t *testing.T) {
	want := manyRows()
	want[3].Archived, want[4].Clicks, want[5].ExpiresAt = true, nil, &march
	want[4].UnreadTotal = "old.example/menü/04"
	got, err := readAll(t.Context(), linksourcetest.Bitly(t, want))
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestShlinkGivesEveryPageWithLimitsAndRules(t *testing.T) {
	want := manyRows()
	want[1].StartsAt, want[1].ExpiresAt, want[1].ClickCap = &march, new(march.AddDate(1, 0, 0)), new(int64(500))
	want[2].Routing = &routing.Options{ForwardQuery: true}
	want[59].Routing = &routing.Options{Numbered: 3, Rules: []routing.Rule{
		{
			Number: 1, Platforms: []routing.Platform{routing.IOS}, Countries: []string{"SE"},
			Languages: []string{"sv-se"}, URL: "https://a.example/",
		},
		{Number: 2, QueryName: "from", QueryValue: new("Poster"), From: &march, URL: "https://b.example/"},
		{Number: 3, QueryName: "debug", Until: &march, URL: "https://c.example/"},
	}}
	account := linksourcetest.Shlink(t, want)
	account.URL += "/rest/v3/"
	got, err := readAll(t.Context(), account)
	require.NoError(t, err)
	require.Equal(t, want, got)
}

func TestBitlyGoesOnWithoutTotalsOnceItsQuotaIsSpent(t *testing.T) {
	var totals atomic.Int32
	rows, err := readAll(t.Context(), serve(t, linksource.Bitly, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/v4/groups":
			fmt.Fprint(w, `{"groups":[{"guid":"g"}]}`)
		case r.URL.Path == "/v4/groups/g/bitlinks":
			fmt.Fprint(w,
				`{"links":[{"id":"bit.ly/a","long_url":"https://a.example/","custom_bitlinks":["https://old.example/one","https://old.example/two"]},
				{"id":"bit.ly/gone","is_deleted":true},{"id":"bit.ly/b","long_url":"https://b.example/"},{"id":"bit.ly/c","long_url":"https://c.example/"}]}`)
		case totals.Add(1) == 1:
			fmt.Fprint(w, `{"total_clicks":9}`)
		default:
			http.Error(w, `{"message":"MONTHLY_RATE_LIMIT_EXCEEDED"}`, http.StatusTooManyRequests)
		}
	}))
	require.NoError(t, err)
	require.Equal(t, []linkfile.Row{
		{Line: 1, Host: "bit.ly", Code: "a", URL: "https://a.example/"},
		{Line: 1, Host: "old.example", Code: "one", URL: "https://a.example/", Clicks: new(int64(9))},
		{Line: 1, Host: "old.example", Code: "two", URL: "https://a.example/"},
		{Line: 2, Host: "bit.ly", Code: "b", URL: "https://b.example/", UnreadTotal: "bit.ly/b"},
		{Line: 3, Host: "bit.ly", Code: "c", URL: "https://c.example/", UnreadTotal: "bit.ly/c"},
	}, rows)
	require.EqualValues(t, 2, totals.Load())
}

func TestShlinkGivesLinksThatTieAtAPagesEnd(t *testing.T) {
	want := manyRows()
	want[25].Host, want[25].Code = "other.example", want[24].Code
	got, err := readAll(t.Context(), linksourcetest.Shlink(t, want))
	require.NoError(t, err)
	for i := range got {
		got[i].Line, want[i].Line = 0, 0
	}
	require.ElementsMatch(t, want, got)
}

func TestShlinksOwnCountIsChecked(t *testing.T) {
	rows, err := readAll(t.Context(), serve(t, linksource.Shlink, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"shortUrls":{"data":[{"shortCode":"a","hasRedirectRules":false}],
			"pagination":{"pagesCount":1,"totalItems":2}}}`)
	}))
	require.NoError(t, err)
	require.Len(t, rows, 2)
	require.Contains(t, rows[1].Problem, "Only 1 of the account's links were read. Shlink says that it has 2.")
}

func TestShlinkRulesThatDoNotMapAreReported(t *testing.T) {
	conditions := map[string]string{
		"ip":       `{"type":"ip-address","matchValue":"192.0.2.1"}`,
		"chromeos": `{"type":"device","matchValue":"chromeos"}`,
		"both":     `{"type":"query-param","matchKey":"a","matchValue":"1"},{"type":"query-param","matchKey":"b","matchValue":"2"}`,
	}
	rows, err := readAll(t.Context(), serve(t, linksource.Shlink, func(w http.ResponseWriter, r *http.Request) {
		code := strings.TrimSuffix(strings.TrimPrefix(r.URL.Path, "/rest/v3/short-urls/"), "/redirect-rules")
		switch {
		case r.URL.Path == "/rest/v3/short-urls":
			fmt.Fprint(w,
				`{"shortUrls":{"data":[{"shortCode":"ip"},{"shortCode":"chromeos"},{"shortCode":"both"},{"shortCode":"lost","hasRedirectRules":true},
				{"shortCode":"old","visitsCount":4},{"shortCode":"three","deviceLongUrls":{"android":null,"ios":"https://a.example/"}}],"pagination":{"pagesCount":1}}}`)
		case conditions[code] != "":
			fmt.Fprintf(w, `{"redirectRules":[{"longUrl":"https://a.example/","conditions":[%s]}]}`, conditions[code])
		default:
			http.NotFound(w, r)
		}
	}))
	require.NoError(t, err)
	for i, cause := range []string{"ip-address", "chromeos", "query-param", "did not give"} {
		require.Contains(t, rows[i].Losses[0], cause)
	}
	require.NotContains(t, rows[0].Losses[0], "192.0.2.1")
	require.Equal(t, linkfile.Row{
		Line: 5, Code: "old", Clicks: new(int64(4)), Routing: &routing.Options{ForwardQuery: true},
	}, rows[4])
	require.Equal(t, []routing.Rule{{Number: 1, Platforms: []routing.Platform{routing.IOS}, URL: "https://a.example/"}},
		rows[5].Routing.Rules)
}

func TestBackingOff(t *testing.T) {
	failing := func(retryAfter string, statuses ...int) linksource.Account {
		var calls atomic.Int32
		return serve(t, linksource.Shlink, func(w http.ResponseWriter, _ *http.Request) {
			if call := int(calls.Add(1)); call <= len(statuses) {
				w.Header().Set("Retry-After", retryAfter)
				w.WriteHeader(statuses[call-1])
				return
			}
			fmt.Fprint(w, `{"shortUrls":{"data":[{"shortCode":"a","hasRedirectRules":false}]}}`)
		})
	}
	rows, err := readAll(t.Context(), failing("0", 429, 503, 429, 500))
	require.NoError(t, err)
	require.Len(t, rows, 1)

	_, err = readAll(t.Context(), failing("0", 502, 502, 502, 502, 502, 502, 502))
	require.ErrorContains(t, err, "status 502")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	_, err = readAll(ctx, failing("60", 429))
	require.ErrorIs(t, err, context.DeadlineExceeded)
}

func TestCheckNamesTheCauseButNeverTheToken(t *testing.T) {
	good := linksourcetest.Shlink(t, nil)
	require.NoError(t, linksource.Check(t.Context(), client, good))
	require.NoError(t, linksource.Check(t.Context(), client, linksourcetest.Bitly(t, nil)))
	require.ErrorContains(t, linksource.Check(t.Context(), outbound.New(outbound.Settings{}, ""), good),
		"not on the public internet")

	echoing := func(status int) linksource.Account {
		return serve(t, linksource.Shlink, func(w http.ResponseWriter, r *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, `{"detail":%q}`, r.Header.Get("X-Api-Key"))
		})
	}
	for cause, account := range map[string]linksource.Account{
		"refused the token": {Service: linksource.Shlink, URL: good.URL, Token: "the-secret"},
		"characters":        {Service: linksource.Shlink, URL: good.URL, Token: "the-secret\nx"},
		"no password or query": {
			Service: linksource.Shlink, URL: good.URL + "?apiKey=the-secret", Token: "the-secret",
		},
		"BITLY or SHLINK":         {Service: "DUB", URL: good.URL, Token: "the-secret"},
		"not answer as Shlink do": echoing(http.StatusOK),
		"status 404":              echoing(http.StatusNotFound),
		"redirects":               echoing(http.StatusFound),
		"status 500":              echoing(http.StatusInternalServerError),
	} {
		err := linksource.Check(t.Context(), client, account)
		require.Equal(t, fault.InvalidInput, fault.CodeOf(err), cause)
		require.ErrorContains(t, err, cause)
		require.NotContains(t, err.Error(), "the-secret")
	}
}
