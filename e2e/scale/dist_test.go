//go:build scale

package scale

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

func TestAnArchiveRunsTheMainJobOutsideTheCheckout(t *testing.T) {
	dir, name := t.TempDir(), "waypost_1.2.3_"+runtime.GOOS+"_"+runtime.GOARCH
	outputOf(t, "../..", "", "make", "dist", "VERSION=1.2.3", "TARGETS="+runtime.GOOS+"/"+runtime.GOARCH, "DIST="+dir)
	archive, err := os.ReadFile(filepath.Join(dir, name+".tar.gz"))
	require.NoError(t, err)
	checksums, err := os.ReadFile(filepath.Join(dir, "waypost_1.2.3_checksums.txt"))
	require.NoError(t, err)
	require.Equal(t, fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(archive), name), string(checksums))

	outputOf(t, dir, "", "tar", "-xzf", name+".tar.gz")
	home := filepath.Join(dir, name)
	for _, file := range []string{"VERSION", "README.md", "docs/deploying.md", "deploy/server/setup.sh"} {
		require.FileExists(t, filepath.Join(home, file))
	}
	for _, program := range []string{harness.Waypost, harness.Redirect} {
		require.Equal(t, program+" 1.2.3\n", outputOf(t, home, "", "bin/"+program, "--version"))
	}
	outputOf(t, home, "", "scripts/install.sh", "postgres", "redis")

	up, err := harness.StartUp(t.Context(), t.TempDir(), nil, func(cmd *exec.Cmd) {
		cmd.Dir, cmd.Path = home, filepath.Join(home, "bin", harness.Waypost)
	})
	require.NoError(t, err)
	defer up.Close()
	page, err := harness.Visit(t.Context(), up.APIURL, up.APIURL+"/", nil)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, page.Status, "the web app")
	link, err := up.Tenant().CreateLink(t.Context(), harness.Object{"url": "https://shop.example/"})
	require.NoError(t, err)
	answer, err := harness.Visit(t.Context(), up.ShortURL, link.ShortURL, nil)
	require.NoError(t, err)
	require.Equal(t, link.URL, answer.Location)
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		clicks, err := up.Tenant().Clicks(t.Context(), link.ID)
		require.NoError(c, err)
		require.EqualValues(c, 1, clicks)
	}, time.Minute, 100*time.Millisecond)
	require.Contains(t, outputOf(t, home, "", "bin/waypost", "doctor", "--data", up.Dir),
		"each write that was tried is refused")
}
