package clicks_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"waypost/internal/clicks"
	"waypost/internal/clicks/move"
	"waypost/internal/clicks/rollup"
	"waypost/internal/core/access"
	"waypost/internal/edge/clicklog"
	"waypost/internal/testkit/testenv"
)

// model is what a query must find in the rows that are within a bound, if there is one.
func model(rows []clicks.Row, q clicks.Query, from *time.Time) *clicks.Reading {
	want, q := &clicks.Reading{}, q.Closed()
	for i := range rows {
		r := &rows[i]
		c, kept := rollup.Click{At: r.At, Human: !r.Bot(), Visitor: r.Visitor}, r.Tenant == q.Tenant
		for d, value := range r.Values() {
			wanted := q.Where[rollup.Dimension(d)]
			c.Values[d], kept = []byte(value), kept && (wanted == nil || slices.Contains(wanted, value))
		}
		if kept && !r.At.Before(q.From) && r.At.Before(q.To) && (!q.OfLinks() || slices.Contains(q.Scopes(), r.Link)) &&
			(from == nil || !r.At.Before(*from)) {
			want.Add(&c, rollup.Link)
		}
	}
	if q.Link == uuid.Nil {
		want.TopLinks, _ = want.Shares[rollup.Link].Top(clicks.MaxTopLinks)
	}
	return want
}

// world gives several fixtures the same random clicks, and asks them the same random questions.
type world struct {
	*rand.Rand
	t        *testing.T
	fixtures []*fixture
	tenants  []uuid.UUID
	links    map[uuid.UUID][]uuid.UUID
	rows     []clicks.Row
}

func newWorld(t *testing.T, seed uint64, fixtures ...*fixture) *world {
	t.Helper()
	w := &world{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, fixtures: fixtures, links: map[uuid.UUID][]uuid.UUID{}}
	for n := range byte(2) {
		tenant := uuid.UUID{n + 1}
		// A link's bytes are a key in ClickHouse, so some end in zeros.
		w.tenants, w.links[tenant] = append(w.tenants, tenant), []uuid.UUID{{n, 1}, {n, 2, 15: 3}, {n, 3, 15: 0xfe}}
		w.each(func(f *fixture) error {
			f.exec(t, `INSERT INTO tenants (id, name, created_at) VALUES ($1, 'Test', now())`, tenant)
			return nil
		})
	}
	return w
}

func pick[T any](w *world, among ...T) T { return among[w.IntN(len(among))] }

func (w *world) each(work func(*fixture) error) {
	for _, f := range w.fixtures {
		require.NoError(w.t, work(f))
	}
}

func (w *world) now() time.Time { return w.fixtures[0].clock }

func (w *world) instant(days int) time.Time {
	ago := time.Duration(w.IntN(days*24*6)) * 10 * time.Minute
	return w.now().Add(-ago - time.Duration(w.IntN(2))*time.Microsecond)
}

var awkward = []string{"", "Accra", `O'Fallon \ "x"`, "São Paulo", "'); DROP TABLE clicks; --", "{to:Int64} @clicks"}

func (w *world) deliver(size int) {
	events := make([]clicklog.Event, size)
	late := pick(w, 1, 1, 3, 12)
	for i := range events {
		tenant := pick(w, w.tenants[0], w.tenants[0], w.tenants[1])
		events[i] = clicklog.Event{
			At: w.instant(late), TenantID: tenant, LinkID: pick(w, w.links[tenant]...),
			Visitor: rand.NewPCG(w.Uint64N(uint64(5+size)), 1).Uint64(), Variant: uint8(w.IntN(3)),
			Scanned:   w.IntN(4) == 0,
			UserAgent: []byte(pick(w, firefox, firefox, firefox, googlebot)), Region: pick(w, "", "Ashanti"),
			City: pick(w, awkward...), Referrer: []byte(pick(w, "", "https://news.example/")),
			Language: []byte(pick(w, "", "fr-CI")),
			UTM:      []byte(pick(w, "", "utm_source=mail&utm_content=a%09b", "utm_source=poster&utm_term=%27%5C%00")),
		}
		copy(events[i].Country[:], pick(w, "GH", "NG", ""))
	}
	batch := segmentOf(events...)
	w.each(func(f *fixture) error { f.deliver(w.t, batch); return nil })
	w.rows = append(w.rows, clicks.Rows(events, w.now())...)
}

func (w *world) step() {
	ctx := context.Background()
	switch w.IntN(8) {
	case 0:
		w.each(func(f *fixture) error { return errors.Join(f.Flush(ctx), f.Merge(ctx)) })
	case 1:
		zone := pick(w, "Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati")
		w.each(func(f *fixture) error {
			// Postgres takes the zone at the flush, and ClickHouse on arrival.
			err := f.Flush(ctx)
			f.exec(w.t, `UPDATE tenants SET time_zone = $1`, zone)
			return err
		})
	case 2:
		w.pass(time.Duration(w.IntN(72)) * time.Hour)
	default:
		w.deliver(pick(w, 1, 5, 20, 40))
	}
}

func (w *world) pass(time time.Duration) {
	w.each(func(f *fixture) error {
		f.clock = f.clock.Add(time)
		return errors.Join(f.Flush(context.Background()), f.Age(context.Background()))
	})
}

