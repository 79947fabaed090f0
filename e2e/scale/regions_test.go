//go:build scale

package scale

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/checker"
	"waypost/e2e/harness"
	"waypost/internal/core/vault"
)

// oneWay is how long each byte takes between two regions.
const oneWay = 150 * time.Millisecond

func (f *fleet) addRegion(name string) *harness.Region {
	f.t.Helper()
	region, err := f.StartRegion(f.t.Context(), name, oneWay)
	require.NoError(f.t, err)
	f.nodes = append(f.nodes, region.Node)
	return region
}

func (f *fleet) newLink(owner harness.Tenant, name string) harness.Link {
	f.t.Helper()
	link, err := owner.CreateLink(f.t.Context(), harness.Object{"url": "https://example.com/" + name})
	require.NoError(f.t, err)
	return link
}

func leadsOn(link harness.Link) harness.Answer {
	return harness.Answer{Status: http.StatusFound, Location: link.URL}
}

var deactivated = harness.Answer{Status: http.StatusGone, State: "deactivated"}

func (f *fleet) awaitClicks(owner harness.Tenant, link harness.Link, want int64) {
	f.t.Helper()
	f.await(func(c require.TestingT) {
		clicks, err := owner.Clicks(f.t.Context(), link.ID)
		require.NoError(c, err)
		require.Equal(c, want, clicks)
	})
}

// followRunbook runs one of the blocks of commands under "Losing the home region".
func followRunbook(t *testing.T, block int, variables ...string) {
	t.Helper()
	section := regexp.MustCompile(`(?s)## Losing the home region.*`).FindString(textOf(t, "../../docs/runbook.md"))
	commands := regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(section, -1)[block][1]
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", commands)
	binaries, err := harness.BinDir()
	require.NoError(t, err)
	cmd.Env = append([]string{"PATH=" + binaries + ":" + os.Getenv("PATH")}, variables...)
	said, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", said)
}

