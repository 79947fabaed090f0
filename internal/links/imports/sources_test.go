package imports_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/imports"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/linksourcetest"
)

func TestItAsksWhatItCannotTell(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	asking := f.preview(owner, "alias,url,created\nfirst,https://shop.example/,01/02/2024 10:00\n")
	require.Equal(t, imports.NeedsInput, asking.State)
	require.Contains(t, asking.Message, "01/02/2024")
	_, err := f.Imports.Start(owner, asking.ID, nil, nil)
	require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
	_, err = f.Imports.Configure(owner, asking.ID, imports.Options{TimeZone: "Mars/Olympus"})
	require.ErrorContains(t, err, "Mars/Olympus")

	_, err = f.Imports.Configure(owner, asking.ID, imports.Options{Columns: []linkfile.Field{linkfile.FieldURL}})
	require.NoError(t, err)
	require.Contains(t, f.work(owner, asking.ID).Message, "has 3 columns")

	_, err = f.Imports.Configure(owner, asking.ID,
		imports.Options{DateOrder: linkfile.DayFirst, TimeZone: "Asia/Tokyo"})
	require.NoError(t, err)
	f.run(owner, f.work(owner, asking.ID), false)
	require.Equal(t, time.Date(2024, 2, 1, 1, 0, 0, 0, time.UTC), f.link(owner, "wp.example/first").CreatedAt.UTC())
}

func TestFromAnAccount(t *testing.T) {
	t.Parallel()
	rows := []linkfile.Row{{
		Host: "old.example", Code: "spring", URL: "https://shop.example/sale", Title: "Sale", Clicks: new(int64(7)),
	}}
	bitly := linksourcetest.Bitly(t, rows)
	f := start(t, "OUTBOUND_ALLOW=127.0.0.0/8", "BITLY_URL="+bitly.URL)
	owner := f.Tenant(100)
	bitly.URL = ""
	for i, account := range []linksource.Account{bitly, linksourcetest.Shlink(t, rows)} {
		wrong := account
		wrong.Token = "wrong"
		_, err := f.Imports.FromAccount(owner, wrong, imports.Options{})
		require.Equal(t, fault.InvalidInput, fault.CodeOf(err))

		begun, err := f.Imports.FromAccount(owner, account, imports.Options{})
		require.NoError(t, err)
		f.work(owner, begun.ID)
		require.Zero(t, f.Count(`SELECT count(account) FROM imports`), "the token is gone once the links are read")
		_, err = f.Imports.Configure(owner, begun.ID, imports.Options{Domain: apptest.Host})
		require.NoError(t, err)
		require.Equal(t, imports.Progress{Created: 1 - i, Unchanged: i},
			f.run(owner, f.work(owner, begun.ID), false).Progress)
	}
	require.EqualValues(t, 7, f.total(f.link(owner, "wp.example/spring")).Imported)
}

func TestBitlysQuotaGoesToLinksFirstAndWhatWasReadIsKept(t *testing.T) {
	t.Parallel()
	var rows []linkfile.Row
	for i := range 60 {
		rows = append(rows, linkfile.Row{
			Code: fmt.Sprint("link-", i), URL: "https://shop.example/", Clicks: new(int64(7)),
		})
	}
	// The check, the groups and the four pages take six calls.
	for quota, want := range map[int32]struct {
		progress imports.Progress
		warning  string
	}{
		16: {imports.Progress{Created: 60}, "refused the click totals of 50"},
		4:  {imports.Progress{Created: 30, Failed: 1}, "Only 30 of the account's links were read. Bitly allows"},
	} {
		account := linksourcetest.BitlyWithQuota(t, rows, quota)
		f := start(t, "OUTBOUND_ALLOW=127.0.0.0/8", "BITLY_URL="+account.URL)
		owner := f.Tenant(1000)
		account.URL = ""
		begun, err := f.Imports.FromAccount(owner, account, imports.Options{})
		require.NoError(t, err)
		done := f.run(owner, f.work(owner, begun.ID), false)
		require.Equal(t, want.progress, done.Progress)
		require.Contains(t, done.Preview.Warnings[0], want.warning)
	}
}

