package publisher

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	hotBytes, budget                                  prometheus.Gauge
	mended, caughtUp                                  prometheus.Counter
	deferred, builds, failures                        *prometheus.CounterVec
	undeliveredStopAge, incomplete, reachable, evicts prometheus.Gauge
}

func newMetrics(registry prometheus.Registerer) metrics {
	with := promauto.With(registry)
	gauge := func(name, help string) prometheus.Gauge {
		return with.NewGauge(prometheus.GaugeOpts{Name: name, Help: help})
	}
	return metrics{
		deferred: with.NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_changes_deferred_total", Help: "Changes that Redis did not take before the call returned.",
		}, []string{"queue"}),
		builds: with.NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_projection_builds_total", Help: "Rebuilds and catch-ups of the projection, by outcome.",
		}, []string{"outcome"}),
		failures: with.NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_keeper_failures_total",
			Help: "Failed rounds of the work that keeps Redis equal to Postgres.",
		}, []string{"duty"}),
		mended: with.NewCounter(prometheus.CounterOpts{
			Name: "waypost_projection_mended_total",
			Help: "Records that the background check found missing or behind, and wrote.",
		}),
		caughtUp: with.NewCounter(prometheus.CounterOpts{
			Name: "waypost_projection_caught_up_records_total",
			Help: "Records read from Postgres to catch up after a failover, a restart or a moved slot.",
		}),
		hotBytes: gauge("waypost_projection_hot_bytes", "What the hot set takes of Redis; 0 without a budget."),
		budget:   gauge("waypost_projection_budget_bytes", "WAYPOST_PROJECTION_BYTES."),
		undeliveredStopAge: gauge("waypost_undelivered_stop_age_seconds",
			"Age of the oldest stop that Redis has not taken; 0 if there is none."),
		incomplete: gauge("waypost_projection_incomplete_partitions",
			"Partitions in which a miss proves nothing."),
		reachable: gauge("waypost_redis_reachable", "1 if the last heartbeat was written."),
		evicts:    gauge("waypost_redis_evicts_keys", "1 if Redis's maxmemory-policy is not noeviction."),
	}
}
