package imports_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/clicks"
	"waypost/internal/core/fault"
	"waypost/internal/links/imports"
	"waypost/internal/platform/webhooks"
	"waypost/internal/safety/screening"
	"waypost/internal/testkit/apptest"
)

const price = 5

func counts(p *imports.Preview) [5]int {
	return [5]int{p.New, p.Present, p.Changed, p.Conflicts, p.Invalid}
}

func TestPreviewThenRun(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner, other := f.Tenant(100), f.Tenant(100)
	f.Link(other, "theirs")
	f.Link(owner, "mine")
	f.Link(owner, "moved")
	require.NoError(t, f.Screener.AddEntry(f.Platform, screening.BlockList, "bad.example", "", ""))
	hook, _, err := f.Webhooks.Create(owner, "https://hooks.example/", "", []webhooks.Type{webhooks.LinkCreated}, "")
	require.NoError(t, err)
	const file = `alias,url,title,tags,created,clicks
spring,https://shop.example/sale,=Sale,Print|2024,2024-03-14 09:30:00,120
Spring,https://shop.example/other,,,,
THEIRS,https://shop.example/theirs,,,,
mine,https://shop.example/mine,,,,
moved,https://shop.example/elsewhere,,,,
spring,https://shop.example/sale,,,,
spring,https://shop.example/third,,,,
harm,https://www.bad.example/x,,,,
loop,https://wp.example/spring,,,,
login,https://shop.example/login,,,,
broken,javascript:alert(1),,,,
,https://shop.example/no-code,,,,
`
	ready := f.preview(owner, file)
	require.Equal(t, imports.Ready, ready.State, ready.Message)
	require.Equal(t, [5]int{3, 2, 1, 2, 4}, counts(ready.Preview))
	require.EqualValues(t, 3*price, ready.Preview.Cost)
	require.EqualValues(t, 100-2*price, f.Balance(owner), "a preview is free")
	require.EqualValues(t, 3, f.Count(`SELECT count(*) FROM reservations`), "and reserves nothing")

	done := f.run(owner, ready, false)
	require.Equal(t, imports.Done, done.State, done.Message)
	require.Equal(t, imports.Progress{Created: 3, Unchanged: 2, Failed: 7}, done.Progress)
	require.EqualValues(t, 100-5*price, f.Balance(owner))
	require.EqualValues(t, 3, f.Count(`SELECT count(*) FROM webhook_deliveries WHERE endpoint_id = $1`, hook.ID))
	reasons := f.reasons(done)
	require.Len(t, reasons, 7)
	for line, words := range map[int]string{
		4: "is taken", 6: "another destination", 8: "Line 2 has this code", 9: "harmful", 10: "short domains",
		11: "reserved", 12: "http",
	} {
		require.Contains(t, reasons[line], words)
	}

	spring := f.link(owner, "wp.example/spring")
	require.Equal(t, "=Sale", *spring.Title)
	require.Equal(t, []string{"2024", "print"}, spring.Tags)
	require.Equal(t, time.Date(2024, 3, 14, 9, 30, 0, 0, time.UTC), spring.CreatedAt.UTC())
	for code, want := range map[string]string{
		"spring": "sale", "Spring": "other", "moved": "moved", "theirs": "theirs",
	} {
		record, err := f.Projected(code)
		require.NoError(t, err)
		require.Equal(t, "https://shop.example/"+want, string(record.Location))
	}

	f.Visit(spring, 2)
	_, err = f.Clicks.Recount(t.Context())
	require.NoError(t, err)
	require.Equal(t, clicks.Counts{Clicks: 122, Imported: 120}, f.total(spring))

	again := f.run(owner, f.preview(owner, strings.Replace(file, ",120", ",150", 1)), true)
	require.Equal(t, imports.Progress{Updated: 1, Unchanged: 5, Failed: 6}, again.Progress)
	require.EqualValues(t, 100-5*price, f.Balance(owner), "a repeat and an update are free")
	require.Equal(t, "https://shop.example/elsewhere", f.link(owner, "wp.example/moved").URL)
	require.Equal(t, clicks.Counts{Clicks: 152, Imported: 150}, f.total(spring))
	require.NoError(t, f.Wallets.Prove(t.Context()))

	require.NoError(t, f.Imports.Purge(t.Context()))
	require.Zero(t, f.Count(`SELECT count(*) FROM import_files`))
	require.EqualValues(t, 13, f.Count(`SELECT count(*) FROM import_rows`), "only the failed rows stay")
	var failed strings.Builder
	require.NoError(t, f.Imports.WriteFailures(owner, done.ID, &failed))
	require.Equal(t, 7, f.preview(owner, failed.String()).Rows, "the failed rows can be imported")
	require.Equal(t, fault.NotFound, fault.CodeOf(f.Imports.WriteFailures(other, done.ID, &failed)))

	f.Advance(31 * 24 * time.Hour)
	require.NoError(t, f.Imports.Purge(t.Context()))
	require.Zero(t, f.Count(`
		SELECT (SELECT count(*) FROM imports) + (SELECT count(*) FROM import_rows) + (SELECT count(*)
			FROM import_files)`))
}

