package clicks_test

import (
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/clicks/rollup"
	"waypost/internal/edge/clicklog"
)

func TestAWrongClockHeadAndPrefetchAreStoredForWhatTheyAre(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		link := uuid.New()
		ahead, head, prefetch := click(link, firefox), click(link, firefox), click(link, firefox)
		ahead.At, head.Head, prefetch.Prefetch = noon.Add(400*day), true, true
		f.deliver(t, segmentOf(ahead, head, prefetch))
		got := f.read(t, clicks.Query{Scope: scopeOfLink(link), From: noon, To: noon.Add(time.Second)})
		require.Equal(t, clicks.Counts{Clicks: 1, BotClicks: 2},
			clicks.Counts{Clicks: got.Clicks, BotClicks: got.BotClicks})
	})
}

func TestALongTailIsBoundedAndTopLinksStayExact(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		steady := uuid.New()
		// On each of two days the steady link is too small to be kept among the others. On a third it leads.
		for ago := range 3 {
			var events []clicklog.Event
			for i := range rollup.MaxValues + 20 {
				event := click(uuid.New(), firefox)
				event.Referrer = fmt.Appendf(nil, "site%d.example", i)
				events = append(events, event, event)
			}
			events = append(events, slices.Repeat([]clicklog.Event{click(steady, firefox)}, []int{10, 1, 1}[ago])...)
			for i := range events {
				events[i].At = noon.Add(-time.Duration(ago) * day)
			}
			f.deliver(t, segmentOf(events...))
		}
		require.NoError(t, f.Flush(t.Context()))
		f.deliver(t, segmentOf(click(steady, firefox)))

		got := f.read(t, ofTenant)
		require.Equal(t, rollup.Share{Value: string(steady[:]), Clicks: 13}, got.TopLinks[0])
		shares, rest := got.Shares[rollup.Referrer].Top(100)
		for _, share := range shares {
			rest += share.Clicks
		}
		require.Equal(t, got.Clicks, rest)
	})
}

func TestAgeingAndRecountingLoseNothing(t *testing.T) {
	inBothStores(t, aWeek, func(t *testing.T, f *fixture) {
		link, ctx := uuid.New(), t.Context()
		on := func(daysAgo int, userAgent string) clicklog.Event {
			event := click(link, userAgent)
			event.At, event.Country = noon.AddDate(0, 0, -daysAgo), [2]byte{'G', 'H'}
			return event
		}
		age := func() {
			t.Helper()
			require.NoError(t, errors.Join(f.Age(ctx), f.Age(ctx)))
			_, err := f.Recount(ctx)
			require.NoError(t, err)
		}
		whole := clicks.Query{Scope: scopeOfLink(link)}
		inGhana := clicks.Query{Scope: whole.Scope, Where: map[rollup.Dimension][]string{rollup.Country: {"GH"}}}
		f.deliver(t, segmentOf(on(40, firefox), on(40, googlebot), on(39, firefox), on(1, firefox)))
		inPostgres := func(want int, query string) {
			t.Helper()
			if f.address == "" {
				require.Equal(t, want, f.count(t, query), query)
			}
		}
		require.NoError(t, errors.Join(f.Age(ctx), f.Age(ctx)))
		inPostgres(4, `SELECT count(*) FROM clicks`) // None goes before it is counted.
		age()
		age()
		inPostgres(1, `SELECT count(*) FROM clicks`)
		f.deliver(t, segmentOf(on(40, firefox))) // late, for a day that has gone
		age()
		require.Equal(t, clicks.Counts{Clicks: 4, BotClicks: 1}, f.total(t, link))
		require.Equal(t, []rollup.Share{{Value: "GH", Clicks: 4}}, top(f.read(t, whole), rollup.Country))
		require.Equal(t, []any{int64(1), true}, []any{f.read(t, inGhana).Clicks, f.read(t, inGhana).CutAt != nil})

		f.clock = noon.AddDate(0, 27, 0)
		age()
		inPostgres(0, `SELECT count(*) FROM click_rollups WHERE level < 2`)
		require.Equal(t, []rollup.Share{{Value: "GH", Clicks: 4}}, top(f.read(t, whole), rollup.Country))
		require.Len(t, f.read(t, whole).Slots, 3)

		f.clock = noon.AddDate(6, 0, 0)
		age()
		inPostgres(0, `SELECT count(*) FROM click_rollups`)
		require.Zero(t, f.read(t, whole).Clicks+f.read(t, ofTenant).Clicks)
		require.Equal(t, clicks.Counts{Clicks: 4, BotClicks: 1}, f.total(t, link))
	})
}

func TestReclassifyingCorrectsTheRollups(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		link := uuid.New()
		head := click(link, firefox)
		head.Head = true
		f.deliver(t, segmentOf(click(link, firefox), click(link, googlebot), click(link, googlebot), head))
		// as a worse classifier left them
		const worse = `class = 0, browser = 'Mosaic' WHERE class < 4`
		f.tamper(t, `UPDATE clicks_`+noon.Format("20060102")+` SET `+worse,
			`ALTER TABLE clicks UPDATE class = 0, client = '\tMosaic\t\t\t\t' WHERE class < 4`)
		_, err := f.Recount(t.Context())
		require.NoError(t, err)
		require.Equal(t, clicks.Counts{Clicks: 3, BotClicks: 1}, f.total(t, link))

		for _, want := range []int64{3, 0} {
			changed, err := f.Reclassify(t.Context())
			require.NoError(t, err)
			require.Equal(t, want, changed)
		}
		require.Equal(t, clicks.Counts{Clicks: 1, BotClicks: 3}, f.total(t, link))
		require.Equal(t, []rollup.Share{{Value: "Firefox", Clicks: 1}},
			top(f.read(t, ofTenant), rollup.Browser))

		f.deliver(t, segmentOf(click(link, firefox)))
		f.tamper(t, `UPDATE click_rollups SET clicks = clicks + 2 WHERE kind = 2`,
			`INSERT INTO months SELECT * REPLACE (2 AS clicks, 0 AS bots) FROM months WHERE ascii(key) = 100 LIMIT 1`)
		stored, shown, err := f.DayCounts(t.Context(), noon.Truncate(day))
		require.NoError(t, err)
		require.Equal(t, []int64{5, 7}, []int64{stored, shown})
	})
}
