package clicks

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/clicks/rollup"
	"waypost/internal/edge/clicklog"
)

func (f *fixture) read(t require.TestingT, q Query) *Reading {
	reading, err := f.Read(context.Background(), q, true)
	require.NoError(t, err)
	return reading
}

func top(r *Reading, d rollup.Dimension) []rollup.Share {
	shares, _ := r.Shares[d].Top(1000)
	return shares
}

// model is what a query must find in the events.
func model(events []clicklog.Event, q Query) (want rollup.Summary) {
	q = q.closed()
	for i := range events {
		r := newRow(&events[i])
		wanted, filtered := q.Where[rollup.Country]
		if r.at.Before(q.From) || !r.at.Before(q.To) || (q.Link != uuid.Nil && q.Link != r.linkID) ||
			(filtered && !slices.Contains(wanted, r.country)) {
			continue
		}
		c := rollup.Click{At: r.at, Human: r.Class == 0, Visitor: events[i].Visitor}
		c.Values[rollup.Link], c.Values[rollup.Country], c.Values[rollup.Browser] = r.linkID[:], []byte(r.country),
			[]byte(r.Browser)
		want.Add(&c, rollup.Link)
	}
	return want
}

func TestAnyRangeIsExactWhateverHasBeenFlushedMergedOrRezoned(t *testing.T) {
	t.Parallel()
	f, ctx := newFixture(t), t.Context()
	rapid.Check(t, func(t *rapid.T) {
		tenant, links := uuid.New(), []uuid.UUID{uuid.New(), uuid.New()}
		_, err := f.store.Unscoped.Exec(ctx, `
			INSERT INTO tenants (id, name, created_at) VALUES ($1, 'Test', now())`, tenant)
		require.NoError(t, err)
		instant := rapid.Custom(func(t *rapid.T) time.Time {
			return noon.Add(-time.Duration(rapid.IntRange(0, 3*24*6).Draw(t, "tensOfMinutesAgo")) * 10 * time.Minute)
		})
		countries := rapid.SampledFrom([]string{"GH", "NG", ""})
		var events []clicklog.Event
		t.Repeat(map[string]func(*rapid.T){
			"deliver": func(t *rapid.T) {
				batch := make([]clicklog.Event, rapid.IntRange(1, 12).Draw(t, "clicks"))
				for i := range batch {
					batch[i] = click(rapid.SampledFrom(links).Draw(t, "link"),
						rapid.SampledFrom([]string{firefox, firefox, googlebot}).Draw(t, "agent"))
					batch[i].TenantID, batch[i].At, batch[i].Visitor = tenant, instant.Draw(t, "at"),
						rapid.Uint64Range(1, 5).Draw(t, "visitor")*0x9e3779b97f4a7c15
					copy(batch[i].Country[:], countries.Draw(t, "country"))
				}
				f.deliver(t, segmentOf(batch...))
				events = append(events, batch...)
			},
			"flush": func(t *rapid.T) { require.NoError(t, f.Flush(ctx)) },
			"merge": func(t *rapid.T) { require.NoError(t, f.Merge(ctx)) },
			"move": func(t *rapid.T) {
				zone := rapid.SampledFrom([]string{"Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati"}).
					Draw(t, "zone")
				_, err := f.store.Unscoped.Exec(ctx, `UPDATE tenants SET time_zone = $2 WHERE id = $1`, tenant, zone)
				require.NoError(t, err)
			},
			"": func(t *rapid.T) {
				q := Query{Scope: Scope{
					Tenant: tenant, Link: rapid.SampledFrom(append(links, uuid.Nil, uuid.Nil)).Draw(t, "scope"),
				}}
				if rapid.Bool().Draw(t, "bounded") {
					q.From = instant.Draw(t, "from")
					q.To = q.From.Add(time.Duration(rapid.IntRange(0, 72).Draw(t, "hours")) * time.Hour)
				}
				if rapid.IntRange(0, 3).Draw(t, "filtered") == 3 {
					q.Where = map[rollup.Dimension][]string{
						rollup.Country: rapid.SliceOfN(countries, 1, 2).Draw(t, "countries"),
					}
				}
				got, want := f.read(t, q), &Reading{Summary: model(events, q)}
				require.Equal(t, []int64{want.Clicks, want.BotClicks, want.Visitors()},
					[]int64{got.Clicks, got.BotClicks, got.Visitors()})
				require.Equal(t, want.Slots, got.Slots)
				require.Equal(t, top(want, rollup.Country), top(got, rollup.Country))
				require.Equal(t, top(want, rollup.Browser), top(got, rollup.Browser))
				if q.Link == uuid.Nil {
					require.Equal(t, top(want, rollup.Link), got.TopLinks)
				}
			},
		})
	})
}

