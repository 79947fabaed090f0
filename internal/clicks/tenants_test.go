package clicks_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/clicks"
	"waypost/internal/edge/clicklog"
	"waypost/internal/links"
	"waypost/internal/links/linkfile"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func inBothApps(t *testing.T, test func(*testing.T, *apptest.Fixture)) {
	t.Helper()
	t.Parallel()
	for name, address := range map[string]string{"Postgres": "", "ClickHouse": testenv.ClickHouse(t)} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, apptest.New(t, "CLICKHOUSE_URL="+address))
		})
	}
}

func TestAnEventHasTheRealShortURLAndOnlyClicksNotYetAnnounced(t *testing.T) {
	inBothApps(t, func(t *testing.T, f *apptest.Fixture) {
		owner := f.Tenant(100)
		_, _, err := f.Webhooks.Create(owner, "https://hooks.example/", "", []webhooks.Type{webhooks.ClicksCounted}, "")
		require.NoError(t, err)
		l, restoredAt := f.Link(owner, ""), f.Now().Add(-time.Minute)
		_, err = f.Store.Unscoped.Exec(owner, `
		WITH imported AS (UPDATE links SET code = 'a/b c' WHERE id = $1) UPDATE installation
		SET clicks_announced_until = $2`,
			l.ID, restoredAt)
		require.NoError(t, err)
		at := func(when time.Time) clicklog.Event {
			return clicklog.Event{At: when, TenantID: owner.ID, LinkID: l.ID, UserAgent: []byte(apptest.Browser)}
		}

		f.Deliver(at(restoredAt))
		require.NoError(t, f.Clicks.Flush(owner))
		require.Zero(t, f.Count(`SELECT count(*) FROM webhook_deliveries`))

		f.Deliver(at(restoredAt), at(f.Now()))
		require.NoError(t, f.Clicks.Flush(owner))
		var payload string
		require.NoError(t, f.Store.Unscoped.QueryRow(owner, `SELECT payload FROM webhook_deliveries`).Scan(&payload))
		require.EqualValues(t, 1, gjson.Get(payload, "data.links.0.clicks").Int())
		require.Equal(t, "https://"+apptest.Host+"/a/b%20c", gjson.Get(payload, "data.links.0.shortUrl").Str)
		require.EqualValues(t, 3, f.Count(`SELECT clicks FROM click_totals`))
	})
}

func TestADeletedTenantsClicksGoAndTheDayStillAddsUp(t *testing.T) {
	inBothApps(t, func(t *testing.T, f *apptest.Fixture) {
		leaver, stayer := f.Tenant(100), f.Tenant(100)
		gone, kept := f.Link(leaver, ""), f.Link(stayer, "")
		today := f.Now().UTC().Truncate(24 * time.Hour)
		visit := func(l links.Link, times int) {
			for range times {
				f.Deliver(clicklog.Event{At: today, TenantID: l.TenantID, LinkID: l.ID,
					UserAgent: []byte(apptest.Browser)})
			}
		}
		requireErased := func(served int64) {
			t.Helper()
			if address := f.Settings.ClickHouse.URL; address != "" {
				require.Equal(t, "0", testenv.InClickHouse(t, address,
					`SELECT count() FROM merge('^(clicks|days|months|history)')
						WHERE tenant = '`+leaver.ID.String()+`'`))
			}
			require.Zero(t, f.Count(`SELECT (SELECT count(*) FROM clicks WHERE tenant_id = $1)
			+ (SELECT count(*) FROM click_rollups WHERE tenant_id = $1)
			+ (SELECT count(*) FROM click_totals WHERE link_id = $2)`, leaver.ID, gone.ID))
			require.EqualValues(t, 2, f.Count(`SELECT clicks FROM click_totals WHERE link_id = $1`, kept.ID))
			stored, shown, err := f.Clicks.DayCounts(t.Context(), today)
			require.NoError(t, err)
			require.Equal(t, []int64{served, served}, []int64{stored, shown})
		}
		visit(gone, 3)
		visit(kept, 2)
		require.NoError(t, f.Clicks.Flush(t.Context()))
		visit(gone, 1)
		tenant, err := f.Tenants.Current(leaver)
		require.NoError(t, err)
		require.NoError(t, f.Tenants.Delete(leaver, tenant.Name))

		require.NoError(t, f.Clicks.Erase(t.Context(), leaver.ID))
		require.NoError(t, f.Clicks.Flush(t.Context()))
		requireErased(6)

		visit(gone, 2) // A node delivers late.
		require.NoError(t, f.Clicks.Flush(t.Context()))
		require.NoError(t, f.Clicks.Age(t.Context()))
		requireErased(8)
	})
}

func TestDomainsTagsCapsAndExportsFollowTheLinks(t *testing.T) {
	inBothApps(t, func(t *testing.T, f *apptest.Fixture) {
		owner, stranger := f.Tenant(100), f.Tenant(100)
		const tag = `it's a \ "tag"`
		created, err := f.Links.Create(owner, links.CreateInput{
			Settings: links.Settings{URL: "shop.example", Tags: []string{tag}, ClickCap: new(int64(2))},
			Alias:    "capped",
		})
		require.NoError(t, err)
		tagged, plain := created.Link, f.Link(owner, "plain")
		for _, l := range []links.Link{tagged, tagged, plain, f.Link(stranger, "")} {
			f.Deliver(clicklog.Event{At: f.Now(), TenantID: l.TenantID, LinkID: l.ID,
				UserAgent: []byte(apptest.Browser)})
		}
		require.EqualValues(t, 1, f.Count(`SELECT count(*) FROM links WHERE cap_reached`))
		for want, q := range []clicks.Query{
			0: {Scope: clicks.Scope{Tenant: owner.ID, Hostname: "other.example"}},
			1: {Scope: clicks.Scope{Tenant: stranger.ID, Hostname: apptest.Host}},
			2: {Scope: clicks.Scope{Tenant: owner.ID}, Among: []uuid.UUID{tagged.ID}},
			3: {Scope: clicks.Scope{Tenant: owner.ID, Hostname: apptest.Host}},
		} {
			got, err := f.Clicks.Read(t.Context(), q, true)
			require.NoError(t, err)
			require.EqualValues(t, want, got.Clicks)
		}
		require.NoError(t, f.Clicks.Flush(t.Context()))
		theirs := clicks.Query{Scope: clicks.Scope{Tenant: stranger.ID, Link: plain.ID}}
		got, err := f.Clicks.Read(t.Context(), theirs, true)
		require.NoError(t, err)
		visits, _, err := f.Clicks.Visits(t.Context(), theirs, clicks.Listing{Limit: 10})
		require.NoError(t, err)
		slots, err := f.Clicks.Slots(stranger, []uuid.UUID{plain.ID}, f.Now().Add(-time.Hour))
		require.NoError(t, err)
		require.Equal(t, []int{0, 0, 0}, []int{int(got.Clicks), len(visits), len(slots)}, "another tenant's link")

		var file strings.Builder
		require.NoError(t, f.Exports.WriteClicks(owner, &file, linkfile.CSV, time.Time{}, time.Time{}, false))
		require.Equal(t, []int{4, 2},
			[]int{strings.Count(file.String(), "\n"), strings.Count(file.String(), ",capped,")})
	})
}
