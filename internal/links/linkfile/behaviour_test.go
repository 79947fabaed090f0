package linkfile

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/routing"
)

func TestDubsTargetingComesAlong(t *testing.T) {
	const link = `[{"domain":"d.example","key":"Menu","url":"https://a.example/","title":"Menu","description":"Ours",
		"proxy":true,"image":"https://a.example/p.png","geo":{"NG":"https://a.example/w","US":"https://a.example/us",
		"GH":"https://a.example/w"},"android":"https://a.example/a","ios":"https://a.example/i","rewrite":false,
		"expiredUrl":"https://a.example/over","testCompletedAt":"2030-01-01T00:00:00Z",
		"testVariants":[{"url":"https://a.example/1","percentage":40},{"url":"https://a.example/2","percentage":60}]}]`
	rows, err := tryRead(t, link, Options{Now: time.Date(2029, time.May, 1, 0, 0, 0, 0, time.UTC)})
	require.NoError(t, err)
	require.True(t, rows[0].AnyCase)
	require.Equal(t, []string{"the date on which its A/B test ends"}, rows[0].Losses)
	require.Equal(t, &routing.Options{
		ForwardQuery: true, ExpiredURL: "https://a.example/over",
		Card:     &routing.Card{Title: "Menu", Description: "Ours", ImageURL: "https://a.example/p.png"},
		Variants: []routing.Variant{{URL: "https://a.example/1", Weight: 40}, {URL: "https://a.example/2", Weight: 60}},
		Rules: []routing.Rule{
			{Platforms: []routing.Platform{routing.IOS}, URL: "https://a.example/i"},
			{Platforms: []routing.Platform{routing.Android}, URL: "https://a.example/a"},
			{Countries: []string{"GH", "NG"}, URL: "https://a.example/w"},
			{Countries: []string{"US"}, URL: "https://a.example/us"},
		},
	}, rows[0].Routing)

	rows, err = tryRead(t, link, Options{Now: time.Date(2031, time.May, 1, 0, 0, 0, 0, time.UTC)})
	require.NoError(t, err)
	require.Empty(t, rows[0].Routing.Variants)
	require.Empty(t, rows[0].Losses)
}

func TestShlinksOptionsComeAlong(t *testing.T) {
	const start = `{"shortCode":"a","shortUrl":"https://s.example/a","longUrl":"https://a.example/",`
	rows := read(t, "["+start+`"forwardQuery":false},`+start+`"hasRedirectRules":true},`+
		start+`"forwardQuery":false,"deviceLongUrls":{"android":null,"desktop":"https://a.example/d"}},`+
		start+`"hasRedirectRules":true,"redirectRules":[
			{"longUrl":"https://a.example/w","conditions":[{"type":"device","matchValue":"windows"}]},
			{"longUrl":"https://a.example/x","conditions":[{"type":"ip-address","matchValue":"192.0.2.1"}]}]}]`)
	require.Nil(t, rows[0].Routing)
	require.Equal(t, &routing.Options{ForwardQuery: true}, rows[1].Routing)
	require.Contains(t, rows[1].Losses[0], "redirect rules")
	require.Equal(t, []routing.Platform{routing.Desktop}, rows[2].Routing.Rules[0].Platforms)
	require.Equal(t,
		[]routing.Rule{{Number: 1, Platforms: []routing.Platform{routing.Windows}, URL: "https://a.example/w"}},
		rows[3].Routing.Rules)
	require.Equal(t, []string{`a redirect rule that depends on a condition of the kind "ip-address"`}, rows[3].Losses)
}

