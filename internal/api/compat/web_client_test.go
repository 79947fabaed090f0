package compat_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/testkit/apptest"
)

func TestShlinksWebClientCanCallFromAnotherSite(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	member, stranger := caller{routes(f), f.Tenant(100).Key}, caller{routes(f), ""}
	preflight := stranger.send(t, "OPTIONS /rest/v3/short-urls/menu")
	require.Equal(t, http.StatusNoContent, preflight.Code)
	require.Contains(t, preflight.Header().Get("Access-Control-Allow-Headers"), "X-Api-Key")
	require.Contains(t, preflight.Header().Get("Access-Control-Allow-Methods"), "PATCH")
	for _, who := range []caller{member, stranger} {
		header := who.send(t, "GET /rest/v3/short-urls").Header()
		require.Equal(t, "*", header.Get("Access-Control-Allow-Origin"))
		require.Empty(t, header.Get("Access-Control-Allow-Credentials"))
	}
	require.Empty(t, member.send(t, "GET /v1/links").Header().Get("Access-Control-Allow-Origin"))

	stranger.expect(t, "GET /rest/health", http.StatusOK, `"status":"pass"`, `"version":"4.`)
	stranger.expect(t, "GET /rest/v3/tags", http.StatusUnauthorized)
	member.expect(t, `POST /rest/v3/short-urls {"longUrl":"https://shop.example/","tags":["print"]}`, http.StatusOK)
	member.expect(t, "GET /rest/v3/tags", http.StatusOK, `"data":["print"]`)
	member.expect(t, "GET /rest/v3/domains", http.StatusOK, `"domain":"wp.example","isDefault":true`)
}
