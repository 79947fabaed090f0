package redirect

import (
	"io"
	"net"
	"net/url"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/testkit/testenv"
)

const redisBreaker = `waypost_redirect_breaker_open{tier="redis"}`

func TestRedirectsOutliveTheManagementPlane(t *testing.T) {
	w := newWorld(t)
	w.create("seen")
	w.create("unseen")
	w.create("expires", expiring(w.now().Add(3*time.Hour)))
	running := w.start(nil)
	running.warm("/seen")
	running.warm("/expires")

	w.advance(4 * time.Hour) // with no write and no heartbeat
	for _, n := range []*testNode{running, w.start(nil)} {
		n.await(302, "/seen")
		n.await(302, "/unseen")
		n.await(410, "/expires")
		n.await(404, "/never")
	}
}

func TestCachedLinksOutliveRedis(t *testing.T) {
	for name, fail := range map[string]func(*testenv.RedisServer){
		"down": (*testenv.RedisServer).Kill,
		"hung": (*testenv.RedisServer).Pause,
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			w.create("seen")
			w.create("unseen")
			w.create("expires", expiring(w.now().Add(3*time.Hour)))
			stopped := w.create("stopped")
			n := w.start(nil)
			for _, path := range []string{"/seen", "/expires", "/stopped"} {
				n.warm(path)
			}
			n.await(404, "/later")
			w.change(projection.Stops, stopped, state(projection.Blocked))
			n.awaitMetric("waypost_redirect_deny_set_entries", func(entries float64) bool { return entries == 1 })

			fail(w.redis)
			n.awaitLapse()
			for _, wait := range []time.Duration{0, 4 * time.Hour} {
				w.advance(wait)
				require.Equal(t, destination("seen"), n.get("/seen").location())
				require.Equal(t, 403, n.get("/stopped").status)
				for _, path := range []string{"/unseen", "/later"} {
					got := n.get(path)
					require.Equal(t, 503, got.status, path)
					require.NotEmpty(t, got.header.Get("Retry-After"))
					require.Equal(t, "no-store", got.header.Get("Cache-Control"))
				}
			}
			require.Equal(t, 410, n.get("/expires").status)
			require.Equal(t, 1.0, n.metric(redisBreaker), "no request waits any more")
			require.GreaterOrEqual(t, n.served("stale", "live"), 2.0)
			require.Equal(t, 200, n.adminGet("/readyz").status)
		})
	}
}

func TestAMissProvesNothingJustAfterAnOutage(t *testing.T) {
	w := newWorld(t)
	w.create("unseen")
	n := w.start(nil)
	w.redis.Pause()
	n.awaitMetric(`waypost_redirect_feed_lag_seconds{stream="changes"}`, func(lag float64) bool { return lag > 1.5 })
	resumed := time.Now()
	w.redis.Resume()

	n.await(302, "/unseen")
	n.await(404, "/never")
	require.Greater(t, time.Since(resumed), 2*time.Second, "a link made during the outage may still be on its way")
}

func TestAnEmptiedRedisCausesNo404(t *testing.T) {
	w := newWorld(t)
	w.create("seen")
	unseen := w.create("unseen")
	n := w.start(nil)
	n.warm("/seen")

	require.NoError(t, w.client.FlushAll(t.Context()).Err())
	require.Eventually(t, func() bool {
		return n.get("/seen").status == 302 && n.served("stale", "live") > 0
	}, patience, poll)
	require.Equal(t, 503, n.get("/unseen").status)

	build := w.beginBuild()
	require.NoError(t, build.StopsWritten(t.Context()))
	require.Equal(t, 503, n.get("/unseen").status)
	w.change(projection.Changes, unseen)
	n.await(302, "/unseen")
	require.Equal(t, 503, n.get("/never").status)
	require.NoError(t, build.Finish(t.Context()))
	n.await(404, "/never")
}

