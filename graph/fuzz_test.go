package graph_test

import (
	"encoding/json"
	"strconv"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/graph"
	"waypost/internal/core/access"
	"waypost/internal/testkit/apptest"
)

func fieldsIn(answer gjson.Result) (count int) {
	if answer.IsObject() || answer.IsArray() {
		answer.ForEach(func(_, inner gjson.Result) bool {
			if count += fieldsIn(inner); answer.IsObject() {
				count++
			}
			return true
		})
	}
	return count
}

// FuzzCostLimit holds that no answer has more values than its query was charged for, and that a refusal is small.
func FuzzCostLimit(f *testing.F) {
	for query := range oversized {
		f.Add(query, `{}`)
	}
	f.Add(introspection.Query, `{}`)
	f.Add(`{ __type(name: "Link") { fields { args { type { ofType { inputFields { name } } } } } } }`, `{}`)
	f.Add(`query($n: Int = 1, $b: Boolean!) { links(first: $n) { edges { ...e @include(if: $b) } } }
		fragment e on LinkEdge { node { tags history { url changes { to } } qrCode { text } } }`, `{"n": 9, "b": true}`)
	f.Add(`query($d: DayRange, $by: ClickInterval!) { tenant { stats(days: $d) {
		series(by: $by) { at } previous { series(by: HOUR) { at clicks } } topLinks(first: 3) { clicks } } } }`,
		`{"d": {"first": "2026-01-01", "last": "2026-03-30"}, "by": "HOUR"}`)
	f.Add(`{ tenant { stats(from: "2026-01-01t00:00:00z", to: "2026-04-01T00:00:00Z") { series(by: HOUR) { at } } } }`,
		`{}`)

	fixture := apptest.New(f)
	owner, handler := fixture.Tenant(100), graph.NewHandler(fixture.App)
	for range 5 {
		fixture.Visit(fixture.Link(owner, ""), 2)
	}
	// It may only read, so that no input changes what the next one finds.
	key, err := fixture.Keys.Issue(owner, fixture.Store.Ent, "Reader", access.LinksRead, access.AnalyticsRead)
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, query, variables string) {
		body, err := json.Marshal(vars{"query": query, "variables": json.RawMessage(variables)})
		if err != nil {
			t.Skip("the variables are not JSON")
		}
		reply := (&api{t: t, handler: handler}).post(key, body)
		require.True(t, gjson.Valid(reply.Body.String()))
		require.NotContains(t, reply.Body.String(), `"code":"INTERNAL"`)
		complexity, err := strconv.Atoi(reply.Header().Get("Waypost-Complexity"))
		if err != nil {
			require.Less(t, reply.Body.Len(), 128<<10)
			require.False(t, gjson.Get(reply.Body.String(), "data").Exists())
			return
		}
		require.LessOrEqual(t, complexity, 225_000)
		require.LessOrEqual(t, fieldsIn(gjson.Get(reply.Body.String(), "data")), complexity)
	})
}
