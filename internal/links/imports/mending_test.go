package imports_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/links/imports"
	"waypost/internal/testkit/apptest"
)

func (f fixture) previewWith(owner apptest.Tenant, file string, options imports.Options) imports.Import {
	f.t.Helper()
	begun, err := f.Imports.Upload(owner, "links.csv", strings.NewReader(file), -1, options)
	require.NoError(f.t, err)
	return f.work(owner, begun.ID)
}

func (f fixture) configure(owner apptest.Tenant, of imports.Import, options imports.Options) imports.Import {
	f.t.Helper()
	_, err := f.Imports.Configure(owner, of.ID, options)
	require.NoError(f.t, err)
	return f.work(owner, of.ID)
}

func (f fixture) failedRows(owner apptest.Tenant, of imports.Import) string {
	f.t.Helper()
	var file strings.Builder
	require.NoError(f.t, f.Imports.WriteFailures(owner, of.ID, &file))
	return file.String()
}

func TestMendedRowsKeepEveryChoiceAndValue(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	f.addDomain(owner, "go.acme.example", true)
	done := f.run(owner, f.previewWith(owner, `short link,url,title,expires,clicks,password
old.example/date,https://shop.example/1,One,31/02/2099,12,
old.example/address,ftp://shop.example/2,Two,,13,
old.example/locked,https://shop.example/3,Three,,14,hunter2
old.example/comma,https://shop.example/4,Sale, 20% off,,15,
`, imports.Options{Domain: "go.acme.example", TimeZone: "Asia/Tokyo"}), false)
	file := f.failedRows(owner, done)
	require.NotContains(t, file, "hunter2")
	require.Equal(t, 4, f.preview(owner, file).Preview.Invalid, "no row goes in unmended")

	mended := strings.NewReplacer("'31/02/2099", "2099-02-28 12:00", "ftp:", "https:", ",yes,", ",,",
		",Sale,", `,"Sale, 20% off",`, ",20% off,", ",,").Replace(file)
	done = f.run(owner, f.preview(owner, mended), false)
	require.Equal(t, 4, done.Progress.Created, "%v in %s", f.reasons(done), mended)
	for code, clicks := range map[string]int64{"date": 12, "address": 13, "locked": 14} {
		require.Equal(t, clicks, f.total(f.link(owner, "go.acme.example/"+code)).Imported)
	}
	require.Equal(t, time.Date(2099, time.February, 28, 3, 0, 0, 0, time.UTC),
		f.link(owner, "go.acme.example/date").ExpiresAt.UTC())
}

func TestFailedRowsBringTheirTotalsToLinksThatAreHere(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	f.run(owner, f.preview(owner, "code,url,clicks\nmenu,shop.example/old,1\n"), false)
	refused := f.run(owner, f.preview(owner, "code,url,clicks\nmenu,shop.example/new,40\n"), false)
	require.Equal(t, 1, f.run(owner, f.preview(owner, f.failedRows(owner, refused)), true).Progress.Updated)
	require.EqualValues(t, 40, f.total(f.link(owner, "wp.example/menu")).Imported)
}

func TestALossNeedsAnAnswerOfItsOwn(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	done := f.run(owner, f.preview(owner, `[{"domain":"dub.example","key":"plain","url":"https://shop.example/1"},
		{"domain":"dub.example","key":"cloaked","url":"https://shop.example/2","rewrite":true}]`), false)
	require.Equal(t, []imports.Loss{{What: "what its column “rewrite” does", Rows: 1}}, done.Preview.Losses)
	require.Equal(t, []int{1, 1}, []int{done.Progress.Created, done.Progress.Failed})

	again := f.preview(owner, f.failedRows(owner, done))
	require.Equal(t, done.Preview.Losses, again.Preview.Losses)
	require.Zero(t, again.Preview.New)
	f.run(owner, f.configure(owner, again, imports.Options{AcceptLosses: true}), false)
	require.True(t, f.link(owner, "wp.example/CLOAKED").Routing.ForwardQuery)
}

func TestAnEncodingIsAskedForAndNotGuessed(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	asked := f.preview(owner, "code,url,title\nmenu,https://shop.example/m,\xcc\xe5\xed\xfe\n")
	require.Equal(t, imports.NeedsInput, asked.State)
	require.Contains(t, asked.Message, "encoding is not UTF-8: line 2")
	require.Equal(t, [][]byte{[]byte("\xcc\xe5\xed\xfe")}, asked.Layout.Undecoded)

	_, err := f.Imports.Configure(owner, asked.ID, imports.Options{Encoding: "klingon"})
	require.ErrorContains(t, err, "not an encoding")
	require.Equal(t, "Меню", f.configure(owner, asked, imports.Options{Encoding: "cp1251"}).Preview.Samples[0].Title)
}

func TestADayLastsUntilMidnightInTheWorkspacesZone(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	require.NoError(t, f.Store.Ent.Tenant.UpdateOneID(owner.ID).SetTimeZone("America/New_York").Exec(owner))
	f.run(owner, f.preview(owner, "code,url,valid until\nsale,https://shop.example/s,2098-12-29\n"), false)
	require.Equal(t, time.Date(2098, time.December, 30, 5, 0, 0, 0, time.UTC),
		f.link(owner, "wp.example/sale").ExpiresAt.UTC())
}

func TestAFaultyAddressIsNotMendedByAnotherCell(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	file := f.failedRows(owner, f.preview(owner, "/sale https://shop.example/$arg_x;\n"))
	retitled := strings.Replace(file, "$arg_x,,", "$arg_x,Sale,", 1)
	require.NotEqual(t, file, retitled)
	again := f.preview(owner, retitled)
	require.Equal(t, 1, again.Preview.Invalid)
	require.Equal(t, 1, f.preview(owner, strings.Replace(f.failedRows(owner, again), "$arg_x,", "x,", 1)).Preview.New)
}

func TestASecondImportBringsAllThatChangedAtTheSource(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	const header = "code,url,title,ios,expires,banned\n"
	const first = header + "menu,shop.example/m,Menu,https://shop.example/old,2098-01-02T00:00:00+01:00,false\n"
	f.run(owner, f.preview(owner, first), false)
	require.Equal(t, 1, f.preview(owner, first).Preview.Present)
	require.Equal(t, 1, f.preview(owner, header+"menu,shop.example/m,Other,,,\n").Preview.Present)

	const later = header + "menu,shop.example/m,Other,https://shop.example/new,2023-04-16T00:00:00Z,true\n"
	require.Contains(t, f.reasons(f.run(owner, f.preview(owner, later), false))[2],
		"another expiry and rules and state")
	require.Equal(t, 1, f.run(owner, f.preview(owner, later), true).Progress.Updated)
	got := f.link(owner, "wp.example/menu")
	require.Equal(t, []any{true, 2023, "https://shop.example/new", "Menu"},
		[]any{got.Deactivated, got.ExpiresAt.Year(), got.Routing.Rules[0].URL, *got.Title})
	require.Equal(t, 1, f.preview(owner, later).Preview.Present)
}
