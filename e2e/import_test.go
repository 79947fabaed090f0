package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestImportFromTheCommandLine(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	node, dir := c.startNode(harness.Env{}), t.TempDir()
	run := func(content string, args ...string) (string, error) {
		path := filepath.Join(dir, "links.csv")
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		return harness.Run(t.Context(), harness.Env{"API_URL": c.owner.APIURL, "API_KEY": c.owner.Key},
			append([]string{"import", path}, args...)...)
	}
	const file = "alias;url;created\nspring;https://shop.example/sale;01/02/2024\n"
	before := balance(t, c.owner.Client)

	said, err := run(file, "--yes")
	require.Contains(t, fmt.Sprint(said, err), "--date-order")
	said, err = run(file, "--date-order", "day-first")
	require.Error(t, err, "nobody agreed")
	require.Contains(t, fmt.Sprint(said, err), "1 new")
	require.Equal(t, before, balance(t, c.owner.Client))

	for range 2 {
		said, err = run(file, "--date-order", "day-first", "--yes")
		require.NoError(t, err, said)
	}
	require.Equal(t, before-5, balance(t, c.owner.Client))
	beside := c.link("beside")
	imported := harness.Link{Code: "spring", ShortURL: strings.Replace(beside.ShortURL, beside.Code, "spring", 1)}
	awaitAnswer(t, node.URL, imported, redirectTo("https://shop.example/sale"))

	failures := filepath.Join(dir, "failures.csv")
	_, err = run("alias,url\nspring,https://shop.example/autumn\n", "--yes", "--failures", failures)
	require.Error(t, err)
	saved, err := os.ReadFile(failures)
	require.NoError(t, err)
	require.Contains(t, string(saved), "another destination")
	said, err = run("alias,url\nspring,https://shop.example/autumn\n", "--yes", "--update")
	require.NoError(t, err, said)
	awaitAnswer(t, node.URL, imported, redirectTo("https://shop.example/autumn"))
}
