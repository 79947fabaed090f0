package e2e

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/edge/clicklog"
)

func TestAProxyThatIsNotBelievedIsShownToTheOperator(t *testing.T) {
	t.Parallel()
	none := harness.Env{"TRUSTED_PROXIES": "none"}
	c, ctx := startClusterWith(t, none), t.Context()
	node := c.startNode(none)
	for _, url := range []string{c.Serve.URL + "/v1/links", node.URL + "/robots.txt"} {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
		require.NoError(t, err)
		request.Header.Set("X-Forwarded-For", "192.0.2.1")
		response, err := harness.HTTP.Do(request)
		require.NoError(t, err)
		require.NoError(t, response.Body.Close())
	}
	eventually(t, func(t require.TestingT) { require.NotNil(t, clicklog.LeftStatus(node.Env["CLICK_DIR"]).Unbelieved) })
	c.startShipper(node)

	eventually(t, func(t require.TestingT) {
		var listed []struct{ Address, Node string }
		require.NoError(t, c.Operator.Do(ctx, `{ unbelievedProxies { address node } }`, nil, &listed))
		require.Len(t, listed, 2)
		require.Equal(t, []string{"127.0.0.1", "127.0.0.1"}, []string{listed[0].Address, listed[1].Address})
		require.NotEqual(t, listed[0].Node, listed[1].Node)
	})
}
