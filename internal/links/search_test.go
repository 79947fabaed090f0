package links_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/paging"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestSearchFindsWhatWasTyped(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	for alias, settings := range map[string]links.Settings{
		"one": {URL: "https://zürich.example/café?q=a b&ü=1#é"},
		"two": {URL: shop, Tags: []string{"Spring Sale", `12" vinyl`, "été"}},
	} {
		_, err := f.Links.Create(owner, links.CreateInput{Settings: settings, Alias: alias})
		require.NoError(t, err)
	}
	for text, want := range map[string]string{
		"https://zürich.example/café": "one", "zürich.example/café": "one", "ZÜRICH.example/CAFÉ": "one",
		"https://zürich.example/café?q=a b&ü=1#é": "one", "zürich": "one", "cafe\u0301": "one", "café?q=a b": "one",
		"spring": "two", "G SAL": "two", `12"`: "two", "ÉTÉ": "two",
		`", "`: "", "[": "", "genève.example/café": "", "sale_": "",
	} {
		page, err := f.Links.List(owner, links.Filter{Search: text}, links.Newest, paging.Request{})
		require.NoError(t, err, text)
		found := ""
		for _, l := range page.Items {
			found += l.Code
		}
		require.Equal(t, want, found, text)
	}
}
