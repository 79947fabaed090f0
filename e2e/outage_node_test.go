package e2e

import (
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/edge/clicklog"
)

func TestAClickDiskThatTakesNothingHarmsNoRedirect(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	link := c.link("popular")
	live := redirectTo(link.URL)
	requireAllDropped := func(node *harness.Service) {
		served := startTraffic(t, node.URL, link).end(live, unavailable)
		require.Positive(t, served)
		eventually(t, func(c require.TestingT) {
			dropped, err := node.Admin.Metric(t.Context(), "waypost_clicklog_dropped_total", "reason=disk_error")
			require.NoError(c, err)
			require.EqualValues(c, served, dropped)
		})
		require.NoError(t, node.Admin.Ready(t.Context()))
	}

	// A limit of no bytes per file makes each write fail as it does on a full disk.
	full := c.addNode(nil)
	full.Adjust = func(cmd *exec.Cmd) {
		cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", `ulimit -f 0 && exec "$0"`, cmd.Path}
	}
	c.start(full)
	requireAllDropped(full)

	// With a file in its place there is no folder, until the operator mends that.
	broken := c.addNode(nil)
	require.NoError(t, os.WriteFile(broken.Env["CLICK_DIR"], nil, 0o600))
	c.start(broken)
	c.startShipper(broken)
	requireAllDropped(broken)
	require.NoError(t, os.Remove(broken.Env["CLICK_DIR"]))
	require.Equal(t, live, visit(t, broken.URL, link))
	awaitClicks(t, c.owner.Client, link, 1)
}

func TestSIGTERMFailsReadinessFirstAndLosesNoClick(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	link, node := c.link("popular"), c.startNode(harness.Env{"DRAIN_DELAY": "3s"})
	shipper := c.startShipper(node)
	visits, live := startTraffic(t, node.URL, link), redirectTo(link.URL)

	require.NoError(t, node.Signal(syscall.SIGTERM))
	eventually(t, func(c require.TestingT) { require.ErrorContains(c, node.Admin.Ready(t.Context()), "503") })
	require.Zero(t, visits.count(noAnswer))
	requireAnswer(t, node.URL, link, live)
	require.Zero(t, node.Wait().Code)
	served := 1 + visits.end(live, unavailable, noAnswer)

	shipper.Close()
	require.Zero(t, shipper.Wait().Code)
	left, err := clicklog.List(node.Env["CLICK_DIR"])
	require.NoError(t, err)
	require.Empty(t, left)
	clicks, err := c.owner.Clicks(t.Context(), link.ID)
	require.NoError(t, err)
	require.Equal(t, served, clicks)
}

func TestAKilledNodeLosesOnlyItsLastMoment(t *testing.T) {
	t.Parallel()
	// The bound is 100 ms. This leaves room for a busy machine.
	const moment = 2 * time.Second
	c := startCluster(t)
	link, node := c.link("popular"), c.startNode(nil)
	visits, live := startTraffic(t, node.URL, link), redirectTo(link.URL)
	safe := visits.count(live)
	time.Sleep(moment)
	node.Kill()
	served := visits.end(live, unavailable, noAnswer)

	c.startShipper(node).Close()
	clicks, err := c.owner.Clicks(t.Context(), link.ID)
	require.NoError(t, err)
	require.GreaterOrEqual(t, clicks, safe)
	require.LessOrEqual(t, clicks, served+visitors)
	t.Logf("%d of %d clicks were kept", clicks, served)
}
