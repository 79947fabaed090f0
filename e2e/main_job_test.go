package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/local/process"
	"waypost/internal/local/up"
	"waypost/internal/testkit/geoiptest"
)

func TestALinkIsMadeOpenedCountedChargedAndKeptOverARestart(t *testing.T) {
	t.Parallel()
	dir, geoIP := filepath.Join(t.TempDir(), "my data"), filepath.Join(t.TempDir(), "countries.mmdb")
	require.NoError(t, geoiptest.Write(geoIP, map[string]string{"41.66.0.0/16": "GH"}))
	env := harness.Env{"GEOIP_DB": geoIP, "TRUSTED_PROXIES": "127.0.0.0/8"}
	stack := startUp(t, dir, env)
	require.Contains(t, stack.Output.String(), stack.WelcomeLink)
	require.Equal(t, http.StatusFound, visit(t, stack.ShortURL, harness.Link{ShortURL: stack.WelcomeLink}).Status)
	before := balance(t, stack.Tenant())

	link := runPrintedCurl(t, stack)
	for _, header := range []http.Header{
		{
			"X-Forwarded-For": {"41.66.1.1"}, "Referer": {"https://News.example/story?reader=7"},
			"Accept-Language": {strings.Repeat("\xff", 500)},
		},
		{"User-Agent": {"WhatsApp/2.23.20.0"}},
	} {
		eventually(t, func(c require.TestingT) {
			answer, err := harness.Visit(t.Context(), stack.ShortURL, link.ShortURL, header)
			require.NoError(c, err)
			require.Equal(c, redirectTo("https://example.com/"), answer)
		})
	}
	checkFigures := func(c require.TestingT) {
		var got json.RawMessage
		require.NoError(c, stack.Tenant().Do(t.Context(), `query($id: ID!) { link(id: $id) { clicks stats {
			clicks botClicks countries: breakdown(by: COUNTRY) { value clicks }
				referrers: breakdown(by: REFERRER) { value clicks }
		} } }`, harness.Object{"id": link.ID}, &got))
		require.JSONEq(c, `{"clicks": 1, "stats": {"clicks": 1, "botClicks": 1,
			"countries": [{"value": "GH", "clicks": 1}], "referrers": [{"value": "news.example", "clicks": 1}]}}`,
			string(got))
	}
	eventually(t, checkFigures)
	require.Equal(t, before-price, balance(t, stack.Tenant()))

	first := stack
	first.Close()
	require.Zero(t, first.Wait().Code)
	require.NoFileExists(t, up.LocalPath(dir))
	for name, pid := range first.PIDs {
		require.False(t, process.Alive(pid), name)
	}

	stack = startUp(t, dir, env)
	require.Equal(t, first.APIKey, stack.APIKey)
	checkFigures(t)
	require.Equal(t, before-price, balance(t, stack.Tenant()))

	// A click just before a stop is shipped by that stop.
	require.Equal(t, redirectTo("https://example.com/"), visit(t, stack.ShortURL, link))
	stack.Close()
	waiting, err := filepath.Glob(filepath.Join(dir, "clicks", "*.clicks"))
	require.NoError(t, err)
	require.Empty(t, waiting)
	awaitClicks(t, startUp(t, dir, env).Tenant(), link, 2)
}

func runPrintedCurl(t *testing.T, stack *harness.Up) harness.Link {
	t.Helper()
	line := regexp.MustCompile(`(?m)^ +curl .*$`).FindString(stack.Output.String())
	require.NotEmpty(t, line)
	curl := exec.CommandContext(t.Context(), "sh", "-c", line)
	curl.Env = append(curl.Environ(), "no_proxy=localhost")
	output, err := curl.Output()
	require.NoError(t, err)
	var answer struct {
		Data struct{ LinkCreate struct{ Link harness.Link } }
	}
	require.NoError(t, json.Unmarshal(output, &answer))
	require.NotEmpty(t, answer.Data.LinkCreate.Link.ID, "%s", output)
	return answer.Data.LinkCreate.Link
}

func TestOneOf64ClientsWinsAnAliasAndOnlyItPays(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	tenants := []harness.Tenant{c.owner, c.newTenant("Second"), c.newTenant("Third"), c.newTenant("Fourth")}
	before := balance(t, c.owner.Client)
	spellings := []string{"summer-sale", "Summer-Sale", "SUMMER-SALE"}

	var (
		links    [64]harness.Link
		failures [64]error
		racers   sync.WaitGroup
	)
	start := make(chan struct{})
	for i := range links {
		racers.Go(func() {
			<-start
			links[i], failures[i] = tenants[i%len(tenants)].CreateLink(t.Context(),
				harness.Object{"url": fmt.Sprintf("https://example.com/%d", i), "alias": spellings[i%len(spellings)]})
		})
	}
	close(start)
	racers.Wait()

	var winners []int
	for i, err := range failures {
		if err == nil {
			winners = append(winners, i)
			continue
		}
		refusal, ok := errors.AsType[*harness.APIError](err)
		require.True(t, ok, "%v", err)
		require.Equal(t, "ALIAS_TAKEN", refusal.Code)
	}
	require.Len(t, winners, 1)
	for i, tenant := range tenants {
		want := before
		if i == winners[0]%len(tenants) {
			want -= price
		}
		require.Equal(t, want, balance(t, tenant.Client))
	}
	node := c.startNode(nil)
	for _, alias := range spellings {
		require.Equal(t, redirectTo(links[winners[0]].URL),
			visit(t, node.URL, harness.Link{ShortURL: "http://" + harness.ShortHost + "/" + alias}))
	}
}
