package certificates

import (
	"context"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	attempts *prometheus.CounterVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	with := promauto.With(registry)
	return metrics{
		attempts: with.NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_certificate_attempts_total",
			Help: "Attempts to get a certificate: issued, refused, limited or failed.",
		}, []string{"outcome"}),
	}
}

var overdueDesc = prometheus.NewDesc("waypost_certificates_overdue",
	"Certificates that are overdue for renewal and expire within so many days.", []string{"within_days", "source"}, nil)

// Describe implements prometheus.Collector.
func (s *Service) Describe(to chan<- *prometheus.Desc) { to <- overdueDesc }

// Collect implements prometheus.Collector. While Postgres is away it reports nothing, rather than zero.
func (s *Service) Collect(to chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	now := s.now()
	all, err := s.findOverdue(ctx, now)
	if err != nil {
		return
	}
	for _, days := range alarmDays {
		for source, uploaded := range map[string]bool{"managed": false, "uploaded": true} {
			var count float64
			for _, certificate := range all {
				if certificate.Uploaded == uploaded && certificate.threshold(now) <= days {
					count++
				}
			}
			to <- prometheus.MustNewConstMetric(overdueDesc, prometheus.GaugeValue, count, strconv.Itoa(days), source)
		}
	}
}
