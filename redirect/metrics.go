package redirect

import (
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/edge/answer"
	"waypost/redirect/lookup"
)

var requestsDesc = prometheus.NewDesc("waypost_redirect_requests_total",
	"Requests for links, by the tier that answered and the state of the answer.", []string{"tier", "state"}, nil)

// requestCounts is sharded by connection, so that cores do not fight over one counter.
type requestCounts struct {
	shards [32][len(lookup.TierNames)][len(answer.StateNames)]atomic.Uint64
}

func (c *requestCounts) add(connection uint64, tier lookup.Tier, state answer.State) {
	c.shards[connection%uint64(len(c.shards))][tier][state].Add(1)
}

// Describe implements prometheus.Collector.
func (c *requestCounts) Describe(to chan<- *prometheus.Desc) { to <- requestsDesc }

// Collect implements prometheus.Collector.
func (c *requestCounts) Collect(to chan<- prometheus.Metric) {
	for tier, tierName := range lookup.TierNames {
		for state, stateName := range answer.StateNames {
			var total uint64
			for i := range c.shards {
				total += c.shards[i][tier][state].Load()
			}
			to <- prometheus.MustNewConstMetric(requestsDesc, prometheus.CounterValue, float64(total), tierName,
				stateName)
		}
	}
}
