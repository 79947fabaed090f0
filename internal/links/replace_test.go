package links_test

import (
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/core/fault"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestAReplacementIsPreviewedMadeOnceAndUndone(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.Tenant(0)
	before := []string{
		"https://old.example/shop/a?x=1", "http://old.example/shop", "https://old.example/shopping",
		"https://old.example.org/shop", "https://old.example/shop/edited",
	}
	var ids []uuid.UUID
	for _, url := range before {
		ids = append(ids, f.LinkTo(owner, url).ID)
	}
	_, err := f.Links.Update(owner, ids[0], links.UpdateInput{Settings: links.Settings{
		Rules: []routing.Rule{{Countries: []string{"GH"}, URL: "old.example/shop/gh"}},
	}})
	require.NoError(t, err)
	now := func() (urls []string) {
		for _, id := range ids {
			l, err := f.Links.Get(owner, id)
			require.NoError(t, err)
			if urls = append(urls, l.URL); l.Routing != nil {
				urls = append(urls, l.Routing.Rules[0].URL)
			}
		}
		return urls
	}
	original := now()
	request := links.BulkRequest{
		Action: links.BulkReplace, IDs: ids, Replacement: &links.Replacement{From: "OLD.example/shop/",
			To: "old.example/shop/v2"},
	}
	preview, err := f.Links.PreviewReplacement(owner, request)
	require.NoError(t, err)
	require.Equal(t, []int{3, 4}, []int{preview.Links, len(preview.Examples)})
	require.Equal(t, original, now())

	change, err := f.Links.ChangeMany(owner, request)
	require.NoError(t, err)
	require.Equal(t, 3, change.Done)
	f.Count(`WITH again AS (UPDATE bulk_changes SET done = 0) SELECT 1`)
	_, err = f.Links.WorkBulk(t.Context(), links.BulkJob{TenantID: owner.ID, ID: change.ID})
	require.NoError(t, err)
	require.Equal(t, []string{
		"https://old.example/shop/v2/a?x=1", "https://old.example/shop/v2/gh", "http://old.example/shop/v2",
		before[2], before[3], "https://old.example/shop/v2/edited",
	}, now())

	original[5] = "https://later.example"
	_, err = f.Links.Update(owner, ids[4], links.UpdateInput{Settings: links.Settings{URL: original[5]}})
	require.NoError(t, err)
	undone, err := f.Links.UndoReplacement(owner, change.ID)
	require.NoError(t, err)
	require.Equal(t, []int{2, 1}, []int{undone.Done, undone.Failed})
	require.Equal(t, original, now())

	f.BlockHost("bad.example")
	request.Replacement.To = "bad.example"
	change, err = f.Links.ChangeMany(owner, request)
	require.NoError(t, err)
	require.Equal(t, []int{0, 2}, []int{change.Done, change.Failed})
}

func TestALinkIsARedirectOrAPage(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.Tenant(0)
	l := f.Link(owner, "")
	update := func(settings links.Settings) (links.Result, error) {
		return f.Links.Update(owner, l.ID, links.UpdateInput{Settings: settings})
	}
	pageTo := func(url string) *routing.Page {
		return &routing.Page{Title: "Menu", Buttons: []routing.Button{{Label: "Go", URL: url}}}
	}
	f.BlockHost("bad.example")
	for field, settings := range map[string]links.Settings{
		"page.buttons.0.url": {Page: pageTo("bad.example")}, "page": {Page: pageTo("a.example"), Password: "x"},
		"url": {URL: "about:blank"}, "page.picture": {Page: &routing.Page{Title: "x", Picture: "https://a.example"}},
	} {
		_, err := update(settings)
		var refusal *fault.Error
		require.ErrorAs(t, err, &refusal)
		require.Equal(t, field, refusal.Field)
	}
	changed, err := update(links.Settings{Page: pageTo("a.example")})
	require.NoError(t, err)
	require.Equal(t, links.Page, changed.Kind())
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM destinations WHERE location = 'https://a.example'`))
	changed, err = update(links.Settings{URL: "b.example"})
	require.NoError(t, err)
	require.Nil(t, changed.Routing.Page)
	changed, err = f.Links.Restore(owner, l.ID, 2)
	require.NoError(t, err)
	require.Equal(t, "Go", changed.Routing.Page.Buttons[0].Label)
}
