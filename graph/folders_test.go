package graph_test

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/api/rest"
	"waypost/internal/core/access"
	"waypost/internal/core/ids"
	"waypost/internal/identity/apikeys"
	"waypost/internal/links/folders"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestALimitedFoldersLinksShowNowhere(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{
		"Postgres": nil, "ClickHouse": {"CLICKHOUSE_URL=" + testenv.ClickHouse(t)},
	} {
		t.Run(name, func(t *testing.T) { hidesAFolder(t, newAPI(t, settings...)) })
	}
}

func hidesAFolder(t *testing.T, a *api) {
	t.Helper()
	owner, things := a.furnishedTenant()
	insider, outsider := a.Invite(owner, access.Member), a.Invite(owner, access.Member)
	_, key, err := a.Keys.Create(owner, apikeys.Input{
		Name: "Key", Scopes: append(access.Member.Scopes(), access.AuditRead),
	})
	require.NoError(t, err)
	secret := a.LinkTo(owner, "https://merger.example/")
	a.Visit(secret, 7)
	require.NoError(t, a.Clicks.Flush(t.Context()))
	folder, err := a.Folders.Save(owner, nil, folders.Folder{
		Name: "Takeover", Limited: true, Grantees: []uuid.UUID{insider.UserID},
	})
	require.NoError(t, err)
	things["$link"], things["$folder"] = ids.Link.Format(secret.ID), ids.Folder.Format(folder.ID)
	require.Empty(t, a.change(owner, `linkUpdate(id: %q, input: {folderId: %q})`, things["$link"], things["$folder"]))

	const figures = `{ links(filter: {search: "merger"}) { totalCount } tenant { stats { clicks } usage { links } } }`
	for clicks, who := range map[int64]apptest.Person{8: insider, 1: outsider} {
		seen := a.ask(who, figures).Get("data")
		require.Equal(t, clicks, seen.Get("tenant.stats.clicks").Int())
		require.Equal(t, a.ask(who, `{ links { totalCount } }`).Get("data.links.totalCount").Int(),
			seen.Get("tenant.usage.links").Int())
		require.Equal(t, clicks/8, seen.Get("links.totalCount").Int())
	}
	require.EqualValues(t, 1, a.ask(owner, `{ links(filter: {folderId: %q}) { totalCount } }`, things["$folder"]).
		Get("data.links.totalCount").Int())

	unknown := maps.Clone(things)
	unknown["$link"] = ids.Link.Format(uuid.New())
	hidden := func(where, text string) {
		for _, word := range []string{secret.Code, "merger", "Takeover", things["$link"], things["$folder"]} {
			require.NotContains(t, text, word, where)
		}
	}
	for _, token := range []string{outsider.AccessToken, key} {
		for field, op := range operations {
			if strings.Contains(op.call, "$link") {
				require.Equal(t, a.try(token, op.document(field, unknown), nil).Raw,
					a.try(token, op.document(field, things), nil).Raw, field)
			} else if !strings.HasPrefix(field, "Mutation.") {
				hidden(field, a.try(token, op.document(field, things), nil).Raw)
			}
		}
	}

	a.Advance(time.Minute)
	for _, path := range []string{"/v1/links", "/v1/events", "/v1/exports/links", "/v1/exports/clicks", "/v1/stats"} {
		get := func(token string) string {
			request, reply := httptest.NewRequestWithContext(t.Context(), http.MethodGet, path, nil),
				httptest.NewRecorder()
			request.Header.Set("Authorization", "Bearer "+token)
			rest.NewHandler(a.App).ServeHTTP(reply, request)
			require.Equal(t, http.StatusOK, reply.Code, "%s: %s", path, reply.Body)
			return reply.Body.String()
		}
		hidden(path, get(key))
		require.Contains(t, get(insider.AccessToken), secret.Code, path)
	}

	page := a.ask(owner, `mutation { statsShareCreate { url } }`).Get("data.statsShareCreate.url").String()
	shared := a.do("", `query($token: String!) { sharedStats(token: $token) { stats { clicks } } }`,
		vars{"token": page[strings.LastIndex(page, "/")+1:]})
	require.EqualValues(t, 1, shared.Get("stats.clicks").Int())
}
