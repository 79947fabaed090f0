package redirect

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
)

// evict has Redis evict a key of no importance, and deletes the given ones. No reader can tell that from an
// eviction of those, which a test could not choose.
func (w *world) evict(policy string, keys ...projection.Key) {
	ctx := w.t.Context()
	require.NoError(w.t, w.client.Set(ctx, "ballast", strings.Repeat("x", 16<<20), time.Hour).Err())
	for _, setting := range [][2]string{
		{"maxmemory-policy", "volatile-lru"}, {"maxmemory", "12mb"}, {"maxmemory-policy", "volatile-lru"},
		{"maxmemory", "0"}, {"maxmemory-policy", policy},
	} {
		require.NoError(w.t, w.client.ConfigSet(ctx, setting[0], setting[1]).Err())
	}
	require.Zero(w.t, w.client.Exists(ctx, "ballast").Val())
	for _, key := range keys {
		require.NoError(w.t, w.client.Del(ctx, key.RedisName()).Err())
	}
}

func TestAnEvictedRecordIsNeverTakenForNone(t *testing.T) {
	w := newWorld(t)
	w.create("warm")
	w.create("kept")
	lost := w.create("lost")
	n := w.start(nil)
	n.warm("/warm")

	// Nothing keeps this Redis, as when the API is down.
	w.evict("allkeys-lru", lost.key)
	require.Equal(t, 503, n.get("/lost").status)
	require.Equal(t, 503, n.get("/never").status)
	require.Equal(t, 503, n.get("/kept", "Host", "other.example").status)
	n.await(302, "/warm")
	n.await(302, "/kept")

	build := w.beginBuild()
	w.change(projection.Changes, lost)
	require.NoError(t, build.Finish(t.Context()))
	n.await(302, "/lost")
	n.await(404, "/never")
}

func TestAnEvictedSuspensionRevivesNoLink(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	w.setTenant(w.tenant, 2, projection.Blocked)
	require.NoError(t, w.client.Del(t.Context(), string(projection.Stops)).Err()) // as when the stop is old
	n := w.start(nil)

	w.evict("noeviction", projection.TenantKey(w.tenant)) // The operator has already set the policy back.
	require.Equal(t, 503, n.get("/abc").status)
}

func TestACopyThatMayHaveMissedAnEvictedStopIsNotServed(t *testing.T) {
	w := newWorld(t)
	heard, unheard := w.create("heard"), w.create("unheard")
	n := w.start(nil)
	n.warm("/heard")
	n.warm("/unheard")
	w.change(projection.Stops, heard, state(projection.Blocked))
	n.await(403, "/heard")

	w.evict("allkeys-lru", heard.key, unheard.key)
	require.NoError(t, w.client.Del(t.Context(), string(projection.Stops)).Err())
	n.await(503, "/unheard")
	n.await(403, "/heard")
}

func TestEvictionsThatSpareRecordsCostOneBuild(t *testing.T) {
	w := newWorld(t)
	n := w.start(nil)
	w.evict("volatile-lru")
	build := w.beginBuild()
	w.evict("volatile-lru")
	require.NoError(t, build.Finish(t.Context()))
	w.evict("volatile-lru")
	n.await(404, "/never")
}

func TestAMarkerIsLoweredForNodesThatCannotSeeTheCount(t *testing.T) {
	w := newWorld(t)
	build := w.beginBuild()
	w.evict("allkeys-lru")
	policy, err := w.writer.WatchEvictions(t.Context())
	require.NoError(t, err)
	require.Equal(t, "allkeys-lru", policy)
	require.Regexp(t, `^\w+:lossy$`, w.client.Get(t.Context(), "wp{00}ready").Val())

	require.ErrorIs(t, build.Finish(t.Context()), projection.ErrEvicted)
	require.Regexp(t, `^\w+:lossy$`, w.client.Get(t.Context(), "wp{00}ready").Val())
}
