package explain_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/links/explain"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestAnExplanationFollowsPostgresAndSaysIfRedisDoes(t *testing.T) {
	f := apptest.New(t)
	link := f.Link(f.Tenant(100), "sale").Link
	service := explain.Service{Store: f.Store, Publisher: f.Publisher, Now: f.Now}
	ask := func(q explain.Question) explain.Explanation {
		e, err := service.Explain(t.Context(), link, q)
		require.NoError(t, err)
		return e
	}
	plain := ask(explain.Question{})
	require.Equal(t, "https://shop.example/sale", *plain.Location)
	require.Equal(t, explain.Current, plain.Projection)

	_, err := f.Store.Unscoped.Exec(t.Context(), `UPDATE links SET plan = '{"forwardQuery": true, "passwordHash": "h",
		"rules": [{"countries": ["GH"], "url": "https://gh.example/"}], "variants": [{"weight": 1, "url": "https://a.example/"}]}'`)
	require.NoError(t, err)
	ruled := ask(explain.Question{Country: "gh", Query: "a=1"})
	require.Equal(t, "https://gh.example/?a=1", *ruled.Location)
	require.Equal(t, new(0), ruled.WinningRule)
	require.True(t, ruled.AsksForPassword)
	require.Equal(t, explain.Behind, ruled.Projection)
	split := ask(explain.Question{})
	require.Equal(t, []string{"Fails: the country is not GH."}, split.Rules)
	require.Equal(t, []string{"https://a.example/"}, split.VariantLocations)
	require.Equal(t, 404, ask(explain.Question{Path: "/rest"}).Status)

	_, err = service.Explain(t.Context(), link, explain.Question{Country: "Ghana"})
	require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
	f.RedisServer.Kill()
	require.Equal(t, explain.Unknown, ask(explain.Question{}).Projection)
}
