package clicks_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
	"pgregory.net/rapid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/edge/clicklog"
)

func TestFiguresAreExactWhateverIsRepeatedCutFlushedOrLost(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		ctx, recounts := t.Context(), 0
		rapid.Check(t, func(t *rapid.T) {
			links := []uuid.UUID{uuid.New(), uuid.New(), uuid.New()}
			whole := segmentOf()
			var (
				events []clicklog.Event
				ends   []int64
				stored int64
			)
			for range rapid.IntRange(1, 15).Draw(t, "clicks") {
				event := click(rapid.SampledFrom(links).Draw(t, "link"),
					rapid.SampledFrom([]string{firefox, googlebot}).Draw(t, "agent"))
				event.At = noon.Add(-time.Duration(rapid.IntRange(0, 60).Draw(t, "hoursLate")) * time.Hour)
				record := clicklog.AppendRecord(nil, whole.Segment, &event)
				if rapid.IntRange(0, 5).Draw(t, "torn") == 5 {
					whole.Data = append(whole.Data, record[:len(record)/2]...)
					continue
				}
				whole.Data = append(whole.Data, record...)
				events, ends = append(events, event), append(ends, int64(len(whole.Data)))
			}
			check := func(t *rapid.T) {
				want := map[uuid.UUID]clicks.Counts{links[0]: {}, links[1]: {}, links[2]: {}}
				for i := 0; i < len(ends) && ends[i] <= stored; i++ {
					r := clicks.Rows(events[i:i+1], noon)[0]
					want[r.Link] = want[r.Link].Plus(r.Counts())
				}
				got, err := f.Totals(access.AcrossTenants(ctx), append(links, links[0]))
				require.NoError(t, err)
				require.Equal(t, want, got)
			}
			size := int64(len(whole.Data))
			t.Repeat(map[string]func(*rapid.T){
				"": check,
				"send": func(t *rapid.T) {
					batch := whole
					batch.Offset = rapid.Int64Range(0, min(stored+20, size)).Draw(t, "offset")
					end := rapid.Int64Range(batch.Offset, size).Draw(t, "end")
					batch.Data, batch.Final = whole.Data[batch.Offset:end], end == size
					next := f.deliver(t, batch)
					require.GreaterOrEqual(t, next, stored)
					stored = next
				},
				"flush":       func(t *rapid.T) { require.NoError(t, f.Flush(ctx)) },
				"empty Redis": func(t *rapid.T) { require.NoError(t, f.redis.FlushAll(ctx).Err()) },
				"recount": func(t *rapid.T) {
					if recounts++; recounts > 8 {
						t.Skip("each takes a while")
					}
					_, err := f.Recount(ctx)
					require.NoError(t, err)
				},
			})
			stored = f.deliver(t, whole)
			require.Equal(t, size, stored)
			check(t)
		})
	})
}

func TestRacingDeliveriesFlushesAndRecountsNeverMoveAFigureBack(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		const segments = 60
		link := uuid.New()
		batches := make([]clicklog.Batch, segments)
		for i := range batches {
			event := click(link, firefox)
			event.At = noon.Add(-time.Duration(i) * 4 * time.Hour) // The shippers race for new partitions too.
			batches[i] = segmentOf(event)
		}

		var shippers, others errgroup.Group
		for _, step := range []int{1, 1, 7, segments - 1} {
			shippers.Go(func() error {
				for i := range batches {
					if _, err := f.Ingest(t.Context(), batches[i*step%segments]); err != nil {
						return err
					}
				}
				return nil
			})
		}
		shipping, done := context.WithCancel(t.Context())
		var last int64
		for _, work := range []func() error{
			func() error { return f.Flush(t.Context()) },
			func() error { return f.Merge(t.Context()) },
			func() error { _, err := f.Recount(t.Context()); return err },
			func() error {
				counts, err := f.Read(t.Context(), clicks.Query{Scope: scopeOfLink(link)}, false)
				if err == nil && (counts.Clicks < last || counts.Clicks > segments) {
					err = errors.New("a live figure went back, or past the truth")
				}
				last = counts.Clicks
				return err
			},
		} {
			others.Go(func() (err error) {
				for err == nil && shipping.Err() == nil {
					err = work()
				}
				return err
			})
		}
		err := shippers.Wait()
		done()
		require.NoError(t, errors.Join(err, others.Wait(), f.load()))
		require.Equal(t, clicks.Counts{Clicks: segments}, f.total(t, link))
	})
}