func TestThreeRegions(t *testing.T) {
	ctx := t.Context()
	f := startFleet(t, harness.Stores{}, harness.Env{
		"BACKUP_URL": vault.FolderURL(t.TempDir()), "BACKUP_KEY": rand.Text() + rand.Text(),
	})
	f.awaitWholeProjection()
	home := f.addNode(nil)
	west, east := f.addRegion("west"), f.addRegion("east")
	f.requirePromisesKept(f.load(checker.Options{Seed: 6}))
	f.await(func(c require.TestingT) {
		var regions []struct {
			Name       string
			LagSeconds float64
		}
		require.NoError(c, f.Operator.Do(ctx, `{ redirectRegions { name lagSeconds } }`, nil, &regions))
		require.Len(c, regions, 3)
		require.Equal(c, "east", regions[1].Name)
		require.GreaterOrEqual(c, regions[1].LagSeconds, oneWay.Seconds())
	})

	// A region that is cut off serves its links, and takes no code for unknown.
	owner := f.newTenant()
	printed, doomed, marker := f.newLink(owner, "printed"), f.newLink(owner, "doomed"), f.newLink(owner, "marker")
	f.awaitAnswer(east.Node, marker.ShortURL, leadsOn(marker))
	east.SetCut(true)
	unavailable := harness.Answer{Status: http.StatusServiceUnavailable, RetryAfter: "5"}
	f.awaitAnswer(east.Node, printed.ShortURL+"x", unavailable)
	later := f.newLink(owner, "later")
	require.NoError(t, owner.MutateID(ctx, "linkDeactivate", doomed.ID))
	f.awaitAnswer(west.Node, doomed.ShortURL, deactivated)
	f.awaitAnswer(east.Node, later.ShortURL, unavailable)
	f.awaitAnswer(east.Node, printed.ShortURL, leadsOn(printed))
	east.SetCut(false)
	f.awaitAnswer(east.Node, later.ShortURL, leadsOn(later))
	f.awaitAnswer(east.Node, doomed.ShortURL, deactivated)
	f.awaitClicks(owner, printed, 1)

	// The last changes before home is lost reach the journal, and no replica.
	west.SetCut(true)
	east.SetCut(true)
	last := f.newLink(owner, "last")
	require.NoError(t, owner.MutateID(ctx, "linkDeactivate", later.ID))
	f.await(func(c require.TestingT) {
		var waiting bool
		runSQL(ctx, c, f.DatabaseURL,
			`SELECT EXISTS (SELECT FROM journal_queue) OR unsent IS NOT NULL FROM journal`, &waiting)
		require.False(c, waiting)
	})
	for _, service := range []*harness.Service{f.Serve, home, f.Redis, f.Postgres} {
		require.NoError(t, harness.Crash(ctx, service.Process))
	}
	for _, region := range []*harness.Region{west, east} {
		f.awaitAnswer(region.Node, printed.ShortURL, leadsOn(printed))
	}

	toPostgres, err := f.NewWire(ctx, harness.AddrOf(west.Postgres.URL), oneWay)
	require.NoError(t, err)
	toRedis, err := f.NewWire(ctx, harness.AddrOf(west.Redis.URL), oneWay)
	require.NoError(t, err)
	redisHost, redisPort, _ := net.SplitHostPort(toRedis.Addr)
	serve, err := f.AddServe(harness.Env{"DATABASE_URL": west.Postgres.URL, "REDIS_URL": west.Redis.URL})
	require.NoError(t, err)
	var settings []string
	for name, value := range serve.Env {
		settings = append(settings, fmt.Sprintf("WAYPOST_%s=%s", name, value))
	}
	followRunbook(t, 0, settings...)
	followRunbook(t, 1, "POSTGRES="+east.Postgres.URL, "REDIS="+east.Redis.URL, "HOME_REDIS_HOST="+redisHost,
		"HOME_REDIS_PORT="+redisPort, "HOME_POSTGRES="+harness.Via(west.Postgres.URL, toPostgres.Addr))
	followRunbook(t, 2, settings...)
	f.start(serve, nil)
	for _, region := range []*harness.Region{west, east} {
		region.ToAPI.LeadTo(harness.AddrOf(serve.URL))
		region.ToAPI.SetCut(false)
	}

	owner.APIURL, f.Operator.APIURL, f.Serve = serve.URL, serve.URL, serve
	for _, region := range []*harness.Region{west, east} {
		f.awaitAnswer(region.Node, last.ShortURL, leadsOn(last))
		f.awaitAnswer(region.Node, later.ShortURL, deactivated)
		f.awaitAnswer(region.Node, later.ShortURL+"x", harness.Answer{Status: http.StatusNotFound, State: "unknown"})
	}
	f.awaitClicks(owner, printed, 3)
	f.await(func(c require.TestingT) {
		var replayed bool
		runSQL(ctx, c, east.Postgres.URL, `SELECT EXISTS (SELECT FROM links WHERE url LIKE '%/last')`, &replayed)
		require.True(c, replayed)
	})
	f.serves, f.nodes = []*harness.Service{serve}, []*harness.Service{west.Node, east.Node}
	f.requirePromisesKept(f.load(checker.Options{Seed: 7}))
}

func TestAHotSetKeepsThePromisesInAFarRegion(t *testing.T) {
	f := startFleet(t, harness.Stores{}, harness.Env{"PROJECTION_BYTES": "100000"})
	f.awaitWholeProjection()
	far := f.addRegion("far")
	load := f.load(checker.Options{Seed: 8, WritesPerSecond: 60})
	f.await(func(c require.TestingT) {
		fromStandby, err := far.Node.Admin.Metric(t.Context(), "waypost_redirect_requests_total", "tier=replica")
		require.NoError(c, err)
		require.Greater(c, fromStandby, 5.0)
	})
	f.requirePromisesKept(load)
	f.requireRedisEqualsPostgres()
}
