package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"waypost/e2e/harness"
	"waypost/internal/links/linkfile"
	"waypost/internal/local/localstack"
	"waypost/internal/testkit/dnstest"
	"waypost/internal/testkit/linksourcetest"
)

// manual returns each page's text by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../docs/*.md")
	require.NoError(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, "../README.md", "../SECURITY.md", "../web/README.md") {
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		pages[path] = string(text)
	}
	return pages
}

var (
	example = regexp.MustCompile("(?ms)^ *```(\\w+)\n(.*?)^ *```")
	// callsTheAPI tells a customer's shell example from an operator's, which make test-scale covers where it can.
	callsTheAPI = regexp.MustCompile(`(?m)^\s*(curl .*localhost|waypost (links|import|export|events) )`)
	reference   = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\d _-]`)
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := manual(t)
	for path, text := range pages {
		for _, match := range reference.FindAllStringSubmatch(text, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			_, err := os.Stat(target)
			require.NoError(t, err, path)
			assert.True(t, match[2] == "" ||
				slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(h []string) bool {
					return strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ",
						"-") == match[2]
				}), "%s refers to %s", path, match[0])
		}
		if name := filepath.Base(path); filepath.Dir(path) == "../docs" && name != "README.md" {
			assert.Contains(t, pages["../docs/README.md"], "("+name+")", "the manual's contents")
		}
	}
	require.Contains(t, pages["../docs/redis.md"], localstack.ReadOnlyACL)
}

func TestTheManualsExamplesWork(t *testing.T) {
	t.Parallel()
	// This resolver knows no name, so no example reaches its example.com.
	up := startUp(t, t.TempDir(), harness.Env{"DNS_RESOLVER": dnstest.Start(t).Addr, "OUTBOUND_ALLOW": "127.0.0.0/8"})
	shlink := linksourcetest.Shlink(t, []linkfile.Row{{Code: "from-shlink", URL: "https://shop.example/"}})
	bin, err := harness.BinDir()
	require.NoError(t, err)
	dir := t.TempDir()
	require.NoError(t,
		os.WriteFile(filepath.Join(dir, "links.csv"), []byte("alias,url\nfrom-file,https://shop.example/\n"), 0o600))
	here := strings.NewReplacer("http://localhost:8080", up.APIURL, "http://localhost:8081", up.ShortURL,
		"https://app.example.com", up.APIURL,
		"https://s.example", shlink.URL, "WAYPOST_API_KEY=...", "WAYPOST_API_KEY="+up.APIKey, "YOUR_KEY", up.APIKey,
		"{input}", "https://shop.example/shared")

	ran := map[string]int{}
	for path, text := range manual(t) {
		for _, match := range example.FindAllStringSubmatch(text, -1) {
			switch kind, code := match[1], here.Replace(match[2]); {
			case kind == "graphql":
				query, err := json.Marshal(harness.Object{"query": code})
				require.NoError(t, err)
				answer := post(t, up.APIURL+"/graphql", "Bearer "+up.APIKey, string(query))
				require.NotRegexp(t, `"errors"|"userErrors":\[\{`, answer, path)
				ran[kind]++
			case kind == "sh" && callsTheAPI.MatchString(match[2]):
				shell := exec.CommandContext(t.Context(), "bash", "-ec",
					`curl() { command curl --fail-with-body "$@"; }; waypost() { "$BIN/waypost" "$@" <<<y; }`+"\n"+code)
				shell.Dir, shell.Env = dir, []string{
					"PATH=" + os.Getenv("PATH"), "BIN=" + bin, "KEY=" + up.APIKey, "OPERATOR_KEY=" + up.OperatorKey,
					"WAYPOST_API_URL=" + up.APIURL, "WAYPOST_API_KEY=" + up.APIKey,
					"WAYPOST_IMPORT_TOKEN=" + shlink.Token,
				}
				said, err := shell.CombinedOutput()
				require.NoError(t, err, "%s: %s", path, said)
				require.NotRegexp(t, `"errors"|"userErrors":\[\{`, string(said), path)
				ran[kind]++
			case kind == "json":
				require.True(t, json.Valid([]byte(code)), path)
				if sharex := gjson.Parse(code); sharex.Get("RequestURL").Exists() {
					answer := post(t, sharex.Get("RequestURL").Str, sharex.Get("Headers.Authorization").Str,
						sharex.Get("Data").Str)
					require.Contains(t, gjson.Get(answer,
						strings.TrimSuffix(strings.TrimPrefix(sharex.Get("URL").Str, "{json:"), "}")).Str, up.ShortURL)
					ran["sharex"]++
				}
			}
		}
	}
	require.Len(t, ran, 3, "each kind of example is found")
}

func post(t *testing.T, url, authorization, body string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {authorization}, "Content-Type": {"application/json"}}
	response, err := harness.HTTP.Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	var answer bytes.Buffer
	_, err = answer.ReadFrom(response.Body)
	require.NoError(t, err)
	return answer.String()
}
