package analytics_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/analytics"
	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/conversions"
	"waypost/internal/core/calendar"
	"waypost/internal/core/paging"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/routing"
	"waypost/internal/links"
	"waypost/internal/links/campaigns"
	"waypost/internal/testkit/apptest"
	"waypost/internal/testkit/testenv"
)

func sell(t *testing.T, f *apptest.Fixture, owner apptest.Person, click string, amount int64) {
	t.Helper()
	_, err := f.Conversions.Record(owner, conversions.Event{
		Kind: conversions.Sale, EventID: click, CustomerID: click, ClickID: click, Amount: &amount, Currency: "GHS",
	})
	require.NoError(t, err)
}

// newMarket has 3 clicks from a poster, 2 from a flyer and 1 from a mail. The first and the last brought a sale.
func newMarket(t *testing.T, settings ...string) (*apptest.Fixture, apptest.Person) {
	t.Helper()
	f := apptest.New(t, append(settings, "PRICE_PER_LINK=0")...)
	owner := f.SignUp()
	poster, flyer := f.TrackedLink(owner, "poster", "print", "outdoor"), f.TrackedLink(owner, "flyer", "print")
	sell(t, f, owner, f.Click(poster), 4500)
	sell(t, f, owner, f.Click(f.TrackedLink(owner, "mail")), 9000)
	for _, l := range []links.Link{poster, poster, flyer, flyer} {
		f.Click(l)
	}
	_, err := f.Links.Update(owner, poster.ID,
		links.UpdateInput{Settings: links.Settings{UTM: &routing.UTM{Source: "edited"}}})
	require.NoError(t, err)
	return f, owner
}

func inWords(lines []analytics.Line) (words []string) {
	for _, line := range lines {
		words = append(words, fmt.Sprint(line.Value, " ", line.Clicks, " ", line.In("GHS")))
	}
	return words
}

func TestEveryBreakdownHasItsResultsInBothStores(t *testing.T) {
	t.Parallel()
	for _, settings := range [][]string{nil, {"CLICKHOUSE_URL=" + testenv.ClickHouse(t)}} {
		f, owner := newMarket(t, settings...)
		breakdown := func(by rollup.Dimension, filter ...analytics.Condition) []string {
			lines, _, err := report(owner, t, f, "", analytics.Request{Filter: filter}).Breakdown(owner, by, nil, true)
			require.NoError(t, err)
			return inWords(lines)
		}
		tag := func(name string) analytics.Condition { return analytics.Condition{By: analytics.ByTag, Value: name} }
		on := func(host string) analytics.Condition { return analytics.Condition{By: analytics.ByDomain, Value: host} }
		for range 2 { // From raw clicks, and then from rollups.
			require.Equal(t, []string{"poster 3 4500", "flyer 2 0", "mail 1 9000"}, breakdown(rollup.UTMSource))
			require.Equal(t, []string{"print 5 4500", "outdoor 3 4500", " 1 9000"}, breakdown(analytics.ByTag))
			require.Equal(t, []string{"wp.example 2 0"}, breakdown(analytics.ByDomain, source("flyer")))
			require.Equal(t, []string{"GH 4 13500"}, breakdown(rollup.Country, tag("outdoor"), tag(""),
				on("WP.example")))
			require.Empty(t, breakdown(rollup.Country, on("other.example"), on("third.example")))
			require.NoError(t, f.Clicks.Flush(t.Context()))
		}
		file, err := report(owner, t, f, "", analytics.Request{}).CSV(owner, calendar.Day)
		require.NoError(t, err)
		for _, row := range []string{
			"section,value,count,leads,sales,conversion rate,revenue GHS", "total,clicks,6,0,2,0.3333,135.00",
			"utm_source,mail,1,0,1,1.0000,90.00", "tag,print,5,0,1,0.2000,45.00",
		} {
			require.Contains(t, file, row+"\n")
		}
	}
}

func TestASaleShowsUnderItsSourceOnADayWithoutClicks(t *testing.T) {
	t.Parallel()
	f := apptest.New(t, "PRICE_PER_LINK=0")
	owner := f.SignUp()
	click := f.Click(f.TrackedLink(owner, "poster"))
	f.Advance(48 * time.Hour)
	today := report(owner, t, f, "", analytics.Request{From: new(f.Now())})
	sell(t, f, owner, click, 700)
	lines, _, err := today.Breakdown(owner, rollup.UTMSource, nil, true)
	require.NoError(t, err)
	require.Equal(t, []string{"poster 0 700"}, inWords(lines))
	require.Nil(t, lines[0].ConversionRate())
}

func TestEveryLinkIsRankedOnceOverThePages(t *testing.T) {
	t.Parallel()
	f, owner := newMarket(t, "NEW_TENANT_DAILY_LINKS=100")
	var events []clicklog.Event
	for i := range clicks.MaxTopLinks + 7 {
		_, event, _ := f.Follow(f.Link(owner, ""), 1)
		for range 1 + i%2 {
			events = append(events, event)
		}
	}
	f.Deliver(events...)
	r := report(owner, t, f, "", analytics.Request{})
	for rank, best := range map[analytics.Rank]int64{{By: "clicks"}: 4500, {By: "revenue", Currency: "ghs"}: 9000} {
		var all []analytics.LinkShare
		seen := map[string]bool{}
		for page := (analytics.Ranking{Page: paging.Page[analytics.LinkShare]{HasMore: true}}); page.HasMore; {
			var err error
			page, err = r.Ranking(owner, rank, paging.Request{First: new(7), After: page.EndCursor}, true)
			require.NoError(t, err)
			require.Equal(t, 60, page.Total)
			for _, l := range page.Items {
				all, seen[l.ShortURL] = append(all, l), true
			}
		}
		require.Equal(t, []int{60, 60}, []int{len(all), len(seen)})
		require.Equal(t, best, all[0].In("GHS"))
	}
	var file strings.Builder
	require.NoError(t, r.WriteRanking(owner, &file, analytics.Rank{}))
	require.Equal(t, 61, strings.Count(file.String(), "\n"))
}

func TestACampaignComparesItsChannelsAfterItsRawClicksHaveGone(t *testing.T) {
	t.Parallel()
	f, owner := newMarket(t, "RAW_CLICK_DAYS=7")
	made, err := f.Campaigns.Create(owner, campaigns.Input{
		Name: "Spring", Destinations: []string{"a.example", "b.example"}, TrackConversions: new(true),
		Channels: []campaigns.Channel{{Source: "radio"}, {Source: "bus"}},
	})
	require.NoError(t, err)
	members, err := f.Campaigns.Members(owner, made.Campaign)
	require.NoError(t, err)
	var click string
	for _, place := range []int{0, 1, 3} {
		click = f.Click(members[place].Link)
	}
	require.NoError(t, f.Clicks.Flush(t.Context()))
	f.Advance(20 * 24 * time.Hour)
	for range 2 {
		require.NoError(t, f.Clicks.Age(t.Context()))
	}
	require.Zero(t, f.Count(`SELECT count(*) FROM clicks`))
	sell(t, f, owner, click, 800)
	r := report(owner, t, f, "", analytics.Request{Campaign: &made.ID})
	lines, err := r.Channels(owner, made.Campaign)
	require.NoError(t, err)
	require.Equal(t, []string{"radio 1 0", "bus 2 800"}, inWords(lines))
	lines, _, err = r.Breakdown(owner, rollup.UTMSource, nil, true)
	require.NoError(t, err)
	require.Equal(t, []string{"bus 2 800", "radio 1 0"}, inWords(lines))
}