func TestABatchThatFailsAtItsCommitLeavesNothing(t *testing.T) {
	t.Parallel()
	f, link := newFixture(t, usual, ""), uuid.New()
	batch := segmentOf(click(link, firefox))
	f.exec(t, `CREATE CONSTRAINT TRIGGER crash AFTER INSERT ON uncounted_batches
		INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse_change()`)
	_, err := f.Ingest(t.Context(), batch)
	require.ErrorContains(t, err, "not allowed")
	require.Zero(t, f.total(t, link))

	f.exec(t, `DROP TRIGGER crash ON uncounted_batches`)
	f.deliver(t, batch)
	require.Equal(t, clicks.Counts{Clicks: 1}, f.total(t, link))
}

func TestRedisServesLiveFiguresButNoneDependsOnIt(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		link := uuid.New()
		f.deliver(t, segmentOf(click(link, firefox), click(link, googlebot)))
		f.deliver(t, segmentOf(click(uuid.New(), firefox)))
		require.Equal(t, clicks.Counts{Clicks: 1, BotClicks: 1}, f.total(t, link))
		require.Zero(t, f.metric(t, "waypost_clicks_hash_misses_total"))
		require.NoError(t, f.Flush(t.Context()))
		require.Zero(t, f.redis.DBSize(t.Context()).Val(), "a flush deletes its hashes")

		want := f.total(t, link)
		for _, fault := range []func(){
			func() { require.NoError(t, f.redis.ConfigSet(t.Context(), "maxmemory", "1").Err()) },
			f.server.Pause, f.server.Kill, f.server.Start,
		} {
			fault()
			f.deliver(t, segmentOf(click(link, firefox)))
			want.Clicks++
			require.Equal(t, want, f.total(t, link))
		}
		f.server.Kill()
		require.NoError(t, f.Flush(t.Context()))
		require.Equal(t, want, f.total(t, link))
	})
}

func TestRecountMendsTheTotals(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		link := uuid.New()
		f.deliver(t, segmentOf(click(link, firefox), click(link, googlebot)))
		require.NoError(t, f.Flush(t.Context()))
		f.deliver(t, segmentOf(click(link, firefox), click(uuid.New(), firefox)))
		f.exec(t, `UPDATE click_totals SET clicks = 99`)

		links, err := f.Recount(t.Context())
		require.NoError(t, err)
		require.EqualValues(t, 2, links)
		require.Equal(t, clicks.Counts{Clicks: 2, BotClicks: 1}, f.total(t, link))
	})
}

func TestFlushWorksOffALongBacklog(t *testing.T) {
	t.Parallel()
	f := newFixture(t, usual, "")
	f.exec(t, `INSERT INTO uncounted_batches SELECT FROM generate_series(1, 2500)`)
	require.NoError(t, f.Flush(t.Context()))
	var left int
	require.NoError(t, f.db.Unscoped.QueryRow(t.Context(), `SELECT count(*) FROM uncounted_batches`).Scan(&left))
	require.Zero(t, left)
}

func TestASegmentSentAgainAfterItWasForgottenAddsNothing(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		link := uuid.New()
		batch := segmentOf(click(link, firefox))
		f.deliver(t, batch)

		f.clock = noon.Add(101 * day)
		require.NoError(t, f.Flush(t.Context()))
		require.EqualValues(t, len(batch.Data), f.deliver(t, batch))
		require.EqualValues(t, 1, f.metric(t, "waypost_clicks_too_old_total"),
			"the segment was forgotten, and read again")
		require.Equal(t, clicks.Counts{Clicks: 1}, f.total(t, link))
	})
}

func TestStoredClicksCannotBeChanged(t *testing.T) {
	t.Parallel()
	f := newFixture(t, usual, "")
	for _, statement := range []string{`UPDATE clicks SET class = 1`, `DELETE FROM clicks`} {
		_, err := f.db.Unscoped.Exec(t.Context(), statement)
		require.ErrorContains(t, err, "not allowed")
	}
}

func TestAClickCountsWhateverItsHeadersHold(t *testing.T) {
	inBothStores(t, usual, func(t *testing.T, f *fixture) {
		pieces := rapid.OneOf(rapid.SampledFrom([]string{
			"\x00", "\xff", "\xed\xa0\x80", "https://", "%00", "xn--", "en-", strings.Repeat("€", 400),
		}), rapid.String())
		rapid.Check(t, func(t *rapid.T) {
			text := func() string { return strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "text"), "") }
			event := click(uuid.New(), text())
			event.Referrer, event.Language, event.Region, event.City = []byte(text()), []byte(text()), text(), text()
			copy(event.Country[:], text())
			f.deliver(t, segmentOf(event))

			counts, err := f.Read(t.Context(), clicks.Query{
				Scope: clicks.Scope{Tenant: event.TenantID, Link: event.LinkID}, From: noon,
			}, true)
			require.NoError(t, err)
			require.EqualValues(t, 1, counts.Clicks+counts.BotClicks)
		})
	})
}