func TestAWrongClockHeadAndPrefetchAreStoredForWhatTheyAre(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t), uuid.New()
	ahead, head, prefetch := click(link, firefox), click(link, firefox), click(link, firefox)
	ahead.At, head.Head, prefetch.Prefetch = noon.Add(400*day), true, true
	f.deliver(t, segmentOf(ahead, head, prefetch))
	got := f.read(t, Query{Scope: scopeOfLink(link), From: noon, To: noon.Add(time.Second)})
	require.Equal(t, Counts{Clicks: 1, BotClicks: 2}, Counts{Clicks: got.Clicks, BotClicks: got.BotClicks})
}

func TestALongTailIsBoundedAndTopLinksStayExact(t *testing.T) {
	t.Parallel()
	f, steady := newFixture(t), uuid.New()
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

	got := f.read(t, Query{Scope: Scope{Tenant: uuid.UUID{1}}})
	require.Equal(t, rollup.Share{Value: string(steady[:]), Clicks: 13}, got.TopLinks[0])
	shares, rest := got.Shares[rollup.Referrer].Top(1000)
	require.LessOrEqual(t, len(shares), rollup.MaxValues+1)
	for _, share := range shares {
		rest += share.Clicks
	}
	require.Equal(t, got.Clicks, rest)
}

func TestAgeingAndRecountingLoseNothing(t *testing.T) {
	t.Parallel()
	f, link, ctx := newFixture(t), uuid.New(), t.Context()
	f.retention.RawDays = 7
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
	count := func(query string) (n int) {
		require.NoError(t, f.store.Unscoped.QueryRow(ctx, query).Scan(&n))
		return n
	}
	whole := Query{Scope: scopeOfLink(link)}
	inGhana := Query{Scope: whole.Scope, Where: map[rollup.Dimension][]string{rollup.Country: {"GH"}}}
	f.deliver(t, segmentOf(on(40, firefox), on(40, googlebot), on(39, firefox), on(1, firefox)))
	age()
	require.Equal(t, 4, count(`SELECT count(*) FROM clicks`), "none goes before it is counted")
	age()
	require.Equal(t, 1, count(`SELECT count(*) FROM clicks`))
	f.deliver(t, segmentOf(on(40, firefox))) // late, for a day that has gone
	age()
	require.Equal(t, Counts{Clicks: 4, BotClicks: 1}, f.total(t, link))
	require.Equal(t, []rollup.Share{{Value: "GH", Clicks: 4}}, top(f.read(t, whole), rollup.Country))
	require.Equal(t, []any{int64(1), true}, []any{f.read(t, inGhana).Clicks, f.read(t, inGhana).CutAt != nil})

	f.clock = noon.AddDate(0, 27, 0)
	age()
	require.Equal(t, []int{0, 2},
		[]int{
			count(`SELECT count(*) FROM click_rollups WHERE level < 2`),
			count(`SELECT count(*) FROM click_rollups WHERE kind = 0`),
		})
	require.Equal(t, []rollup.Share{{Value: "GH", Clicks: 4}}, top(f.read(t, whole), rollup.Country))
	require.Len(t, f.read(t, whole).Slots, 3)

	f.clock = noon.AddDate(6, 0, 0)
	age()
	require.Zero(t, count(`SELECT count(*) FROM click_rollups`))
	require.Equal(t, Counts{Clicks: 4, BotClicks: 1}, f.total(t, link))
}

func TestReclassifyingCorrectsTheRollups(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t), uuid.New()
	head := click(link, firefox)
	head.Head = true
	f.deliver(t, segmentOf(click(link, firefox), click(link, googlebot), click(link, googlebot), head))
	// as a worse classifier left them
	f.exec(t, `UPDATE `+partitionOf(noon)+` SET class = 0, browser = 'Mosaic' WHERE class < 4`)
	require.NoError(t, f.Flush(t.Context()))
	require.Equal(t, Counts{Clicks: 3, BotClicks: 1}, f.total(t, link))

	for _, want := range []int64{3, 0} {
		changed, err := f.Reclassify(t.Context())
		require.NoError(t, err)
		require.Equal(t, want, changed)
	}
	require.Equal(t, Counts{Clicks: 1, BotClicks: 3}, f.total(t, link))
	require.Equal(t, []rollup.Share{{Value: "Firefox", Clicks: 1}},
		top(f.read(t, Query{Scope: Scope{Tenant: uuid.UUID{1}}}), rollup.Browser))

	f.deliver(t, segmentOf(click(link, firefox)))
	f.exec(t, `UPDATE click_rollups SET clicks = clicks + 2 WHERE kind = 2`)
	stored, shown, err := f.DayCounts(t.Context(), noon.Truncate(day))
	require.NoError(t, err)
	require.Equal(t, []int64{5, 7}, []int64{stored, shown})
}
