package clicks_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/internal/edge/clicklog"
	"waypost/internal/links"
	"waypost/internal/platform/webhooks"
	"waypost/internal/testkit/apptest"
)

func TestAnEventHasTheRealShortURLAndOnlyClicksNotYetAnnounced(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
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
}

func TestADeletedTenantsClicksGoAndTheDayStillAddsUp(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	leaver, stayer := f.Tenant(100), f.Tenant(100)
	gone, kept := f.Link(leaver, ""), f.Link(stayer, "")
	today := f.Now().UTC().Truncate(24 * time.Hour)
	visit := func(l links.Link, times int) {
		for range times {
			f.Deliver(clicklog.Event{At: today, TenantID: l.TenantID, LinkID: l.ID, UserAgent: []byte(apptest.Browser)})
		}
	}
	requireErased := func(served int64) {
		t.Helper()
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
}
