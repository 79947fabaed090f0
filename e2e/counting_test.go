package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/testkit/dnstest"
)

var browsers = []string{
	"Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0",
	"Mozilla/5.0 (iPhone; CPU iPhone OS 17_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, " +
		"like Gecko) Mobile/15E148 Instagram 320.0",
	"Lynx/2.9.0",
}

func TestCrashesUnderLoadLeaveEveryFigureExact(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	link := c.link("busy")
	node := c.startNode(nil)
	shipper := c.startShipper(node)
	var turn atomic.Int64
	visits := startVisitors(t, func() (harness.Answer, error) {
		n := int(turn.Add(1))
		return harness.Visit(t.Context(), node.URL, link.ShortURL, http.Header{
			"User-Agent": {browsers[n%len(browsers)]}, "Referer": {fmt.Sprintf("https://site%d.example/", n%5)},
			"Accept-Language": {[]string{"en-GB", "fr"}[n%2]},
		})
	})

	crash := func(s *harness.Service) func() { return func() { s.Kill(); c.start(s) } }
	redis := connectRedis(t, c.RedisURL)
	flush := func() {
		eventually(t, func(c require.TestingT) { require.NoError(c, redis.FlushAll(t.Context()).Err()) })
	}
	faults := []func(){crash(shipper), crash(c.Serve), crash(c.Redis), flush}
	random := rand.New(rand.NewPCG(8, 8))
	for range 3 {
		for _, i := range random.Perm(len(faults)) {
			visits.await(1 + random.Int64N(300))
			faults[i]()
		}
	}
	served := visits.end(redirectTo(link.URL), unavailable)

	awaitTally(c, served)
	awaitClicks(t, c.owner.Client, link, served)
	requireBreakdowns(c, link, served)
	_, err := harness.Run(t.Context(), c.Serve.Env, "clicks", "recount")
	require.NoError(t, err)
	requireBreakdowns(c, link, served)
}

func TestBehindACDNOnlyItsLogCounts(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := startClusterWith(t, harness.Env{
		"CACHING_MODE": "cdn", "CDN_LOG_DIR": dir, "VISITOR_KEY": "a key for this test alone",
		"DNS_RESOLVER": dnstest.Start(t).Addr, // The CDN's check looks the short domain up.
	})
	link := c.link("cached")
	node := c.startNode(nil)
	shipper := c.startShipper(node)
	require.Equal(t, redirectTo(link.URL), visit(t, node.URL, link))

	host, code, _ := strings.Cut(link.ShortURL[strings.Index(link.ShortURL, "//")+2:], "/")
	var log string
	for i := range 10 {
		log += fmt.Sprintf(
			`{"RayID":"%d","EdgeStartTimestamp":%d,"ClientRequestHost":%q,"ClientRequestPath":"/%s","EdgeResponseStatus":302,`+
				`"ClientRequestUserAgent":%q,"ClientCountry":"gh","ClientIP":"203.0.113.7"}`+"\n",
			i, time.Now().UnixNano(),
			host, code, browsers[0])
	}
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	write("damaged.gz", "\x1f\x8b and nothing that gzip wrote")
	write("today/growing.log", log[:len(log)/2+20])
	awaitClicks(t, c.owner.Client, link, 5)
	awaitMetric(t, shipper.Admin, "waypost_ship_cdn_damaged_lines_total")

	shipper.Kill()
	write("today/growing.log", log)
	c.start(shipper)
	awaitClicks(t, c.owner.Client, link, 10)
	repeated := metric(t, c.Serve.Admin, "waypost_cdn_lines_total", "result=repeated")
	write("again.log", log)
	eventually(t, func(a require.TestingT) {
		now, err := c.Serve.Admin.Metric(t.Context(), "waypost_cdn_lines_total", "result=repeated")
		require.NoError(a, err)
		require.GreaterOrEqual(a, int64(now), repeated+10)
	})
	awaitTally(c, 10)
	requireBreakdowns(c, link, 10)
}

// awaitTally waits until reconciliation knows of so many clicks served.
func awaitTally(c *cluster, want int64) {
	c.t.Helper()
	db := connectPostgres(c.t, c.DatabaseURL)
	eventually(c.t, func(t require.TestingT) {
		var served int64
		require.NoError(t,
			db.QueryRow(c.t.Context(), `SELECT coalesce(sum(served), 0) FROM served_tallies`).Scan(&served))
		require.Equal(t, want, served)
	})
}

func requireBreakdowns(c *cluster, link harness.Link, want int64) {
	c.t.Helper()
	for _, by := range []string{"COUNTRY", "REGION", "CITY", "REFERRER", "DEVICE", "BROWSER", "OS", "LANGUAGE"} {
		var found struct {
			Clicks int64
			Stats  struct {
				Clicks    int64
				Breakdown []struct{ Clicks int64 }
			}
		}
		require.NoError(c.t, c.owner.Do(c.t.Context(), `query($id: ID!, $by: ClickDimension!) {
			link(id: $id) { clicks stats { clicks breakdown(by: $by) { clicks } } }
				}`, harness.Object{"id": link.ID, "by": by}, &found))
		var sum int64
		for _, share := range found.Stats.Breakdown {
			sum += share.Clicks
		}
		require.Equal(c.t, []int64{want, want, want}, []int64{found.Clicks, found.Stats.Clicks, sum}, by)
	}
}
