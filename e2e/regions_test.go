package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/edge/clicklog"
)

func TestBehindACDNAShipperWithNoLogReportsItsRegionsLag(t *testing.T) {
	t.Parallel()
	c, err := harness.StartCluster(t.Context(), t.TempDir(), harness.Env{"CACHING_MODE": "cdn"})
	require.NoError(t, err)
	t.Cleanup(c.Close)
	node, err := c.AddNode(nil)
	require.NoError(t, err)
	shipper, err := c.AddShipper(node)
	require.NoError(t, err)
	shipper.Env["CDN_LOG_DIR"], shipper.Env["REGION"] = "none", "west"
	require.NoError(t, node.Start(t.Context()))
	eventually(t, func(t require.TestingT) {
		require.NotNil(t,
			clicklog.LeftStatus(node.Env["CLICK_DIR"]).Lag.Seconds)
	})
	require.NoError(t, shipper.Start(t.Context()))
	ctx := t.Context()
	eventually(t, func(t require.TestingT) {
		var regions []struct {
			Name       string
			LagSeconds *float64
		}
		require.NoError(t, c.Operator.Do(ctx, `{ redirectRegions { name lagSeconds } }`, nil, &regions))
		require.Len(t, regions, 1)
		require.Equal(t, "west", regions[0].Name)
		require.NotNil(t, regions[0].LagSeconds)
	})
}
