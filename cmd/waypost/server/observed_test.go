package server

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/core/telemetry"
	"waypost/internal/platform/nodes"
	"waypost/internal/testkit/apptest"
)

func send(t *testing.T, handler http.Handler, method, path, token, body string) *httptest.ResponseRecorder {
	t.Helper()
	request, answer := httptest.NewRequestWithContext(t.Context(), method, path, strings.NewReader(body)),
		httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set("Content-Type", "application/json")
	handler.ServeHTTP(answer, request)
	return answer
}

func TestARequestIsLoggedByItsRouteAndAFaultByItsRequest(t *testing.T) {
	f, logged := apptest.New(t), &bytes.Buffer{}
	log := telemetry.Logger(slog.New(slog.NewJSONHandler(logged, nil)))
	defer slog.SetDefault(slog.Default())
	slog.SetDefault(log)
	handler, key := telemetry.Requests(routes(f.App, Settings{}), nil, log, f.Metrics), f.Tenant(0).Key

	for path, route := range map[string]string{
		"/v1/links/private-id?private=1":       "/v1/links/{key}",
		"/v1/private":                          "/",
		"/rest/v3/short-urls/private?apiKey=x": "/rest/v3/short-urls/{code...}",
		"/yourls-api.php?signature=private":    "/yourls-api.php",
	} {
		logged.Reset()
		answer := send(t, handler, http.MethodGet, path, key, "")
		require.Equal(t, 1, strings.Count(logged.String(), "\n"), path)
		require.Equal(t, route, gjson.Get(logged.String(), "route").String())
		require.Equal(t, answer.Header().Get("X-Request-Id"), gjson.Get(logged.String(), "request_id").String())
		for _, secret := range []string{"private", key, "192.0.2.1"} {
			require.NotContains(t, logged.String(), secret)
		}
	}

	_, err := f.Store.Unscoped.Exec(t.Context(), `DROP VIEW tenant_links; ALTER TABLE links RENAME TO gone`)
	require.NoError(t, err)
	logged.Reset()
	answer := send(t, handler, http.MethodPost, "/graphql", key, `{"query": "{ private: links { totalCount } }"}`)
	id := answer.Header().Get("X-Request-Id")
	require.Equal(t, id, gjson.Get(answer.Body.String(), "errors.0.extensions.requestId").String())
	lines := gjson.Get(logged.String(), "..#.request_id").Value()
	require.Equal(t, []any{id, id}, lines, "the error's line, and the request's")
	require.JSONEq(t, `["WARN", "query links", 200, "failed"]`,
		gjson.Get(logged.String(), "..1.[level,operation,status,outcome]").Raw)

	answer = send(t, handler, http.MethodGet, "/v1/links", key, "")
	require.Equal(t, http.StatusInternalServerError, answer.Code)
	require.Contains(t, answer.Body.String(), answer.Header().Get("X-Request-Id"))
}

func TestANodeIsListedUntilItLeavesNothingBehind(t *testing.T) {
	f := apptest.New(t)
	handler := routes(f.App, Settings{IngestToken: "token"})
	report := func(token, body string) int {
		return send(t, handler, http.MethodPost, nodes.ReportPath, token, body).Code
	}
	listed := func() []nodes.Node {
		all, err := f.Nodes.List(f.Platform)
		require.NoError(t, err)
		for i := range all {
			all[i].HeardAt = time.Time{}
		}
		return all
	}
	require.Equal(t, http.StatusUnauthorized, report("other", `{"name": "a"}`))
	require.Equal(t, http.StatusBadRequest, report("token", `{"name": "a b"}`))
	require.Equal(t, http.StatusBadRequest, report("token", `{"name": "a", "backlogBytes": -1}`))

	require.Equal(t, http.StatusNoContent, report("token", `{"name": "a", "backlogBytes": 5, "stopping": true}`))
	f.Advance(2 * time.Minute)
	report("token", `{"name": "b", "backlogBytes": 9}`)
	report("token", `{"name": "b", "backlogBytes": 7}`)
	require.NoError(t, f.Nodes.Purge(t.Context()))
	require.Equal(t, []nodes.Node{{Name: "b", BacklogBytes: 7}, {Name: "a", BacklogBytes: 5, Silent: true}}, listed())

	report("token", `{"name": "b", "stopping": true}`)
	require.Len(t, listed(), 1)
	f.Advance(7 * 24 * time.Hour)
	require.NoError(t, f.Nodes.Purge(t.Context()))
	require.Empty(t, listed())
}
