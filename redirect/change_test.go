package redirect

import (
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
)

func TestChangesReachACachedAnswer(t *testing.T) {
	w := newWorld(t)
	n := w.start(nil)
	require.Eventually(t, func() bool { n.get("/SALE"); return n.served("cache", "unknown") > 0 }, patience, poll)

	l := w.create("sale", alias("sale"))
	n.warm("/SALE")
	w.change(projection.Changes, l, leadingTo("https://example.com/new"))
	require.Eventually(t, func() bool { return n.get("/SALE").location() == "https://example.com/new" }, patience, poll)

	for stop, status := range map[projection.State]int{
		projection.Blocked: 403, projection.Deactivated: 410, projection.Deleted: 404,
	} {
		n.warm("/SALE")
		w.change(projection.Stops, l, state(stop))
		n.await(status, "/SALE")
		w.change(projection.Stops, l, state(projection.Live))
	}

	n.warm("/SALE")
	w.setTenant(w.tenant, 2, projection.Blocked)
	n.await(403, "/SALE")
	w.setTenant(w.tenant, 3, projection.Live)
	n.await(302, "/SALE")
}

func TestExpiryAppliesAtItsInstant(t *testing.T) {
	w := newWorld(t)
	w.create("abc", expiring(w.now().Add(time.Minute)))
	n := w.start(nil)
	n.warm("/abc")

	w.advance(time.Minute - time.Microsecond)
	require.Equal(t, 302, n.get("/abc").status)
	w.advance(time.Microsecond)
	require.Equal(t, 410, n.get("/abc").status)
}

func TestAHotEntryStillAges(t *testing.T) {
	w := newWorld(t)
	l := w.create("abc")
	n := w.start(nil)
	n.warm("/abc")

	l.Version, l.State = 2, projection.Deactivated
	_, err := w.writer.Put(t.Context(), projection.Changes, projection.Changed,
		[]projection.Entry{l.entry()}) // and nobody is told
	require.NoError(t, err)
	for range 5 {
		n.get("/abc")
		w.advance(time.Minute)
	}
	n.await(410, "/abc")
}

func TestAStopBeatsAnOlderRecordForTenMinutes(t *testing.T) {
	w := newWorld(t)
	l := w.create("abc")
	running := w.start(nil)
	running.warm("/abc")

	// Redis keeps the live record, as a lagging copy of it would.
	l.Version, l.State = 2, projection.Blocked
	require.NoError(t, w.writer.Announce(t.Context(), projection.Stops, []projection.Entry{l.entry()}))
	running.await(403, "/abc")
	startedLater := w.start(nil)
	require.Equal(t, 403, startedLater.get("/abc").status)
	require.Equal(t, 1.0, running.metric("waypost_redirect_deny_set_entries"))

	w.advance(11 * time.Minute)
	_, err := w.writer.Heartbeat(t.Context(), projection.Stops)
	require.NoError(t, err)
	running.awaitMetric("waypost_redirect_deny_set_entries", func(entries float64) bool { return entries == 0 })
	require.InDelta(t, 11*60, running.metric("waypost_redirect_deny_set_age_seconds"), 60)
}

func TestNoLookupInFlightRevivesAStoppedLink(t *testing.T) {
	w := newWorld(t)
	n := w.start(nil)
	for round := range 30 {
		path := "/r" + strconv.Itoa(round)
		l := w.create(path[1:])
		done := make(chan struct{})
		var visitors sync.WaitGroup
		for range 4 {
			visitors.Go(func() {
				for {
					select {
					case <-done:
						return
					default:
						n.get(path)
					}
				}
			})
		}
		for range 3 { // each edit starts another read
			w.change(projection.Changes, l)
		}
		w.change(projection.Stops, l, state(projection.Blocked))
		n.awaitMetric("waypost_redirect_deny_set_entries", func(entries float64) bool { return int(entries) > round })
		close(done)
		visitors.Wait()
		require.Equal(t, 403, n.get(path).status)
	}
}

func TestAMissedChangePutsTheWholeCacheInDoubt(t *testing.T) {
	w := newWorld(t)
	l := w.create("abc")
	n := w.start(nil)
	n.warm("/abc")

	l.Version, l.State = 2, projection.Deactivated
	_, err := w.writer.Put(t.Context(), projection.Changes, projection.Changed, []projection.Entry{l.entry()})
	require.NoError(t, err)
	require.NoError(t, w.client.Del(t.Context(), string(projection.Changes)).Err())
	n.await(410, "/abc")
}
