package pictures_test

import (
	"encoding/base64"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/pictures"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestIconsComeFromTheSitesFrontPageAndStayEachTenantsOwn(t *testing.T) {
	const png = "\x89PNG\r\n\x1a\n"
	var asked sync.Map
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Store(r.URL.Path, true)
		w.Header().Set("Content-Type", "image/png")
		_, _ = w.Write([]byte(map[string]string{
			"/":      `<link rel=icon href=/a.svg><link rel="shortcut icon" href="b.png">`,
			"/a.svg": `<svg onload="alert(1)"/>`, "/b.png": png,
		}[r.URL.Path]))
	}))
	defer site.Close()
	f := apptest.New(t, "FETCH_DESTINATIONS=on", "OUTBOUND_ALLOW=127.0.0.1")
	owner, other := f.Tenant(100), f.Tenant(100)
	iconsOf := func(tenant apptest.Tenant, l links.Link) []pictures.Icon {
		icons, err := f.Pictures.Icons(tenant, []uuid.UUID{l.ID})
		require.NoError(t, err)
		return icons
	}
	private, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{URL: site.URL, Private: true}})
	require.NoError(t, err)
	require.Empty(t, iconsOf(owner, private.Link))
	page, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{Page: &routing.Page{Title: "Menu"}}})
	require.NoError(t, err)
	require.Empty(t, iconsOf(owner, page.Link))

	l, pending := f.LinkTo(owner, site.URL+"/page"), []pictures.Icon{{Origin: site.URL, Pending: true}}
	require.Equal(t, pending, iconsOf(owner, l))
	require.NoError(t, f.Pictures.FetchIcon(t.Context(), pictures.IconJob{TenantID: owner.ID, Origin: site.URL}))
	want := "data:image/png;base64," + base64.StdEncoding.EncodeToString([]byte(png))
	require.Equal(t, []pictures.Icon{{Origin: site.URL, DataURL: &want}}, iconsOf(owner, l))
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM river_job WHERE kind = 'fetch_icon'`))
	_, opened := asked.Load("/page")
	require.False(t, opened)
	require.Empty(t, iconsOf(other, l))
	require.Equal(t, pending, iconsOf(other, f.LinkTo(other, site.URL)))

	for address, want := range map[string]string{site.URL + "/b.png": want, site.URL + "/a.svg": "", "ftp://x": ""} {
		picture, err := f.Pictures.Preview(owner, address)
		require.NoError(t, err)
		require.Equal(t, want, picture)
	}
}
