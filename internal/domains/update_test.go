package domains_test

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/edge/projection"
	"waypost/internal/links"
)

func TestSettingsShapeNewLinks(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	d := f.prove(owner, host)
	require.Empty(t, codeOf(f.Domains.Update(owner, d.ID, domains.Edit{
		IsDefault: new(true), EasyCodes: new(true), CodeLength: new(12),
	})))
	in := links.CreateInput{Settings: links.Settings{URL: "shop.example"}, ReuseExisting: true}
	created, err := f.Links.Create(owner, in)
	require.NoError(t, err)
	require.Regexp(t, `^https://go\.acme\.example/[2-9a-hjkmnp-z]{12}$`, created.ShortURL)
	require.True(t, created.AnyCase)
	again, err := f.Links.Create(owner, in)
	require.NoError(t, err)
	require.Equal(t, created.ID, again.ID)
	require.Equal(t, "wp.example", f.Link(f.Tenant(0), "").Hostname)

	require.NoError(t, f.Domains.Remove(owner, d.ID))
	require.Equal(t, "wp.example", f.Link(owner, "").Hostname)
}

func TestFallbacksAndButtonsAreDestinations(t *testing.T) {
	t.Parallel()
	blocklist := filepath.Join(t.TempDir(), "blocklist")
	require.NoError(t, os.WriteFile(blocklist, []byte("bad.example\nhttps://host.example/r/phish\n"), 0o600))
	f := newFixture(t, "BLOCKLIST_FILE="+blocklist)
	owner := f.Tenant(0)
	d := f.prove(owner, host)
	page := func(p projection.Page) domains.Edit { return domains.Edit{Pages: projection.Pages{"expired": p}} }
	svg := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte("<svg/>"))
	for _, c := range []struct {
		edit  domains.Edit
		code  fault.Code
		field string
	}{
		{domains.Edit{FallbackURL: new("https://{code}.old.example/")}, fault.InvalidURL, "fallbackUrl"},
		{domains.Edit{FallbackURL: new("https://old.example{code}")}, fault.InvalidURL, "fallbackUrl"},
		{domains.Edit{FallbackURL: new("{code}")}, fault.InvalidURL, "fallbackUrl"},
		{domains.Edit{FallbackURL: new(host + "/x/{code}")}, fault.InvalidURL, "fallbackUrl"},
		{domains.Edit{FallbackURL: new("bad.example/{code}")}, fault.DestinationRefused, "fallbackUrl"},
		{domains.Edit{FallbackURL: new("host.example/r/{code}")}, fault.DestinationRefused, "fallbackUrl"},
		{domains.Edit{RootURL: new("wp.example/x")}, fault.InvalidURL, "rootUrl"},
		{domains.Edit{CodeLength: new(0)}, fault.InvalidInput, "codeLength"},
		{domains.Edit{AssetLinks: new("{}")}, fault.InvalidInput, "assetLinks"},
		{domains.Edit{AppleAssociation: new("{oops")}, fault.InvalidInput, "appleAppSiteAssociation"},
		{
			page(projection.Page{ButtonLabel: "Go", ButtonURL: "javascript:alert(1)"}), fault.InvalidURL,
			"expiredPage.buttonUrl",
		},
		{
			page(projection.Page{ButtonLabel: "Go", ButtonURL: "bad.example"}), fault.DestinationRefused,
			"expiredPage.buttonUrl",
		},
		{page(projection.Page{Colour: "red;}"}), fault.InvalidInput, "expiredPage.colour"},
		{page(projection.Page{Logo: svg}), fault.InvalidInput, "expiredPage.logo"},
		{page(projection.Page{Title: strings.Repeat("x", 101)}), fault.InvalidInput, "expiredPage.title"},
	} {
		_, err := f.Domains.Update(owner, d.ID, c.edit)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal, c.field)
		require.Equal(t, []any{c.code, c.field}, []any{refusal.Code, refusal.Field})
	}

	edit := page(projection.Page{Title: " <Gone> "})
	edit.FallbackURL = new("Old.example/r/{code}?from={code}")
	updated, err := f.Domains.Update(owner, d.ID, edit)
	require.NoError(t, err)
	require.Equal(t, "https://old.example/r/{code}?from={code}", updated.FallbackURL)
	require.True(t, f.projected().HasSite)
	html, err := f.Domains.Preview(owner, "expired", updated.Pages["expired"])
	require.NoError(t, err)
	require.Contains(t, html, "&lt;Gone&gt;")
}

func TestTwoDomainsCannotFallBackToEachOther(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	owner := f.Tenant(0)
	a := f.prove(owner, "a.example")
	require.Empty(t, codeOf(f.Domains.Update(owner, a.ID, domains.Edit{FallbackURL: new("b.example/{code}")})))
	b := f.prove(owner, "b.example")
	back := func() domains.Edit { return domains.Edit{FallbackURL: new("a.example/{code}")} }
	require.Equal(t, fault.InvalidURL, codeOf(f.Domains.Update(owner, b.ID, back())))

	require.NoError(t, f.Domains.Remove(owner, a.ID))
	require.Equal(t, fault.InvalidURL, codeOf(f.Domains.Update(owner, b.ID, back())), "a.example may come back")
	require.Empty(t, f.prove(owner, "a.example").FallbackURL)
}
