// Package certificates owns each host's TLS certificate: ordering and renewing it by ACME, taking
// an uploaded one, and raising the alarm before one lapses. It checks no permission.
//
// A transaction that touches both locks the row in hosts before the one in certificates.
package certificates

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/platform/mail"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// Options are what a Service needs.
type Options struct {
	Settings  Settings
	Store     *store.Store
	Publisher *publisher.Publisher
	Mail      *mail.Mailer
	Now       func() time.Time
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Service keeps the certificates.
type Service struct {
	Settings Settings

	store     *store.Store
	publisher *publisher.Publisher
	mail      *mail.Mailer
	now       func() time.Time
	log       *slog.Logger
	metrics   metrics
	transport http.RoundTripper
}

// New returns the service.
func New(o Options) *Service {
	s := &Service{
		Settings: o.Settings, store: o.Store, publisher: o.Publisher, mail: o.Mail, now: o.Now, log: o.Log,
		metrics: newMetrics(o.Metrics),
		transport: &http.Transport{
			Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: o.Settings.Roots.pool},
			IdleConnTimeout: time.Minute,
		},
	}
	o.Metrics.MustRegister(s)
	return s
}

// Want says that DNS would let the authority validate the hostname: through the delegated zone if
// byDNS, and otherwise at a redirect node. After a failure it brings the next attempt forward.
func (s *Service) Want(ctx context.Context, tx *store.Tx, hostname string, byDNS bool) error {
	var due bool
	err := tx.QueryRow(ctx, `
		INSERT INTO certificates AS c (hostname, wanted, by_dns, due_at) VALUES ($1, true, $2, $3)
		ON CONFLICT (hostname) DO UPDATE SET wanted = true, by_dns = $2, due_at = least(c.due_at, c.retry_at)
		RETURNING due_at <= $3 AND NOT uploaded`, hostname, byDNS, s.now()).Scan(&due)
	if err != nil || !due || !s.Settings.Managed() {
		return err
	}
	return tx.Enqueue(ctx, Job{Hostname: hostname})
}

// Forget drops the host's certificate and any order in hand. The caller raises the host's version.
func (s *Service) Forget(ctx context.Context, tx *store.Tx, hostname string) error {
	err := tx.Write(ctx,
		`UPDATE hosts SET chain = NULL, sealed_key = NULL, `+noChallenge+` WHERE hostname = $1`, hostname)
	if err != nil {
		return err
	}
	return tx.Write(ctx, `DELETE FROM certificates WHERE hostname = $1`, hostname)
}

const (
	noChallenge = `challenge_token = NULL, challenge_answer = NULL`
	noOrder     = `order_url = '', order_key = NULL, dns_answer = NULL`
	noFailure   = `failures = 0, retry_at = NULL, problem = ''`
)

// changeHost sets columns, whose values are $2 onwards, and queues the host for the projection.
func changeHost(
	ctx context.Context, tx *store.Tx, hostname, assignments string, values ...any,
) (publisher.Change, error) {
	change := publisher.Change{Subject: publisher.Host}
	err := tx.QueryRow(ctx,
		`UPDATE hosts SET version = version + 1, `+assignments+` WHERE hostname = $1 RETURNING id, version`,
		append([]any{hostname}, values...)...).Scan(&change.ID, &change.Version)
	if store.NoRows(err) {
		return change, errUnproven(hostname)
	}
	if err != nil {
		return change, err
	}
	return change, tx.Enqueue(ctx, change)
}
