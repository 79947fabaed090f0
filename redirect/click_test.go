package redirect

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/internal/edge/projection"
	"waypost/internal/testkit/geoiptest"
)

func geoIPFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "geoip.mmdb")
	require.NoError(t, geoiptest.Write(path, map[string]string{
		"127.0.0.0/8": "IS", "192.0.2.0/24": "GH", "2001:db8::/32": "KE",
	}))
	return path
}

func TestAClickRecordsTheVisit(t *testing.T) {
	w := newWorld(t)
	l := w.create("abc")
	w.create("probe", func(l *link) { l.Uncounted = true })
	w.create("off", state(projection.Deactivated))
	n := w.start(nil)

	n.await(302, "/abc", "Referer", "https://news.example/a?token=x", "User-Agent", "Browser/1",
		"Accept-Language", "ak-GH")
	n.await(302, "/abc", "sec-purpose", "prefetch;prerender", "User-Agent", "Browser/1")
	require.Equal(t, 302, n.do(http.MethodHead, n.url("/abc")).status)
	n.await(302, "/probe")
	n.await(410, "/off")
	n.await(404, "/never")

	clicks := n.clicks()
	require.Len(t, clicks, 3)
	first := clicks[0]
	require.True(t, w.now().Equal(first.At))
	require.Equal(t, l.LinkID, first.LinkID)
	require.Equal(t, w.tenant, first.TenantID)
	require.Equal(t, "https://news.example Browser/1 ak-GH",
		string(first.Referrer)+" "+string(first.UserAgent)+" "+string(first.Language))
	require.Zero(t, first.Country, "there is no database")
	require.False(t, first.Head || first.Prefetch)
	require.True(t, clicks[1].Prefetch)
	require.True(t, clicks[2].Head)
	require.Equal(t, first.Visitor, clicks[1].Visitor)
	require.NotEqual(t, first.Visitor, clicks[2].Visitor)
}

func TestCountry(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	for _, c := range []struct {
		proxies, cdn, want string
		headers            []string
	}{
		{"none", "cloudflare", "IS", []string{"X-Forwarded-For", "192.0.2.1", "CF-IPCountry", "NG"}},
		{"", "", "GH", []string{"X-Forwarded-For", "2001:db8::1, 192.0.2.1"}},
		{"10.0.0.0/8", "", "IS", []string{"X-Forwarded-For", "192.0.2.1"}},
		{"127.0.0.1", "", "KE", []string{"X-Forwarded-For", "192.0.2.1", "X-Forwarded-For", "2001:db8::1"}},
		{"", "", "GH", []string{"X-Forwarded-For", "192.0.2.1", "CF-IPCountry", "NG"}},
		{"", "cloudfront", "GH", []string{"X-Forwarded-For", "192.0.2.1", "CF-IPCountry", "NG"}},
		{"", "cloudfront", "KE", []string{"CF-IPCountry", "NG", "CloudFront-Viewer-Country", "KE"}},
		{"", "cloudflare", "NG", []string{"X-Forwarded-For", "192.0.2.1", "CF-IPCountry", "NG"}},
	} {
		n := w.start(env{"GEOIP_DB": geoIPFile(t), "TRUSTED_PROXIES": c.proxies, "CDN": c.cdn})
		n.await(302, "/abc", c.headers...)
		require.Equal(t, c.want, string(n.clicks()[0].Country[:]), c.headers)
	}
}

func TestServingClicksWritesNothingToRedis(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	require.NoError(t, w.client.ConfigResetStat(t.Context()).Err())
	n := w.start(env{"REDIRECT_REDIS_URL": w.redis.URL}) // a user that could
	n.warm("/abc")
	n.await(404, "/never")
	require.NotEmpty(t, n.clicks())

	stats := w.client.Info(t.Context(), "commandstats").Val()
	require.Contains(t, stats, "cmdstat_mget")
	for line := range strings.Lines(stats) {
		if name, ok := strings.CutPrefix(line, "cmdstat_"); ok {
			require.Regexp(t, `^(mget|xread|xrevrange|info|hello|config\|resetstat):`, name)
		}
	}
}

func TestABadClickDiskHarmsNoRedirect(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	notAFolder := filepath.Join(t.TempDir(), "file")
	require.NoError(t, os.WriteFile(notAFolder, nil, 0o600))
	n := w.start(env{"CLICK_DIR": notAFolder})
	for range 10 {
		n.await(302, "/abc")
	}
	n.awaitMetric(`waypost_clicklog_dropped_total{reason="disk_error"}`, func(dropped float64) bool {
		return dropped == 10
	})
}

func TestCloseFailsReadinessFirstAndLosesNoClick(t *testing.T) {
	w := newWorld(t)
	w.create("abc")
	n := w.start(env{"DRAIN_DELAY": "1500ms"})
	var redirects atomic.Int64
	var running sync.WaitGroup
	for range 8 {
		running.Go(func() {
			for got := n.get("/abc"); got.status != 0; got = n.get("/abc") {
				if got.status == 302 {
					redirects.Add(1)
				}
			}
		})
	}
	require.Eventually(t, func() bool { return redirects.Load() > 100 }, patience, poll)

	running.Go(func() { _ = n.Close() }) // clicks checks the result
	require.Eventually(t, func() bool { return n.adminGet("/readyz").status == 503 }, patience, poll)
	whenUnready := redirects.Load()
	running.Wait()
	require.Greater(t, redirects.Load(), whenUnready)
	require.Len(t, n.clicks(), int(redirects.Load()))
}
