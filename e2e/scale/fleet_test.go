//go:build scale

package scale

import (
	"maps"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"waypost/e2e/checker"
	"waypost/e2e/harness"
)

// fleet is a harness.Cluster that fails its test on any error.
type fleet struct {
	*harness.Cluster
	t             *testing.T
	serves, nodes []*harness.Service
}

// unexplained503s allows for one slow moment of Redis, since these tests share the machine with each other.
const unexplained503s = 10

var crashLine = regexp.MustCompile(`panic: |fatal error: `)

// startFleet starts one API, and the stores that are not given. Rate limits are off unless env says otherwise.
func startFleet(t *testing.T, stores harness.Stores, env harness.Env) *fleet {
	t.Helper()
	settings := harness.Env{"RATE_LIMITS": "off"}
	maps.Copy(settings, env)
	cluster, err := harness.StartClusterOn(t.Context(), t.TempDir(), settings, stores)
	require.NoError(t, err)
	t.Cleanup(func() {
		cluster.Close()
		for _, service := range cluster.Services() {
			text := service.Output.String()
			if assert.NotRegexp(t, crashLine, text, service.Name); t.Failed() {
				t.Logf("%s printed last:\n%s", service.Name, text[max(0, len(text)-4000):])
			}
		}
	})
	return &fleet{Cluster: cluster, t: t, serves: []*harness.Service{cluster.Serve}}
}

func (f *fleet) start(service *harness.Service, err error) *harness.Service {
	f.t.Helper()
	require.NoError(f.t, err)
	require.NoError(f.t, service.Start(f.t.Context()))
	return service
}

func (f *fleet) addServe() *harness.Service {
	f.t.Helper()
	serve := f.start(f.AddServe(nil))
	f.serves = append(f.serves, serve)
	return serve
}

// addNode starts a node and its shipper.
func (f *fleet) addNode(env harness.Env) *harness.Service {
	f.t.Helper()
	node := f.start(f.AddNode(env))
	f.start(f.AddShipper(node))
	f.nodes = append(f.nodes, node)
	return node
}

// load starts a checker on every API and node, and waits until it is under way.
func (f *fleet) load(options checker.Options) *checker.Checker {
	f.t.Helper()
	options.Operator, options.Settings = f.Operator, f.Serve.Env
	options.Unexplained503s = unexplained503s
	for _, serve := range f.serves {
		options.APIs = append(options.APIs, serve.URL)
	}
	for _, node := range f.nodes {
		options.Nodes = append(options.Nodes, node.URL)
	}
	load, err := checker.Start(f.t.Context(), options)
	require.NoError(f.t, err)
	f.t.Cleanup(load.Stop)
	f.awaitProgress(load)
	return load
}

// awaitProgress waits for about two seconds' worth of writes and redirects.
func (f *fleet) awaitProgress(load *checker.Checker) {
	f.t.Helper()
	writes, redirects := load.Progress()
	f.await(func(t require.TestingT) {
		moreWrites, moreRedirects := load.Progress()
		require.Greater(t, moreWrites, writes+40)
		require.Greater(t, moreRedirects, redirects+200)
	})
}

func (f *fleet) requirePromisesKept(load *checker.Checker) checker.Report {
	f.t.Helper()
	report, err := load.Check(f.t.Context())
	require.NoError(f.t, err)
	f.t.Log(report)
	if len(report.Violations) > 0 {
		f.t.FailNow() // The report shows the first few, and there may be thousands.
	}
	return report
}

// await repeats a check until it passes.
func (f *fleet) await(check func(require.TestingT)) {
	f.t.Helper()
	require.EventuallyWithT(f.t, func(c *assert.CollectT) { check(c) }, 90*time.Second, 100*time.Millisecond)
}

// awaitRedirects is awaitProgress for when no write can succeed.
func (f *fleet) awaitRedirects(load *checker.Checker) {
	f.t.Helper()
	_, before := load.Progress()
	f.await(func(t require.TestingT) {
		_, redirects := load.Progress()
		require.Greater(t, redirects, before+200)
	})
}

func (f *fleet) awaitAnswer(node *harness.Service, shortURL string, want harness.Answer) {
	f.t.Helper()
	f.await(func(t require.TestingT) {
		answer, err := harness.Visit(f.t.Context(), node.URL, shortURL, nil)
		require.NoError(t, err)
		require.Equal(t, want, answer)
	})
}

func (f *fleet) newTenant() harness.Tenant {
	f.t.Helper()
	tenant, err := f.Operator.NewTenant(f.t.Context(), "Owner", 1000)
	require.NoError(f.t, err)
	return tenant
}
