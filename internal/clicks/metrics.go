package clicks

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	stored, tooOld, damagedBytes, hashMisses prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) metrics {
	counter := func(name, help string) prometheus.Counter {
		return promauto.With(registry).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return metrics{
		stored:       counter("waypost_clicks_stored_total", "Clicks stored, those of bots included."),
		tooOld:       counter("waypost_clicks_too_old_total", "Clicks that arrived too late to be stored."),
		damagedBytes: counter("waypost_clicks_damaged_bytes_total", "Bytes of click log that held no sound record."),
		hashMisses: counter("waypost_clicks_hash_misses_total",
			"Batches that a live figure read from Postgres instead of Redis."),
	}
}
