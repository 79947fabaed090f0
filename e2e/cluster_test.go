package e2e

import (
	"testing"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
	"waypost/internal/edge/projection"
)

// cluster is a harness.Cluster with one tenant, that fails its test on any error.
type cluster struct {
	*harness.Cluster
	t     *testing.T
	owner harness.Tenant
}

func startCluster(t *testing.T) *cluster {
	t.Helper()
	return startClusterWith(t, harness.Env{})
}

func startClusterWith(t *testing.T, env harness.Env) *cluster {
	t.Helper()
	env["RATE_LIMITS"] = "off"
	started, err := harness.StartCluster(t.Context(), t.TempDir(), env)
	require.NoError(t, err)
	t.Cleanup(func() {
		started.Close()
		for _, service := range started.Services() {
			reviewOutput(t, service.Name, service.Output)
		}
	})
	c := &cluster{Cluster: started, t: t}
	c.owner = c.newTenant("Owner")
	c.awaitProjection()
	return c
}

func (c *cluster) newTenant(name string) harness.Tenant {
	c.t.Helper()
	tenant, err := c.Operator.NewTenant(c.t.Context(), name, 100_000)
	require.NoError(c.t, err)
	return tenant
}

// awaitProjection waits until Redis vouches for every partition.
func (c *cluster) awaitProjection() {
	c.t.Helper()
	writer := projection.NewWriter(connectRedis(c.t, c.RedisURL))
	eventually(c.t, func(t require.TestingT) {
		incomplete, err := writer.Incomplete(c.t.Context())
		require.NoError(t, err)
		require.Empty(t, incomplete)
	})
}

func (c *cluster) start(services ...*harness.Service) {
	c.t.Helper()
	for _, service := range services {
		require.NoError(c.t, service.Start(c.t.Context()))
	}
}

func (c *cluster) addNode(env harness.Env) *harness.Service {
	c.t.Helper()
	node, err := c.AddNode(env)
	require.NoError(c.t, err)
	return node
}

func (c *cluster) startNode(env harness.Env) *harness.Service {
	c.t.Helper()
	node := c.addNode(env)
	c.start(node)
	return node
}

func (c *cluster) startShipper(node *harness.Service) *harness.Service {
	c.t.Helper()
	shipper, err := c.AddShipper(node)
	require.NoError(c.t, err)
	c.start(shipper)
	return shipper
}

// link makes a link whose destination is named after its part in the test, and waits for its job,
// which would otherwise drop the link from a node's cache at a moment that the test does not choose.
func (c *cluster) link(name string) harness.Link {
	c.t.Helper()
	link := createLink(c.t, c.owner.Client, "https://example.com/"+name)
	c.awaitJobs()
	return link
}

// awaitJobs waits until every change has been published by its job.
func (c *cluster) awaitJobs() {
	c.t.Helper()
	db := connectPostgres(c.t, c.DatabaseURL)
	defer db.Close(c.t.Context())
	eventually(c.t, func(t require.TestingT) {
		var waiting int
		require.NoError(t, db.QueryRow(c.t.Context(), `
			SELECT count(*) FROM river_job WHERE kind = 'publish' AND state <> 'completed'`).Scan(&waiting))
		require.Zero(t, waiting)
	})
}

func (c *cluster) block(link harness.Link) {
	c.t.Helper()
	require.NoError(c.t, c.Operator.Mutate(c.t.Context(), "linkBlock", "LinkBlockInput",
		harness.Object{"shortUrl": link.ShortURL, "reason": "PHISHING"}))
}

func (c *cluster) reinstate(link harness.Link) {
	c.t.Helper()
	require.NoError(c.t, c.Operator.Mutate(c.t.Context(), "linkReinstate", "LinkReinstateInput",
		harness.Object{"shortUrl": link.ShortURL}))
}
