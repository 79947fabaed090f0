package rest

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/billing/wallet"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/identity/apikeys"
	"waypost/internal/links/imports"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

func TestLinksThatBelongToRecords(t *testing.T) {
	f := apptest.New(t)
	handler := NewHandler(f.App)
	list := func(c caller, query string) []string {
		page := decoded[LinkPage](t, http.StatusOK, c.send(t, "GET /v1/links?"+query, ""))
		return each(page.Items, func(l Link) string { return *cmp.Or(l.ExternalID, &l.ShortKey) })
	}

	t.Run("a raced upsert charges once, even from the last of the money", func(t *testing.T) {
		owner := f.Tenant(5)
		c, statuses := caller{handler, owner.Key}, make([]int, 16)
		var all sync.WaitGroup
		for i := range statuses {
			all.Go(func() {
				statuses[i] = c.send(t, "PUT /v1/external/a%2Fb", `{"url": "shop.example",
				"alias": "raced"}`).Code
			})
		}
		all.Wait()
		slices.Sort(statuses)
		require.Equal(t, append(slices.Repeat([]int{200}, 15), 201), statuses)
		require.Zero(t, f.Balance(owner))
		require.Equal(t, []string{"a/b"}, list(c, ""))
	})

	t.Run("an external ID is its link's for good", func(t *testing.T) {
		c, other := caller{handler, f.Tenant(100).Key}, caller{handler, f.Tenant(100).Key}
		const body = `{"url": "shop.example/1", "title": "One", "metadata": {"n": 9007199254740993, "e": 1e3,
			"to": {"a": [true]}}}`
		made := decoded[Link](t, http.StatusCreated, c.send(t, "PUT /v1/external/m1", body))
		//nolint:testifylint // As JSON, the large number would be rounded on both sides.
		require.Equal(t, `{"e":1000,"n":9007199254740993,"to":{"a":[true]}}`, made.Metadata.String())
		require.Equal(t, 1, decoded[Link](t, http.StatusOK, c.send(t, "PUT /v1/external/m1", body)).Revision)
		edited := decoded[Link](t, http.StatusOK, c.send(t, "PUT /v1/external/m1", `{"url": "shop.example/2",
			"title": null}`))
		require.Equal(t, []any{made.ID, "https://shop.example/2", (*string)(nil), made.Metadata, "KEY"},
			[]any{edited.ID, edited.LongURL, edited.Title, edited.Metadata, edited.Origin})
		requireProblem(t, other.send(t, "GET /v1/external/m1", ""), 404, fault.NotFound, "")
		require.Equal(t, 201, other.send(t, "PUT /v1/external/m1", body).Code)

		requireProblem(t, c.send(t, "PUT /v1/external/m1", `{"alias": "other"}`), 400, fault.InvalidInput, "alias")
		for _, change := range []string{`{"externalId": "m2"}`, `{"externalId": null}`} {
			requireProblem(t, c.send(t, "PATCH /v1/links/"+made.ShortKey, change), 400, fault.InvalidInput,
				"externalId")
		}
		for _, bad := range []string{`{"a": "\u0000"}`, `{"a": "` + strings.Repeat("x", 2048) + `"}`, `[1]`} {
			requireProblem(t, c.send(t, "PUT /v1/external/m1", `{"metadata": `+bad+`}`), 400, fault.InvalidInput,
				"metadata")
		}
		require.Equal(t, 200, c.send(t, "DELETE /v1/links/"+made.ShortKey+"?purge=true", "").Code)
		requireProblem(t, c.send(t, "PUT /v1/external/m1", body), 409, fault.ExternalIDTaken, "externalId")
		requireProblem(t, c.send(t, "POST /v1/links", `{"url": "shop.example", "externalId": "m1"}`), 409,
			fault.ExternalIDTaken, "externalId")
	})

	t.Run("a bulk call has the outcomes of single ones, and can be repeated", func(t *testing.T) {
		owner := f.Tenant(5 * 300)
		c, items := caller{handler, owner.Key}, []string{}
		for n := range 303 {
			items = append(items, fmt.Sprintf(`{"url": "shop.example/%d", "externalId": "m%[1]d",
				"metadata": {"n": %[1]d}}`, n))
		}
		items[7] = `{"url": "javascript:1"}`
		send := func(more string, headers ...string) (statuses map[int]int, outcome BulkOutcome) {
			body := `{"links": [` + strings.Join(items, ",") + `]` + more + `}`
			outcome, statuses = decoded[BulkOutcome](t, 200, c.send(t, "POST /v1/links/bulk", body, headers...)),
				map[int]int{}
			for _, item := range outcome.Items {
				statuses[item.Status]++
			}
			return statuses, outcome
		}
		statuses, first := send("", "Idempotency-Key", "k")
		require.Equal(t, map[int]int{201: 300, 400: 1, 402: 2}, statuses)
		require.Equal(t, []any{3, int64(1500), 402}, []any{first.Failed, first.Charged.Amount, first.Items[301].Status})
		require.EqualValues(t, 300,
			f.Count(`SELECT count(*) FROM audit_events WHERE tenant_id = $1 AND action = 'link.create'`, owner.ID))
		record, err := f.Projected(first.Items[0].Link.ShortKey)
		require.NoError(t, err)
		require.Equal(t, "https://shop.example/0", string(record.Location))
		for _, repeat := range [][]string{{"", "Idempotency-Key", "k"}, {`, "upsert": true`}} {
			statuses, again := send(repeat[0], repeat[1:]...)
			require.Equal(t, map[int]int{200: 300, 400: 1, 402: 2}, statuses)
			require.Zero(t, again.Charged.Amount)
		}
		require.Equal(t, []string{"m0", "m1", "m2"}, list(c, "sort=OLDEST&limit=3"))
		for _, query := range []string{"externalId=m42", "metadata=n:42", "search=m42&metadata=n:42&origin=KEY"} {
			require.Equal(t, []string{"m42"}, list(c, query), query)
		}
		require.Empty(t, list(c, "metadata=n:42&metadata=n:43"))
		discrepancies, err := f.Wallets.Verify(f.Platform)
		require.NoError(t, err)
		require.Empty(t, discrepancies)
	})

	t.Run("a bulk call refuses a listed destination", func(t *testing.T) {
		require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, "bad.example", "phishing", ""))
		outcome := decoded[BulkOutcome](t, 200, caller{handler, f.Tenant(100).Key}.send(t, "POST /v1/links/bulk",
			`{"links": [{"url": "good.example"}, {"url": "www.bad.example/x"}, {"url": "https://wp.example/abc"}]}`))
		require.Equal(t, []any{201, fault.DestinationRefused, fault.InvalidURL},
			[]any{outcome.Items[0].Status, outcome.Items[1].Problem.Code, outcome.Items[2].Problem.Code})
	})

	t.Run("hand-made links come first, on every page", func(t *testing.T) {
		person := f.SignUp()
		_, err := f.Wallets.Credit(f.Platform, wallet.Credit{TenantID: person.TenantID, Amount: 100, Note: "x",
			IdempotencyKey: "hand"})
		require.NoError(t, err)
		_, key, err := f.Keys.Create(person, apikeys.Input{Name: "x", Scopes: []access.Scope{access.LinksWrite}})
		require.NoError(t, err)
		c := caller{handler, key}
		for _, n := range []string{"1", "2", "3"} {
			f.Link(person, "hand-"+n)
			require.Equal(t, 201, c.send(t, "PUT /v1/external/key-"+n, `{"url": "shop.example"}`).Code)
		}
		for size := 1; size <= 7; size++ {
			var seen []string
			for cursor := new(""); cursor != nil; {
				query := fmt.Sprintf("sort=HAND_MADE_FIRST&limit=%d&cursor=%s", size, *cursor)
				seen = append(seen, list(c, query)...)
				cursor = decoded[LinkPage](t, 200, c.send(t, "GET /v1/links?"+query, "")).NextCursor
			}
			require.Equal(t, []string{"hand-3", "hand-2", "hand-1", "key-3", "key-2", "key-1"}, seen)
		}
	})

	t.Run("they come in by import, and go out in every format", func(t *testing.T) {
		owner := f.Tenant(100)
		c := caller{handler, owner.Key}
		run := func(file string) Import {
			id := decoded[Import](t, 201, c.send(t, "POST /v1/imports", file)).ID
			job := imports.Job{ID: ids.Import.Parse(id)}
			_, err := f.Imports.Work(f.Platform, job)
			require.NoError(t, err)
			require.Equal(t, 200, c.send(t, "POST /v1/imports/"+id+"/start?updateChanged=true", "").Code)
			_, err = f.Imports.Work(f.Platform, job)
			require.NoError(t, err)
			return decoded[Import](t, 200, c.send(t, "GET /v1/imports/"+id, ""))
		}
		first := run("url,External ID,metadata,code\n" + "https://shop.example/,007,\"{\"\"n\"\":1}\",\n" +
			"https://shop.example/,008,,\nhttps://shop.example/,008,,second\nhttps://shop.example/,009,{oops},\n")
		require.Equal(t, imports.Progress{Created: 2, Failed: 2}, first.Progress)
		require.Equal(t, imports.Progress{Updated: 1}, run("url,externalId\nhttps://shop.example/new,008\n").Progress)
		for _, format := range []string{"csv", "jsonl"} {
			again := run(c.send(t, "GET /v1/exports/links?format="+format, "").Body.String())
			require.Equal(t, imports.Progress{Unchanged: 2}, again.Progress, format)
		}
		type row struct {
			ExternalID string     `parquet:"externalId,optional"`
			Metadata   string     `parquet:"metadata,optional"`
			Origin     string     `parquet:"origin"`
			URL        string     `parquet:"url"`
			ExpiresAt  *time.Time `parquet:"expiresAt"`
		}
		file := c.send(t, "GET /v1/exports/links?format=parquet", "").Body.Bytes()
		rows, err := parquet.Read[row](bytes.NewReader(file), int64(len(file)))
		require.NoError(t, err)
		require.Equal(t, []row{
			{"007", `{"n":1}`, "IMPORT", "https://shop.example/", nil}, {"008", "", "IMPORT",
				"https://shop.example/new", nil},
		}, rows)
	})
}

