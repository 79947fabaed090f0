package lookup

import (
	"math"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// Register adds the store's gauges.
func (s *Store) Register(registry prometheus.Registerer) {
	gauge := func(name, help string, labels prometheus.Labels, value func() float64) {
		options := prometheus.GaugeOpts{Name: "waypost_redirect_" + name, Help: help, ConstLabels: labels}
		registry.MustRegister(prometheus.NewGaugeFunc(options, value))
	}
	gauge("deny_set_age_seconds", "Time since the newest stop or heartbeat that the node has read was written.", nil,
		func() float64 {
			if written := s.stops.writtenAt.Load(); written != 0 {
				return max(0, s.options.Now().Sub(time.UnixMicro(written)).Seconds())
			}
			return math.Inf(1)
		})
	gauge("deny_set_entries", "Stops heard in the last ten minutes.", nil, func() float64 {
		return float64(s.cache.deny.len())
	})
	gauge("cache_bytes", "How much of the link cache has been filled.", nil, func() float64 {
		return float64(s.cache.links.usedBytes())
	})
	gauge("cached_certificates", "Certificates held in memory.", nil, func() float64 {
		return float64(s.cache.certificates.len())
	})
	for name, state := range map[string]*feedState{"changes": &s.changes, "stops": &s.stops} {
		gauge("feed_lag_seconds", "Time since the node was last known to have read all of a stream.",
			prometheus.Labels{"stream": name}, func() float64 {
				return time.Duration(uptime() - state.drainedAt.Load()).Seconds()
			})
	}
	breakers := map[Tier]*breaker{Redis: &s.breaker}
	if s.replica != nil {
		breakers[Replica] = &s.replica.breaker
		gauge("replica_poll_age_seconds", "Time since the node last read the replica's stops.", nil, func() float64 {
			return time.Duration(uptime() - s.polledAt.Load()).Seconds()
		})
	}
	for tier, b := range breakers {
		gauge("breaker_open", "1 while requests skip a failing tier.", prometheus.Labels{"tier": TierNames[tier]},
			func() float64 {
				if b.isOpen() {
					return 1
				}
				return 0
			})
	}
}