func TestOurExportGivesTheSameLinksInAnEmptyInstall(t *testing.T) {
	t.Parallel()
	old := start(t)
	owner := old.Tenant(100)
	old.addDomain(owner, "go.example", true)
	old.Visit(old.Link(owner, ""), 3)
	stopped := old.Link(owner, "Stopped")
	_, err := old.Links.Deactivate(owner, stopped.ID)
	require.NoError(t, err)
	_, err = old.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{
			URL: "https://shop.example/é", Title: new("=SUM(A1)"), Notes: new("'two\nlines'"),
			Tags: []string{"a|b", "c, d"}, ExpiresAt: new(old.Now().Add(time.Hour)), StartsAt: new(old.Now()),
			ClickCap: new(int64(9)), RedirectStatus: new(308), Private: true, Password: "open sesame",
			Rules:      []routing.Rule{{Countries: []string{"GH"}, URL: "https://shop.example/gh"}},
			ExpiredURL: "https://shop.example/over", ForwardQuery: true,
			Variants: []routing.Variant{
				{URL: "https://shop.example/a", Weight: 1}, {URL: "https://shop.example/b", Weight: 3},
			},
			Card: &routing.Card{Title: "Card"},
		},
		Alias: "menü", Domain: "go.example",
	})
	require.NoError(t, err)
	stored := func(f fixture) (all []string) {
		require.NoError(t, f.Clicks.Flush(t.Context()))
		require.NoError(t, f.Store.Unscoped.QueryRow(t.Context(), `
			SELECT array_agg((to_jsonb(l)
				- '{id,tenant_id,domain_id,created_by,updated_at,version,origin}'::text[])::text
				|| coalesce(clicks, 0) ORDER BY code)
			FROM links l LEFT JOIN click_totals ON link_id = id`).Scan(&all))
		return all
	}
	for _, format := range []linkfile.Format{linkfile.CSV, linkfile.JSONLines} {
		var file strings.Builder
		require.NoError(t, old.Exports.WriteLinksWithPasswordHashes(owner, &file, format))
		fresh := start(t)
		fresh.Advance(2 * time.Hour)
		heir := fresh.Tenant(100)
		fresh.addDomain(heir, "go.example", true)
		require.Equal(t, imports.Progress{Created: 3},
			fresh.run(heir, fresh.preview(heir, file.String()), false).Progress)
		require.Equal(t, stored(old), stored(fresh))

		before := stored(old)
		require.Equal(t, imports.Progress{Unchanged: 3},
			old.run(owner, old.preview(owner, file.String()), true).Progress)
		require.Equal(t, before, stored(old), "at home it changes nothing, and doubles no click")
	}

	costly :=
		`{"code":"costly","url":"https://shop.example/","routing":{"passwordHash":"$argon2id$v=19$m=4000000,` +
			`t=5,p=1$c2FsdHNhbHRzYWx0c2FsdA$c2FsdHNhbHRzYWx0c2FsdHNhbHRzYWx0c2FsdHNhbHQ"}}`
	require.Contains(t, old.reasons(old.preview(owner, costly))[1], "hash")
}

func TestMendingFailedRowsLosesNothing(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	first := f.preview(owner, `code,url,expires,max visits,notes,password
typo,htp://shop.example/,2099-01-01,5,hello,
locked,https://shop.example/,,,,hunter2
vague,https://shop.example/,someday,,,
`)
	var failed strings.Builder
	require.NoError(t, f.Imports.WriteFailures(owner, first.ID, &failed))
	require.NotContains(t, failed.String(), "hunter2")
	done := f.run(owner, f.preview(owner, strings.Replace(failed.String(), "htp://shop", "https://shop", 1)), false)
	require.Equal(t, imports.Progress{Created: 1, Failed: 2}, done.Progress)
	mended, err := f.Links.Find(owner, access.LinksRead, "", "wp.example/typo")
	require.NoError(t, err)
	require.Equal(t, []any{2099, int64(5), "hello"},
		[]any{mended.ExpiresAt.UTC().Year(), *mended.ClickCap, *mended.Notes})
	for domain, want := range map[string]int{apptest.Host: 1, "other.example": 0} {
		count, _ := f.Links.Count(owner, links.Filter{Domain: domain})
		require.Equal(t, want, count)
	}
}
