package publisher

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	deferred, builds                                  *prometheus.CounterVec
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
			Name: "waypost_projection_builds_total", Help: "Rebuilds of the projection, by outcome.",
		}, []string{"outcome"}),
		undeliveredStopAge: gauge("waypost_undelivered_stop_age_seconds", "Age of the oldest stop that Redis has not taken; 0 if there is none."),
		incomplete:         gauge("waypost_projection_incomplete_partitions", "Partitions in which a miss proves nothing."),
		reachable:          gauge("waypost_redis_reachable", "1 if the last heartbeat was written."),
		evicts:             gauge("waypost_redis_evicts_keys", "1 if Redis's maxmemory-policy is not noeviction."),
	}
}