func TestAStoppedLinkStaysStopped(t *testing.T) {
	const kutt = `{"data":[{"address":"menu","target":"https://a.example/","expire_in":"2023-04-16T00:00:00Z","banned":true}]}`
	require.Equal(t, Kutt, inspect(t, kutt).Source)
	require.Equal(t, []Row{{
		Line: 1, Code: "menu", URL: "https://a.example/", Deactivated: true,
		ExpiresAt: new(time.Date(2023, time.April, 16, 0, 0, 0, 0, time.UTC)),
	}}, read(t, kutt))
	for cells, stopped := range map[string]bool{"1,0,": false, "0,0,": true, "1,t,": true, "1,f,2024-01-02": true, "1,NULL,NULL": false} {
		row := read(t, "code,url,active,is_disabled,deleted_at\na,https://a.example/,"+cells)[0]
		require.Equal(t, stopped, row.Deactivated, cells)
	}
}

func TestADateAloneIsAWholeDay(t *testing.T) {
	santiago, err := time.LoadLocation("America/Santiago") // 6 September 2026 has no midnight there.
	require.NoError(t, err)
	for value, want := range map[string]string{
		"2026-12-29": "2026-12-30T03:00:00Z", "29/12/2026": "2026-12-30T03:00:00Z", "Dec 29, 2026": "2026-12-30T03:00:00Z",
		"20261229": "2026-12-30T03:00:00Z", "46385": "2026-12-30T03:00:00Z", "2026-09-05": "2026-09-06T04:00:00Z",
		"2026-09-06": "2026-09-07T03:00:00Z", "2026-12-29 00:00": "2026-12-29T00:00:00Z",
		"2026-12-29T00:00:00+01:00": "2026-12-28T23:00:00Z",
	} {
		rows, err := tryRead(t, "url;valid from;valid until\nhttps://a.example/;2026-01-02;"+value,
			Options{HomeZone: santiago})
		require.NoError(t, err)
		require.Equal(t, want, rows[0].ExpiresAt.Format(time.RFC3339), value)
		require.Equal(t, "2026-01-02T03:00:00Z", rows[0].StartsAt.Format(time.RFC3339))
	}
}

func TestNullIsNoText(t *testing.T) {
	for _, null := range []string{"NULL", `\N`, "null", `"NULL"`} {
		require.Equal(t, []Row{{Line: 2, Code: "menu", URL: "https://a.example/"}},
			read(t, "keyword,url,title,notes,tags,domain\nmenu,https://a.example/,"+null+","+null+","+null+","+null))
	}
	require.Contains(t, read(t, "code,url\nNULL,https://a.example/")[0].Problem, "write /NULL")
	require.Equal(t, "NULL", read(t, "code,url\n/NULL,https://a.example/")[0].Code)
}

func TestALabelIsNoDestination(t *testing.T) {
	for value, isAddress := range map[string]bool{
		"menu.pdf": false, "files/menu.pdf": false, "Shop": false, "shop.example": true, "acme.com/menu.pdf": true,
		"acme.co.uk": true, "пример.рф": true, `"=HYPERLINK(""https://a.example/"",""menu.pdf"")"`: true,
		`"=HYPERLINK(C2,""acme.com"")"`: false,
	} {
		require.Equal(t, isAddress, read(t, "code,url\na,"+value)[0].Problem == "", value)
	}
}

func TestProtectionIsKeptUnderAForeignHeader(t *testing.T) {
	for cells, stopped := range map[[2]string]bool{
		{"Banni", "true"}: true, {"Banni", "false"}: false, {"Statut", "désactivé"}: true, {"Statut", "actif"}: false,
		{"Aktiv", "nein"}: true, {"Aktiv", "ja"}: false, {"Tila", "disabled"}: true, {"Starred", "false"}: false,
	} {
		row := read(t, "code,url,"+cells[0]+"\na,https://a.example/,"+cells[1])[0]
		require.Equal(t, Row{Line: 2, Code: "a", URL: "https://a.example/", Deactivated: stopped}, row, cells)
	}
	require.Contains(t, read(t, "code,url,パスワード\na,https://a.example/,secret")[0].Problem, "has a password")

	row := read(t, `[{"path":"a","originalURL":"https://a.example/","clicksLimit":5,"splitURL":"https://b.example/"}]`)[0]
	require.Equal(t, new(int64(5)), row.ClickCap)
	require.Equal(t, []string{"what its column “splitURL” does"}, row.Losses)
}
