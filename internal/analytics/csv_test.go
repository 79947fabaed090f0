package analytics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/calendar"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/testkit/apptest"
)

func TestTheCSVNamesItsFilterItsRemainderAndEndedVariants(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner, now := f.Tenant(0), f.Now().UTC().Format(time.RFC3339)
	var events []clicklog.Event
	for range clicks.MaxTopLinks + 2 {
		events = append(events, clickAt(t, f.Link(owner, ""), now, "GH"))
	}
	split, err := f.Links.Create(owner, links.CreateInput{Settings: links.Settings{
		URL: "shop.example", Variants: []routing.Variant{{URL: "a.example", Weight: 1}, {URL: "b.example", Weight: 1}},
	}})
	require.NoError(t, err)
	took := clickAt(t, split.Link, now, "SE")
	took.Variant = split.Routing.Variants[1].Number
	f.Deliver(append(events, took)...)

	inGhana := analytics.Request{Filter: []analytics.Condition{{By: rollup.Country, Value: "GH"}}}
	file, err := report(owner, t, f, "", inGhana).CSV(owner, calendar.Day)
	require.NoError(t, err)
	require.Contains(t, file, "\nfilter,country: GH,52\n")
	require.Contains(t, file, "\nlink,(others),2\n")

	_, err = f.Links.Update(owner, split.ID, links.UpdateInput{Sent: []string{"variants"}})
	require.NoError(t, err)
	ofLink, err := f.Analytics.LinkReport(owner, split.Link, analytics.Request{})
	require.NoError(t, err)
	ofLink.WithShares = true
	file, err = ofLink.CSV(owner, calendar.Day)
	require.NoError(t, err)
	require.Contains(t, file, "\nvariant,Variant B (ended) · https://b.example,1\n")
}

func TestEachMetricHasItsSeries(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l, today := f.Link(owner, ""), f.Now().UTC().Truncate(24*time.Hour)
	click := func(daysAgo int, visitor uint64, scanned bool, agent string) clicklog.Event {
		return clicklog.Event{
			At: today.AddDate(0, 0, -daysAgo), TenantID: owner.ID, LinkID: l.ID, Visitor: visitor, Scanned: scanned,
			UserAgent: []byte(agent),
		}
	}
	f.Deliver(click(1, 1, true, apptest.Browser), click(1, 1, true, apptest.Browser),
		click(1, 2, false, apptest.Browser),
		click(0, 1, false, apptest.Browser), click(0, 3, true, "Googlebot/2.1"))
	wanted := map[clicks.Metric][]int64{clicks.Visitors: {2, 1}, clicks.Scans: {2, 0}, clicks.Bots: {0, 1}}
	for metric, want := range wanted {
		steps, err := report(owner, t, f, "", analytics.Request{}).Measure(owner, calendar.Day, metric)
		require.NoError(t, err)
		require.Equal(t, want, []int64{steps[0].Value, steps[1].Value}, metric)
	}
}

func TestAShareEndsWithItsLink(t *testing.T) {
	t.Parallel()
	f := apptest.New(t)
	owner := f.Tenant(100)
	l := f.Link(owner, "")
	inGhana := []analytics.Condition{{By: rollup.Country, Value: "GH"}}
	whole := tokenOf(owner, t, f, analytics.Selection{Link: l.ID})
	part := tokenOf(owner, t, f, analytics.Selection{Link: l.ID, Filter: inGhana})
	_, err := f.Links.Delete(owner, l.ID)
	require.NoError(t, err)
	_, err = f.Links.Undelete(owner, l.ID)
	require.NoError(t, err)
	require.Nil(t, openPage(t, f, whole, ""))
	require.Nil(t, openPage(t, f, part, ""))
}