func TestABulkCallIsKeyedAndPricedAsAWhole(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	tenant := f.Tenant(100)
	send := func(body string) (int, gjson.Result) {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/links/bulk",
			strings.NewReader(body))
		request.Header = http.Header{"Authorization": {"Bearer " + tenant.Key}, "Idempotency-Key": {"send"}}
		answer := httptest.NewRecorder()
		NewHandler(f.App).ServeHTTP(answer, request)
		return answer.Code, gjson.Parse(answer.Body.String())
	}
	send(`{"links": [{"url": "a.example", "externalId": "a"}]}`)
	status, again := send(`{"maxCost": 0, "links": [{"url": "a.example", "externalId": "a"}]}`)
	require.Equal(t, http.StatusOK, status)
	require.Equal(t, "[200]", again.Get("items.#.status").Raw)
	status, _ = send(`{"links": [{"url": "a.example", "externalId": "a"}, {"url": "b.example"}]}`)
	require.Equal(t, http.StatusConflict, status)

	c := caller{NewHandler(f.App), tenant.Key}
	upserted := c.send(t, "POST /v1/links/bulk", `{"upsert": true, "maxCost": 5,
		"links": [{"url": "c.example", "externalId": "a"}, {"url": "c.example", "externalId": ""}]}`)
	require.Equal(t, "[200,400]", gjson.Get(upserted.Body.String(), "items.#.status").Raw)
	require.Equal(t, http.StatusBadRequest, c.send(t, "GET /v1/links?externalId=", "").Code)
	require.EqualValues(t, 95, f.Balance(tenant))
}