func TestBrandedCodesAreKeptAsTheyWere(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	f.addDomain(owner, "old.example", true)
	f.addDomain(owner, "pending.example", false)
	done := f.run(owner, f.preview(owner, `domain,code,url
old.example,a,https://shop.example/1
OLD.example,menu/2024.pdf,https://shop.example/2
old.example,🍕,https://shop.example/3
old.example,login,https://shop.example/4
old.example,~probe-1,https://shop.example/5
old.example,robots.txt,https://shop.example/6
old.example,a/../b,https://shop.example/7
pending.example,early,https://shop.example/8
bit.example,3xYz0,https://shop.example/9
bit.example,a.b,https://shop.example/10
`), false)
	require.Equal(t, []int{6, 7, 8, 9, 11}, slices.Sorted(maps.Keys(f.reasons(done))))
	require.Contains(t, f.reasons(done)[9], "not verified yet")
	require.Equal(t, []imports.Move{
		{From: "old.example", To: "old.example", Rows: 7}, {From: "bit.example", To: apptest.Host, Rows: 2},
	}, done.Preview.Domains)
	for _, path := range []string{"/a", "/menu/2024.pdf", "/%F0%9F%8D%95", "/login"} {
		require.True(t, strings.HasSuffix(f.link(owner, "old.example"+path).ShortURL, "old.example"+path), path)
	}
}

func TestAnEmptyWalletPausesAndLosesNothing(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(620 * price)
	paused := f.run(owner, f.preview(owner, numbered("wallet", 700)), false)
	require.Equal(t, imports.Paused, paused.State)
	require.Contains(t, paused.Message, "Add at least")
	require.Equal(t, imports.Progress{Created: 620}, paused.Progress)
	require.Zero(t, f.Balance(owner))

	f.credit(owner, 100*price)
	done := f.run(owner, paused, false)
	require.Equal(t, imports.Done, done.State)
	require.Empty(t, done.Message)
	require.Equal(t, imports.Progress{Created: 700}, done.Progress)
	require.EqualValues(t, 20*price, f.Balance(owner))
	require.EqualValues(t, 700, f.Count(`SELECT live_links FROM wallets WHERE tenant_id = $1`, owner.ID))
	require.NoError(t, f.Wallets.Prove(t.Context()))
}

