package rest

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/testkit/apptest"
)

func TestConversionsAreReportedAndReadBack(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	c, l := caller{NewHandler(f.App), owner.Key}, f.TrackedLink(owner, "=poster", "print")
	const post = "POST /v1/conversions"
	body := `{"kind": "SALE", "eventId": "1", "customerId": "ama", "clickId": "` + f.Click(l) + `", "currency": "GHS", `
	first := decoded[Conversion](t, http.StatusCreated, c.send(t, post, body+`"amount": 4500}`))
	require.Equal(t, &l.ShortURL, first.ShortURL)
	require.True(t, decoded[Conversion](t, http.StatusOK, c.send(t, post, body+`"amount": 4500}`)).Repeated)
	requireProblem(t, c.send(t, post, body+`"amount": 45}`), http.StatusConflict, fault.IdempotencyConflict, "eventId")
	requireProblem(t, c.send(t, post, body+`"amount": 45.5}`), http.StatusBadRequest, fault.InvalidInput, "amount")
	require.Equal(t, http.StatusCreated,
		c.send(t, post, `{"kind": "LEAD", "eventId": "2", "customerId": "kofi", "clickId": null}`).Code)
	require.Contains(t, caller{c.handler, "wp_pub_1"}.send(t, post, body+`"amount": 1}`).Body.String(),
		"secret API key")

	stats := decoded[LinkStats](t, http.StatusOK, c.send(t, "GET /v1/links/"+l.Code+"/stats", ""))
	require.Equal(t, []Money{{Amount: 4500, Currency: "GHS"}}, stats.Revenue)
	require.Equal(t, stats.Results, stats.Breakdowns["utm_source"].Top[0].Results)
	require.Contains(t, c.send(t, "GET /v1/exports/ranking?tag=print&filter=country:GH&filter=utm_term:",
		"").Body.String(),
		l.ShortURL+",,1,0,1,1.0000,45.00\n")
	requireProblem(t, c.send(t, "GET /v1/exports/ranking?filter=colour:red", ""), http.StatusBadRequest,
		fault.InvalidInput, "filter")
	for _, file := range []string{"conversions", "clicks?utm=true"} {
		require.Contains(t, c.send(t, "GET /v1/exports/"+file, "").Body.String(), ",'=poster,")
	}
}
