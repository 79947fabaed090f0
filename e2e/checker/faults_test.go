package checker

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"waypost/e2e/harness"
)

// faultyProxy stands before a real program. While it is broken, its faults take turns with the program's answers.
type faultyProxy struct {
	url      string
	broken   atomic.Bool
	requests atomic.Int64
}

func startProxy(t *testing.T, target string, faults ...http.HandlerFunc) *faultyProxy {
	t.Helper()
	address, err := url.Parse(target)
	require.NoError(t, err)
	p, program := &faultyProxy{}, httputil.NewSingleHostReverseProxy(address)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if turn := int(p.requests.Add(1)) % (2 * len(faults)); p.broken.Load() && turn < len(faults) {
			faults[turn](w, r)
			return
		}
		program.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	p.url = server.URL
	return p
}

func answering(answer harness.Answer) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Location", answer.Location)
		w.Header().Set("Waypost-State", answer.State)
		w.Header().Set("Retry-After", answer.RetryAfter)
		w.WriteHeader(answer.Status)
	}
}

func TestEachCheckFiresWhenTheProductIsBroken(t *testing.T) {
	ctx := t.Context()
	cluster, err := harness.StartCluster(ctx, t.TempDir(), harness.Env{"RATE_LIMITS": "off"})
	require.NoError(t, err)
	defer cluster.Close()
	node, err := cluster.AddNode(nil)
	require.NoError(t, err)
	require.NoError(t, node.Start(ctx))
	shipper, err := cluster.AddShipper(node)
	require.NoError(t, err)
	require.NoError(t, shipper.Start(ctx))

	api := startProxy(t, cluster.Serve.URL, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = w.Write([]byte(`{"errors": [{"message": "Planted", "extensions": {"code": "INTERNAL"}}]}`))
	})
	front := startProxy(t, node.URL,
		func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		answering(harness.Answer{Status: http.StatusServiceUnavailable, RetryAfter: "5"}),
		answering(harness.Answer{Status: http.StatusNotFound, State: "unknown"}),
	)
	c, err := Start(ctx, Options{
		Operator: cluster.Operator, Settings: cluster.Serve.Env, APIs: []string{api.url}, Nodes: []string{front.url},
		VisitsPerSecond: 100,
	})
	require.NoError(t, err)
	defer c.Stop()

	api.broken.Store(true)
	front.broken.Store(true)
	// A stall excuses what happens around it, so the faults go on until they have been seen without one.
	for _, kind := range []Kind{NoAnswer, Unavailable, Internal, LostLink} {
		require.Eventually(t, func() bool { return c.hasSeen(kind) }, time.Minute, 100*time.Millisecond, kind)
	}
	api.broken.Store(false)
	front.broken.Store(false)
	for !c.hasSeen(Stalled) {
		// Only another process can wake this one.
		stall := fmt.Sprintf("kill -STOP %d; sleep 0.8; kill -CONT %[1]d; sleep 0.1", os.Getpid())
		require.NoError(t, exec.CommandContext(ctx, "sh", "-c", stall).Run())
		require.Less(t, c.elapsed(), 2*time.Minute, "stalls go unnoticed")
	}

	report, err := c.Check(ctx)
	require.NoError(t, err)
	require.Subset(t, kinds(report), []Kind{NoAnswer, Unavailable, Internal, LostLink, Stalled}, report)
}

// hasSeen judges the record so far.
func (c *Checker) hasSeen(kind Kind) bool {
	var report Report
	c.record.update(func(r *record) {
		r.judgeVisits(&report)
		r.judgeBudgets(&report, 0)
	})
	return slices.Contains(kinds(report), kind)
}

func (c *Checker) elapsed() (length time.Duration) {
	c.record.update(func(r *record) { length = r.load.length() })
	return length
}
