//go:build scale

package scale

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/e2e/harness"
	"waypost/internal/safety/feeds"
	"waypost/internal/testkit/feedstest"
)

const monitoringDir = "../../deploy/monitoring/"

func textOf(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(data)
}

// captures returns each text that the pattern's one group matches, once and in order.
func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	slices.Sort(found)
	return slices.Compact(found)
}

func promtool(t *testing.T, args ...string) {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "promtool", args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
}

func TestEachAlertHasAPassingCaseAndARunbookEntry(t *testing.T) {
	rules := textOf(t, monitoringDir+"alerts.yml")
	alerts := captures(`alert: (\w+)`, rules)
	require.NotEmpty(t, alerts)
	require.Equal(t, alerts, captures(`(?m)^### (\w+)$`, textOf(t, "../../docs/runbook.md")))
	cases := textOf(t, monitoringDir+"alerts_test.yml")
	require.Equal(t, alerts, captures(`alertname: (\w+),.*exp_alerts: \[\]`, cases), "cases in which it is quiet")
	require.Equal(t, alerts, captures(`alertname: (\w+)\n.*\n.*exp_alerts:\n`, cases), "cases in which it fires")
	for _, alert := range alerts {
		require.Contains(t, rules, "runbook: docs/runbook.md#"+strings.ToLower(alert)+"\n")
	}
	promtool(t, "check", "config", monitoringDir+"prometheus.yml")
	promtool(t, "test", "rules", monitoringDir+"alerts_test.yml")
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	dashboard := textOf(t, monitoringDir+"dashboard.json")
	require.True(t, json.Valid([]byte(dashboard)))
	queries := gjson.Get(dashboard, "panels.#.targets.#.expr|@flatten").Array()
	require.NotEmpty(t, queries)
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for i, query := range queries {
		rules += fmt.Sprintf("  - {record: query%d, expr: %s}\n", i,
			strings.ReplaceAll(query.Raw, "$__rate_interval", "1m"))
	}
	path := filepath.Join(t.TempDir(), "rules.yml")
	require.NoError(t, os.WriteFile(path, []byte(rules), 0o600))
	promtool(t, "check", "rules", path)
}

func TestTheProgramsExportEveryMetricThatIsWatched(t *testing.T) {
	ctx, env := t.Context(), harness.Env{"NODE_NAME": "edge-1"}
	for _, setting := range feedstest.Start(t).Settings(feeds.WebRisk) {
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
	}
	env["CLICKHOUSE_URL"] = "http://127.0.0.1:1" // Its metrics are there while it is down.
	up, err := harness.StartUp(ctx, t.TempDir(), env)
	require.NoError(t, err)
	defer up.Close()
	_, err = up.Tenant().CreateLink(ctx, harness.Object{"url": "https://shop.example/"})
	require.NoError(t, err)

	env["CACHING_MODE"] = "cdn" // whose shipper has metrics of its own
	behindCDN, err := harness.StartUp(ctx, t.TempDir(), env)
	require.NoError(t, err)
	defer behindCDN.Close()

	watched := textOf(t, monitoringDir+"alerts.yml") + textOf(t, monitoringDir+"dashboard.json")
	names := captures(`\b((?:waypost|process)_\w+)`, watched)
	require.NotEmpty(t, names)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var exported strings.Builder
		for _, admin := range []string{
			up.AdminURLs["serve"], up.AdminURLs["redirect"], up.AdminURLs["ship"], behindCDN.AdminURLs["ship"],
		} {
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, admin+"/metrics", http.NoBody)
			require.NoError(c, err)
			response, err := harness.HTTP.Do(request)
			require.NoError(c, err)
			_, _ = io.Copy(&exported, response.Body)
			require.NoError(c, response.Body.Close())
		}
		require.Subset(c, captures(`(?m)^(\w+)[ {]`, exported.String()), names)
	}, time.Minute, 500*time.Millisecond)

	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var listed []struct{ Name string }
		require.NoError(c, up.Operator().Do(ctx, `{ redirectNodes { name } }`, nil, &listed))
		require.Equal(c, []struct{ Name string }{{"edge-1"}}, listed)
	}, time.Minute, 500*time.Millisecond)
}