func TestAnOldSnapshotRevivesNothing(t *testing.T) {
	w := newWorld(t)
	stopped := w.create("stopped")
	require.NoError(t, w.client.Save(t.Context()).Err())
	w.create("newer")
	w.change(projection.Stops, stopped, state(projection.Blocked))
	running := w.start(nil)
	running.await(403, "/stopped")
	w.advance(time.Hour)

	w.redis.Kill()
	w.redis.Start()
	startedLater := w.start(nil)
	require.Equal(t, 403, running.get("/stopped").status)
	require.Equal(t, 503, running.get("/newer").status)
	require.Equal(t, 503, startedLater.get("/stopped").status)
	require.Equal(t, 503, startedLater.get("/newer").status)

	build := w.beginBuild()
	w.change(projection.Stops, stopped)
	w.create("newer")
	require.NoError(t, build.Finish(t.Context()))
	for _, n := range []*testNode{running, startedLater} {
		n.await(302, "/newer")
		n.await(403, "/stopped")
	}
}

func TestAFullRedisStillStopsLinks(t *testing.T) {
	w := newWorld(t)
	stopped := w.create("stopped")
	n := w.start(nil)
	n.warm("/stopped")
	n.await(404, "/refused")

	require.NoError(t, w.client.ConfigSet(t.Context(), "maxmemory", "1").Err())
	refused := projection.Entry{Key: projection.LinkKey(hostname, "refused", false), Record: stopped.Encode()}
	require.ErrorIs(t, w.writer.Publish(t.Context(), projection.Changes, refused), projection.ErrRefused)
	n.await(503, "/refused")
	w.change(projection.Stops, stopped, state(projection.Blocked))
	n.await(403, "/stopped")
}

func TestAnUnreadableRecordIsNot404(t *testing.T) {
	w := newWorld(t)
	require.NoError(t,
		w.client.Set(t.Context(), projection.LinkKey(hostname, "abc", false).RedisName(), "damaged", 0).Err())
	require.Equal(t, 503, w.start(nil).get("/abc").status)
}

func TestANodeIsNotReadyWithNothingToReadFrom(t *testing.T) {
	w := newWorld(t)
	w.redis.Kill()
	n := w.startUnready(nil)
	require.Equal(t, 503, n.get("/abc").status)
	require.Equal(t, 503, n.adminGet("/readyz").status)
	require.Equal(t, 200, n.adminGet("/healthz").status)

	w.redis.Start()
	require.Eventually(t, func() bool { return n.adminGet("/readyz").status == 200 }, patience, poll)
}

func TestANodeThatHearsNoFeedAsksRedis(t *testing.T) {
	w := newWorld(t)
	l := w.create("abc")
	n := w.start(nil)
	n.warm("/abc")

	require.NoError(t, w.client.Do(t.Context(), "ACL", "SETUSER", "redirect", "-xread").Err())
	n.awaitLapse()
	w.change(projection.Stops, l, state(projection.Blocked))
	n.await(403, "/abc")
	require.Zero(t, n.metric("waypost_redirect_deny_set_entries"))
}

func TestANodeThatWasCutOffCatchesUp(t *testing.T) {
	w := newWorld(t)
	l := w.create("abc")
	var cut atomic.Bool
	n := w.start(env{"REDIRECT_REDIS_URL": relay(t, w.redis.ReadOnlyURL, &cut)})
	n.warm("/abc")

	cut.Store(true)
	w.change(projection.Stops, l, state(projection.Blocked))
	n.awaitLapse()
	require.Equal(t, 302, n.get("/abc").status)
	cut.Store(false)
	n.await(403, "/abc")
	n.awaitMetric("waypost_redirect_deny_set_entries", func(entries float64) bool { return entries == 1 })
}

// relay returns a URL that reaches the same Redis, but loses its replies while cut is set.
func relay(t *testing.T, redisURL string, cut *atomic.Bool) string {
	t.Helper()
	u, err := url.Parse(redisURL)
	require.NoError(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() { _ = listener.Close(); running.Wait() })
	redisAddr := u.Host
	running.Go(func() {
		for node, err := listener.Accept(); err == nil; node, err = listener.Accept() {
			server, err := new(net.Dialer).DialContext(t.Context(), "tcp", redisAddr)
			if err != nil {
				_ = node.Close()
				continue
			}
			running.Go(func() { _, _ = io.Copy(server, node); _ = server.Close() })
			running.Go(func() { _, _ = io.Copy(lossy{node, cut}, server); _ = node.Close() })
		}
	})
	u.Host = listener.Addr().String()
	return u.String()
}

type lossy struct {
	to  io.Writer
	cut *atomic.Bool
}

func (l lossy) Write(data []byte) (int, error) {
	if l.cut.Load() {
		return len(data), nil
	}
	return l.to.Write(data)
}