func TestADeadWorkerIsReplacedAndACancelledImportStops(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner := f.Tenant(100)
	ready := f.preview(owner, numbered("crash", 5))
	_, err := f.Imports.Start(owner, ready.ID, nil, nil)
	require.NoError(t, err)
	f.Count(`WITH gone AS (DELETE FROM river_job) UPDATE imports SET worker = gen_random_uuid() RETURNING 1`)
	require.Zero(t, f.work(owner, ready.ID).Progress, "it may still be alive")
	f.Advance(time.Minute)
	require.NoError(t, errors.Join(f.Imports.Revive(t.Context()), f.Imports.Revive(t.Context())))
	require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM river_job WHERE kind = 'import'`))
	require.Equal(t, imports.Progress{Created: 5}, f.work(owner, ready.ID).Progress)

	ready = f.preview(owner, numbered("cancel", 5))
	_, err = f.Imports.Start(owner, ready.ID, nil, nil)
	require.NoError(t, err)
	_, err = f.Imports.Cancel(owner, ready.ID)
	require.NoError(t, err)
	require.Equal(t, imports.Cancelled, f.work(owner, ready.ID).State)
	_, err = f.Imports.Start(owner, ready.ID, nil, nil)
	require.ErrorContains(t, err, "cannot be started")

	ready = f.preview(owner, numbered("revoked", 5))
	_, err = f.Imports.Start(owner, ready.ID, nil, nil)
	require.NoError(t, err)
	f.Count(`UPDATE api_keys SET revoked_at = now() WHERE tenant_id = $1 RETURNING 1`, owner.ID)
	require.Contains(t, f.work(owner, ready.ID).Message, "no longer has access")
	require.EqualValues(t, 100-5*price, f.Balance(owner))
}

func TestATenantsImportsTakeTurns(t *testing.T) {
	t.Parallel()
	f := start(t)
	owner, other := f.Tenant(100), f.Tenant(100)
	first, second := f.preview(owner, numbered("first", 2)), f.preview(owner, numbered("second", 2))
	for _, ready := range []imports.Import{first, second} {
		_, err := f.Imports.Start(owner, ready.ID, nil, nil)
		require.NoError(t, err)
	}
	f.Count(`UPDATE imports SET worker = gen_random_uuid() WHERE id = $1 RETURNING 1`, first.ID)
	again, err := f.Imports.Work(t.Context(), imports.Job{ID: second.ID})
	require.NoError(t, err)
	require.Positive(t, again, "its job snoozes, and frees the worker")
	require.Zero(t, f.Count(`SELECT count(*) FROM links`))
	require.Equal(t, imports.Done, f.run(other, f.preview(other, numbered("other", 2)), false).State)

	_, err = f.Imports.Cancel(owner, first.ID)
	require.NoError(t, err)
	require.Equal(t, imports.Done, f.work(owner, second.ID).State)
}

// Whatever two tenants import at once, each code has one owner, and each pays for just what it got.
func TestRacingImports(t *testing.T) {
	t.Parallel()
	f := start(t)
	owners := []apptest.Tenant{f.Tenant(1000), f.Tenant(1000)}
	for round := range 10 {
		var racing sync.WaitGroup
		var ready [2]imports.Import
		for i, owner := range owners {
			file := "alias,url\n"
			for _, code := range rapid.SliceOfN(rapid.StringMatching(`[mM][nN][2-4]`), 5, 15).Example(2*round + i) {
				file += fmt.Sprintf("%s-%d,https://shop.example/%s\n", code, 200+round, code)
			}
			ready[i] = f.preview(owner, file)
		}
		for i, owner := range owners {
			racing.Go(func() { ready[i] = f.run(owner, ready[i], false) })
		}
		racing.Wait()
		for _, done := range ready {
			require.Equal(t, imports.Done, done.State, done.Message)
			require.Equal(t, done.Rows, done.Progress.Rows())
			require.LessOrEqual(t, done.Progress.Created, done.Preview.New)
		}
	}
	for _, owner := range owners {
		require.Equal(t, 1000-price*f.Count(`SELECT count(*) FROM links WHERE tenant_id = $1`, owner.ID),
			f.Balance(owner))
	}
	require.Zero(t, f.Count(`SELECT count(*) - count(DISTINCT code) FROM links`))
	require.NoError(t, f.Wallets.Prove(t.Context()))
}
