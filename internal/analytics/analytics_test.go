package analytics_test

import (
	"context"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/core/calendar"
	"waypost/internal/core/fault"
	"waypost/internal/edge/clicklog"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func report(
	owner context.Context, t *testing.T, f *apptest.Fixture, hostname string, request analytics.Request,
) *analytics.Report {
	t.Helper()
	subject, err := analytics.OfTenant(owner, hostname)
	require.NoError(t, err)
	opened, err := f.Analytics.Report(owner, subject, request)
	require.NoError(t, err)
	opened.WithShares = true
	return opened
}

func clicksIn(t *testing.T, r *analytics.Report) int64 {
	t.Helper()
	totals, err := r.Totals(t.Context())
	require.NoError(t, err)
	return totals.Clicks
}

func clickAt(t *testing.T, l links.Link, instant, country string) clicklog.Event {
	t.Helper()
	at, err := time.Parse(time.RFC3339, instant)
	require.NoError(t, err)
	return clicklog.Event{
		At: at, TenantID: l.TenantID, LinkID: l.ID, UserAgent: []byte(apptest.Browser),
		Country: [2]byte([]byte(country)), City: "=Town",
	}
}

func TestDaysAreCutInTheTenantsZone(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	f.Advance(time.Until(time.Date(2030, 11, 5, 12, 0, 0, 0, time.UTC)))
	owner := f.Tenant(5)
	l := f.Link(owner, "")
	require.Equal(t, fault.InvalidInput, fault.CodeOf(f.Tenants.SetTimeZone(owner, "america/st_johns")))
	require.NoError(t, f.Tenants.SetTimeZone(owner, "America/St_Johns"))
	// There, 3 November has 25 hours: from 02:30 UTC to 03:30 on the next day.
	f.Deliver(clickAt(t, l, "2030-10-31T02:30:00Z", "GH"), clickAt(t, l, "2030-11-03T02:29:59Z", "GH"),
		clickAt(t, l, "2030-11-03T02:30:00Z", "GH"),
		clickAt(t, l, "2030-11-04T03:29:59Z", "NG"), clickAt(t, l, "2030-11-04T03:30:00Z", "NG"))
	third := calendar.Date{Year: 2030, Month: 11, Day: 3}
	for range 2 { // before the flush, and after
		three := report(owner, t, f, "", analytics.Request{Days: &analytics.Days{First: third, Last: third.Plus(2)}})
		series, err := three.Series(owner, calendar.Day)
		require.NoError(t, err)
		require.Equal(t, []int64{2, 1, 0}, []int64{series[0].Clicks, series[1].Clicks, series[2].Clicks})
		hours, err := three.Series(owner, calendar.Hour)
		require.NoError(t, err)
		require.Len(t, hours, 73)
		require.Equal(t, []int64{1, 1, 1}, []int64{hours[0].Clicks, hours[24].Clicks, hours[25].Clicks})
		previous, err := three.Previous(owner, false)
		require.NoError(t, err)
		require.EqualValues(t, 1, clicksIn(t, previous),
			"the last day has not ended, so the one beside it is cut short too")

		months, err := report(owner, t, f, "", analytics.Request{}).Series(owner, calendar.Month)
		require.NoError(t, err)
		require.Equal(t, []int64{1, 4}, []int64{months[0].Clicks, months[1].Clicks})
		days, err := f.Analytics.RecentDays(owner, []uuid.UUID{l.ID})
		require.NoError(t, err)
		require.Equal(t, []int64{1, 0, 1, 2, 1, 0}, days[l.ID][8:])
		require.NoError(t, f.Clicks.Flush(t.Context()))
	}

	filter := []analytics.Condition{{By: rollup.City, Value: "=Town, NG"}, {By: rollup.Referrer}}
	file, err := report(owner, t, f, "WP.example.", analytics.Request{Filter: filter}).CSV(owner, calendar.Day)
	require.NoError(t, err)
	for _, line := range []string{"total,clicks,2\n", "day,2030-11-04T00:00:00-03:30,1\n", "link," + l.ShortURL +
		",2\n", "city,\"'=Town, NG\",2\n", "referrer,(none),2\n"} {
		require.Contains(t, file, line)
	}
	require.EqualValues(t, 5, clicksIn(t, report(owner, t, f, apptest.Host, analytics.Request{})))
	require.Zero(t, clicksIn(t, report(owner, t, f, "other.example", analytics.Request{})))
	require.Zero(t, clicksIn(t, report(f.Tenant(0), t, f, apptest.Host, analytics.Request{})),
		"a shared domain is counted for each tenant apart")
	none, err := report(owner, t, f, "", analytics.Request{To: new(time.Unix(-1, 0))}).Series(owner, calendar.Month)
	require.NoError(t, err)
	require.Empty(t, none)
	_, err = report(owner, t, f, "", analytics.Request{From: new(time.Time{})}).Series(owner, calendar.Hour)
	require.Equal(t, fault.InvalidInput, fault.CodeOf(err))
}

func TestASharedPageShowsOnlyFiguresAndCanBeEnded(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	titled, err := f.Links.Create(owner, links.CreateInput{
		Settings: links.Settings{URL: "shop.example", Title: new("Secret launch")},
	})
	require.NoError(t, err)
	f.Visit(titled.Link, 2)
	f.Visit(f.Link(owner, ""), 1)
	_, err = f.Analytics.Share(f.Invite(owner, access.Member), analytics.Selection{}, analytics.ShareOptions{})
	require.Equal(t, fault.Forbidden, fault.CodeOf(err))
	share := func(link uuid.UUID) string { return tokenOf(owner, t, f, analytics.Selection{Link: link}) }
	open := func(token string) *analytics.Report { return openPage(t, f, token, "") }
	all, one := share(uuid.Nil), share(titled.ID)
	require.Equal(t, all, share(uuid.Nil))
	require.Equal(t, []int64{3, 2}, []int64{clicksIn(t, open(all)), clicksIn(t, open(one))})
	top, err := open(all).TopLinks(t.Context(), new(1), false)
	require.NoError(t, err)
	require.Equal(t, []analytics.LinkShare{{ShortURL: titled.ShortURL, Figures: analytics.Figures{Clicks: 2}}}, top)
	recent, err := open(all).Recent(t.Context(), nil)
	require.NoError(t, err)
	require.Empty(t, recent)
	recent, err = report(owner, t, f, "", analytics.Request{}).Recent(owner, new(2))
	require.NoError(t, err)
	require.Equal(t, titled.ShortURL, recent[1].ShortURL)

	require.NoError(t, f.Analytics.Unshare(owner, owner.TenantID))
	require.NotEqual(t, all, share(uuid.Nil))
	require.Nil(t, open(all))
	_, err = f.Links.Delete(owner, titled.ID)
	require.NoError(t, err)
	require.Nil(t, open(one))
	require.Nil(t, open("\x00"))
}
