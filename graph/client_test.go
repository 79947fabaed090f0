package graph_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/graph"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/paymentstest"
)

type vars = map[string]any

// api is an installation behind its real handler.
type api struct {
	*apptest.Fixture
	t        *testing.T
	handler  http.Handler
	operator string
}

func newAPI(t *testing.T, settings ...string) *api {
	t.Helper()
	f := apptest.New(t, append(paymentstest.Start(t).Settings("paystack"), settings...)...)
	operator, err := f.Keys.Issue(f.Platform, f.Store.Ent, "Operator", access.PlatformScopes...)
	require.NoError(t, err)
	return &api{Fixture: f, t: t, handler: graph.NewHandler(f.App), operator: operator}
}

func (a *api) post(token string, body []byte, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(a.t.Context(), http.MethodPost, "/graphql", bytes.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	a.handler.ServeHTTP(response, request)
	return response
}

// try returns the whole reply.
func (a *api) try(token, query string, variables vars, headers ...string) gjson.Result {
	a.t.Helper()
	body, err := json.Marshal(vars{"query": query, "variables": variables})
	require.NoError(a.t, err)
	return gjson.Parse(a.post(token, body, headers...).Body.String())
}

// do returns the value of the one top-level field, which must have no top-level error.
func (a *api) do(token, query string, variables vars) gjson.Result {
	a.t.Helper()
	reply := a.try(token, query, variables)
	require.False(a.t, reply.Get("errors").Exists(), "%s\n%s", query, reply.Raw)
	return reply.Get("data.@values.0")
}

func errorCode(reply gjson.Result) string { return reply.Get("errors.0.extensions.code").String() }

// ask is try for a person, in the tenant that they act in.
func (a *api) ask(who apptest.Person, query string, arguments ...any) gjson.Result {
	a.t.Helper()
	return a.try(who.AccessToken, fmt.Sprintf(query, arguments...), nil, "Waypost-Tenant", idOf(who))
}

// change runs a mutation's call, and returns the code of its first error.
func (a *api) change(who apptest.Person, call string, arguments ...any) string {
	a.t.Helper()
	reply := a.ask(who, "mutation { "+call+" { userErrors { code } } }", arguments...)
	return cmp.Or(errorCode(reply), reply.Get("data.@values.0.userErrors.0.code").String())
}

func idOf(who apptest.Person) string { return ids.Tenant.Format(who.TenantID) }
