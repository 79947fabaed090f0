// Package webhooks owns telling tenants' servers what has happened: their endpoints, the queue of
// deliveries, and its log. The package that makes a change says what its event holds, and calls Emit.
package webhooks

import (
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/internal/core/keyring"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const day = 24 * time.Hour

// Client makes the requests. It must be as outbound.Client is: guarded, quick to give up, and following no redirect.
type Client interface {
	Do(*http.Request) (*http.Response, error)
}

// Options are what a Service needs.
type Options struct {
	Store    *store.Store
	Outbound Client
	Keys     *keyring.Keyring
	Audit    *audit.Log
	Mail     *mail.Mailer
	Limits   *ratelimit.Limiter
	Now      func() time.Time
	Log      *slog.Logger
	Metrics  prometheus.Registerer
}

// Service is safe for concurrent use, also by several processes.
type Service struct {
	Options
	// turns holds a place for each endpoint that this process is sending to.
	turns chan struct{}
	// connections keeps those turns from taking the whole pool.
	connections           chan struct{}
	maxWaiting, maxLogged int

	attempts           *prometheus.CounterVec
	abandoned, stopped prometheus.Counter
}

// New returns the service.
func New(o Options) *Service {
	metrics := promauto.With(o.Metrics)
	s := &Service{
		Options: o, turns: make(chan struct{}, endpointsAtOnce), connections: make(chan struct{}, connectionsAtOnce),
		maxWaiting: maxWaiting, maxLogged: maxLogged,
		attempts: metrics.NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_webhook_attempts_total", Help: "Requests made to tenants' endpoints.",
		}, []string{"result"}),
		abandoned: metrics.NewCounter(prometheus.CounterOpts{
			Name: "waypost_webhook_deliveries_abandoned_total",
			Help: "Deliveries that used up their retries, or outgrew the backlog.",
		}),
		stopped: metrics.NewCounter(prometheus.CounterOpts{
			Name: "waypost_webhook_endpoints_disabled_total", Help: "Endpoints that were disabled for being dead.",
		}),
	}
	metrics.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "waypost_webhook_endpoints_busy", Help: "Endpoints that this process is sending to.",
	}, func() float64 { return float64(len(s.turns)) })
	return s
}
