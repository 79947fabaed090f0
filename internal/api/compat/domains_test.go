package compat_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/domains"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestACodeFindsTheSameLinkWhateverTheDefaultDomain(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	c := caller{routes(f), owner.Key}
	first := f.Link(owner, "promo")
	added, err := f.Domains.Add(owner, "go.example", false)
	require.NoError(t, err)
	f.DNS.Set(added.Records[0].Name, "TXT", added.Records[0].Value)
	_, err = f.Domains.Verify(owner, added.ID)
	require.NoError(t, err)
	_, err = f.Domains.Update(owner, added.ID, domains.Edit{IsDefault: new(true)})
	require.NoError(t, err)

	const yourls = "GET /yourls-api.php?signature=KEY&format=json&shorturl=promo&action="
	for _, read := range []string{
		"GET /v1/links/promo", "GET /rest/v3/short-urls/promo", "GET /v4/bitlinks/bit.ly/promo", yourls + "expand",
	} {
		c.expect(t, read, 200, first.ShortURL)
	}

	_, err = f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "https://shop.example/new"}, Alias: "promo",
	})
	require.NoError(t, err)
	for _, remove := range []string{
		"DELETE /v1/links/promo?purge=true", "DELETE /rest/v3/short-urls/promo", "DELETE /v4/bitlinks/bit.ly/promo",
		yourls + "delete",
	} {
		c.expect(t, remove, 400, "go.example/promo", apptest.Host+"/promo")
	}
	c.expect(t, "GET /rest/v3/short-urls", 200, `"domain":"go.example"`, `"domain":"`+apptest.Host+`"`)
	c.expect(t, "DELETE /v1/links/promo?purge=true&domain=go.example", 200)
	c.expect(t, "GET /v1/links/promo", 200, first.ShortURL)
}
