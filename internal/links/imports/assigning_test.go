package imports_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/prints"
	"waypost/internal/testkit/apptest"
)

func TestAPrintsIndexAssignsItsCodes(t *testing.T) {
	f := start(t)
	owner := f.Tenant(100)
	made, err := f.Links.CreateUnassigned(owner, links.Batch{Count: 3, Title: "Store"})
	require.NoError(t, err)
	started, err := f.Prints.Start(owner, prints.Request{IDs: made, Format: prints.SVG})
	require.NoError(t, err)
	_, err = f.Prints.Work(t.Context(), prints.Job{TenantID: owner.ID, ID: started.ID})
	require.NoError(t, err)
	started, err = f.Prints.Get(owner, started.ID)
	require.NoError(t, err)
	var file bytes.Buffer
	require.NoError(t, f.Prints.Write(owner, &file, started))
	archive, err := zip.NewReader(bytes.NewReader(file.Bytes()), int64(file.Len()))
	require.NoError(t, err)
	index, err := fs.ReadFile(archive, "index.csv")
	require.NoError(t, err)

	_, err = f.Links.Update(owner, made[2], links.UpdateInput{Settings: links.Settings{URL: "scanned.example"}})
	require.NoError(t, err)
	balance := f.Balance(owner)
	done := f.run(owner, f.preview(owner, strings.Replace(string(index), "about:blank", "shop.example/1", 1)), true)
	require.Empty(t, f.reasons(done))
	for i, want := range []string{"https://shop.example/1", "about:blank", "https://scanned.example"} {
		l, err := f.Links.Get(owner, made[i])
		require.NoError(t, err)
		require.Equal(t, want, l.URL)
	}
	require.Equal(t, balance, f.Balance(owner))
}

func TestPagesAndUnassignedCodesMoveWithAnExport(t *testing.T) {
	f := start(t)
	owner := f.Tenant(100)
	_, err := f.Links.CreateUnassigned(owner, links.Batch{Count: 1})
	require.NoError(t, err)
	page, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{Page: &routing.Page{
		Title: "Menu", Buttons: []routing.Button{{Label: "Drinks", URL: "shop.example/drinks"}},
	}}})
	require.NoError(t, err)
	var file strings.Builder
	require.NoError(t, f.Exports.WriteLinks(owner, &file, linkfile.CSV))

	f = fixture{apptest.New(t), t}
	owner = f.Tenant(100)
	require.Empty(t, f.reasons(f.run(owner, f.preview(owner, file.String()), false)))
	require.Equal(t, page.Routing, f.link(owner, page.ShortURL).Routing)
	unassigned, err := f.Links.Count(owner, links.Filter{Kind: links.Unassigned})
	require.NoError(t, err)
	require.Equal(t, 1, unassigned)
}
