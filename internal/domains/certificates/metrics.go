package certificates

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	attempts *prometheus.CounterVec
	overdue  *prometheus.GaugeVec
}

func newMetrics(registry prometheus.Registerer) metrics {
	with := promauto.With(registry)
	return metrics{
		attempts: with.NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_certificate_attempts_total",
			Help: "Attempts to get a certificate: issued, refused, limited or failed.",
		}, []string{"outcome"}),
		overdue: with.NewGaugeVec(prometheus.GaugeOpts{
			Name: "waypost_certificates_overdue",
			Help: "Certificates that are overdue for renewal and expire within so many days.",
		}, []string{"within_days", "source"}),
	}
}