func (w *world) question() clicks.Query {
	tenant := pick(w, w.tenants[0], w.tenants[0], w.tenants[1])
	q := clicks.Query{Scope: clicks.Scope{Tenant: tenant, Link: pick(w, uuid.Nil, pick(w, w.links[tenant]...))}}
	if q.Link == uuid.Nil && w.IntN(3) == 0 {
		q.Among = w.links[tenant][:w.IntN(3)]
	}
	if w.IntN(4) > 0 {
		q.From = w.instant(pick(w, 2, 7, 40))
		q.To = pick(w, time.Time{}, q.From.Add(time.Duration(w.IntN(200))*time.Hour))
	}
	if w.IntN(3) == 0 {
		q.Where = map[rollup.Dimension][]string{}
		for range 1 + w.IntN(2) {
			d := rollup.Link + 1 + rollup.Dimension(w.IntN(int(rollup.Dimensions)-1))
			for range 2 {
				sample := pick(w, w.rows...)
				q.Where[d] = append(q.Where[d], sample.Values()[d])
			}
		}
	}
	return q
}

// ask requires the same answers of all, and the model's wherever the raw clicks can give it.
func (w *world) ask() {
	q, first := w.question(), w.fixtures[0]
	rawFrom := aWeek.At(w.now()).RawFrom
	want := w.answers(first, q)
	for _, f := range w.fixtures[1:] {
		require.Equal(w.t, want, w.answers(f, q), "%+v", q)
		require.Empty(w.t, move.Difference(w.reading(first, q), w.reading(f, q)), "%+v", q)
	}
	var bound *time.Time
	if q.Filtered() {
		bound = &rawFrom
	}
	if q.Filtered() || !q.From.Before(rawFrom) || q.From.IsZero() {
		require.Empty(w.t, move.Difference(model(w.rows, q, bound), w.reading(first, q)), "%+v", q)
	}
}

func (w *world) reading(f *fixture, q clicks.Query) *clicks.Reading {
	reading := f.read(w.t, q)
	perLink, err := f.PerLink(context.Background(), q)
	require.NoError(w.t, err)
	if q.Link != uuid.Nil {
		require.Equal(w.t, reading.Clicks, perLink[q.Link], "%+v", q)
		reading.TopLinks = nil
	} else {
		require.Len(w.t, perLink, len(reading.TopLinks), "%+v", q)
	}
	for _, share := range reading.TopLinks {
		require.Equal(w.t, share.Clicks, perLink[uuid.UUID([]byte(share.Value))], "%+v", q)
	}
	for d := rollup.Link + 1; d < rollup.Dimensions; d++ {
		require.Zero(w.t, reading.Shares[d].Folded, "%s of %+v", rollup.Names[d], q)
	}
	return reading
}

func (w *world) answers(f *fixture, q clicks.Query) map[string]any {
	ctx, since := access.InTenant(context.Background(), q.Tenant), w.now().Truncate(day).Add(-13*day)
	brief, err := f.Read(ctx, q, false)
	require.NoError(w.t, err)
	steps := []time.Time{q.Closed().From, q.Closed().From.Add(time.Hour)}
	if q.From.IsZero() {
		steps[1] = w.now().Add(-day)
	}
	metric := []clicks.Metric{clicks.Visitors, clicks.Scans, clicks.Bots}[len(w.rows)%3]
	measured, _, err := f.Measure(ctx, q, metric, steps)
	require.NoError(w.t, err)
	visits, total, err := f.Visits(ctx, q, clicks.Listing{Limit: 7, Offset: 2, PeopleOnly: true})
	require.NoError(w.t, err)
	var times []int64
	for _, visit := range visits {
		times = append(times, visit.At.UnixMicro())
	}
	slots, err := f.Slots(ctx, w.links[q.Tenant], since)
	require.NoError(w.t, err)
	recent := map[string]int64{}
	for link, bySlot := range slots {
		for slot, n := range bySlot {
			if !rollup.SlotStart(slot).Before(since) {
				recent[fmt.Sprint(link, slot)] = n
			}
		}
	}
	return map[string]any{
		"clicks": []int64{brief.Clicks, brief.BotClicks, brief.Visitors()}, "cut": brief.CutAt != nil,
		"measured": measured, "visits": times, "total": total, "slots": recent, "link": f.total(w.t, q.Link),
	}
}

func (w *world) requireSameExports() {
	var want []string
	for i, f := range w.fixtures {
		var all []string
		for part := (clicks.Listing{Order: clicks.InPages}); ; {
			page, err := f.List(context.Background(), clicks.Query{Scope: clicks.Scope{Tenant: w.tenants[0]}}, part)
			require.NoError(w.t, err)
			if len(page) == 0 {
				break
			}
			for _, r := range page {
				part.After, r.Cursor, r.At = r.Cursor, 0, r.At.UTC()
				all = append(all, fmt.Sprint(r))
			}
		}
		if slices.SortFunc(all, cmp.Compare); i == 0 {
			want = all
		}
		require.NotEmpty(w.t, all)
		require.Equal(w.t, want, all)
	}
}

func TestBothStoresGiveTheSameAnswers(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			there := newFixture(t, aWeek, testenv.ClickHouse(t))
			w := newWorld(t, seed, newFixture(t, aWeek, ""), there)
			w.deliver(int(1 + seed*3*rollup.DenseFrom))
			for range 30 {
				w.step()
				w.ask()
			}
			w.requireSameExports()

			w.pass(5 * day)
			w.deliver(30)
			w.pass(0)
			rolled := func(condition string) string {
				return testenv.InClickHouse(t, there.address, `SELECT count() > 0 FROM clicks WHERE `+condition)
			}
			require.Equal(t, "1", rolled(`people > 1`))
			require.Equal(t, "0", rolled(fmt.Sprintf(`at < %d AND load < %d AND (user_agent != '' OR visitor != 0
				OR place != '')`,
				aWeek.At(w.now()).RawFrom.Unix(), w.now().Add(-day).UnixMilli())))
			for range 15 {
				w.ask()
			}
			w.each(func(f *fixture) error { _, err := f.Recount(t.Context()); return err })
			for range 5 {
				w.ask()
			}
		})
	}
}
