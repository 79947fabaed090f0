// Package probes owns the check that the published bounds hold. It takes a real link through its
// life, and times each change as a visitor to each redirect address sees it. It also checks a CDN.
package probes

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/ent"
	"waypost/ent/probe"
	"waypost/internal/core/access"
	"waypost/internal/core/dnscheck"
	"waypost/internal/core/paging"
	"waypost/internal/core/settings"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

const (
	// Nothing follows these: the reserved top-level domain resolves nowhere.
	firstDestination  = "https://probe.invalid/first"
	secondDestination = "https://probe.invalid/second"

	resultLifetime = 7 * 24 * time.Hour
)

// Options are what a Service needs.
type Options struct {
	Store     *store.Store
	Links     *links.Service
	Publisher *publisher.Publisher
	Addresses []settings.Origin
	ShortURL  settings.Origin
	Resolver  dnscheck.Resolver
	Now       func() time.Time
	Log       *slog.Logger
	Metrics   prometheus.Registerer
}

// Service runs probes and keeps their results.
type Service struct {
	Options
	client    *http.Client
	seconds   *prometheus.GaugeVec
	missed    *prometheus.CounterVec
	cdnFaults prometheus.Counter
}

// New returns the service.
func New(o Options) *Service {
	labels := []string{"address", "step"}
	return &Service{
		Options: o,
		client:  newClient(),
		seconds: promauto.With(o.Metrics).NewGaugeVec(prometheus.GaugeOpts{
			Name: "waypost_probe_seconds", Help: "How long the last probe's change took to show at a redirect address.",
		}, labels),
		missed: promauto.With(o.Metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "waypost_probe_misses_total", Help: "Probed changes that did not show within their bound.",
		}, labels),
		cdnFaults: promauto.With(o.Metrics).NewCounter(prometheus.CounterOpts{
			Name: "waypost_cdn_faults_total", Help: "Faults in the CDN's setup, counted again by each check.",
		}),
	}
}

// Follow makes a link, and visits it at its public address until it redirects.
func (s *Service) Follow(ctx context.Context) (shortURL string, err error) {
	link, err := s.Links.CreateProbe(ctx, firstDestination)
	if err != nil {
		return "A new link", err
	}
	client := s.publicClient()
	defer client.CloseIdleConnections()
	return link.ShortURL, s.watch(ctx, client, s.ShortURL, link.Link, time.Now(), redirectsTo(firstDestination))
}

// Run probes creation, an edit, a stop and expiry once.
func (s *Service) Run(ctx context.Context) error {
	if len(s.Addresses) == 0 {
		return nil
	}
	ctx = access.AsPlatform(ctx)
	began := time.Now()
	link, err := s.Links.CreateProbe(ctx, firstDestination)
	if err != nil {
		return err
	}
	if err := s.await(ctx, link.Link, probe.StepCreate, began, redirectsTo(firstDestination)); err != nil {
		return err
	}

	began = time.Now()
	if _, err := s.Links.Update(ctx, link.ID, links.UpdateInput{
		Settings: links.Settings{URL: secondDestination},
	}); err != nil {
		return err
	}
	if err := s.await(ctx, link.Link, probe.StepEdit, began, redirectsTo(secondDestination)); err != nil {
		return err
	}

	// The expiry is set far enough ahead to have arrived, so that this times the node's own clock.
	lead := s.bound()
	began = time.Now().Add(lead)
	if _, err := s.Links.Update(ctx, link.ID, links.UpdateInput{
		Settings: links.Settings{ExpiresAt: new(s.Now().Add(lead))},
	}); err != nil {
		return err
	}
	if err := s.await(ctx, link.Link, probe.StepExpiry, began, isInState("expired")); err != nil {
		return err
	}

	began = time.Now()
	if _, err := s.Links.Deactivate(ctx, link.ID); err != nil {
		return err
	}
	return s.await(ctx, link.Link, probe.StepStop, began, isInState("deactivated"))
}

func (s *Service) bound() time.Duration { return publisher.Bound + s.Publisher.CacheLifetime() }

// await watches every address at once, and records how long after `since` each showed the change.
func (s *Service) await(
	ctx context.Context, link links.Link, step probe.Step, since time.Time, shows expectation,
) error {
	results := make([]*ent.ProbeCreate, len(s.Addresses))
	var group sync.WaitGroup
	for i, address := range s.Addresses {
		group.Go(func() {
			problem := s.watch(ctx, s.client, address, link, since, shows)
			took := time.Since(since)
			results[i] = s.Store.Ent.Probe.Create().SetAddress(address.String()).SetStep(step).
				SetSeconds(took.Seconds()).SetBound(s.bound().Seconds()).SetCreatedAt(s.Now())
			if problem != nil {
				results[i].SetProblem(problem.Error())
			}
			s.seconds.WithLabelValues(address.String(), string(step)).Set(took.Seconds())
			missed := s.missed.WithLabelValues(address.String(), string(step))
			if ctx.Err() == nil && (problem != nil || took > s.bound()) {
				missed.Inc()
				s.Log.WarnContext(ctx, "a probe missed its bound", "address", address.String(), "step", step, "took",
					took, "problem", problem)
			}
		})
	}
	group.Wait()
	return s.Store.Ent.Probe.CreateBulk(results...).Exec(ctx)
}

// Recent returns the newest results first.
func (s *Service) Recent(ctx context.Context, first *int) ([]*ent.Probe, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	window, err := paging.Request{First: first}.Window(false)
	if err != nil {
		return nil, err
	}
	rows, err := s.Store.Ent.Probe.Query().Modify(window.Apply).All(ctx)
	return paging.Cut(window, rows).Items, err
}

// Purge removes old results and old probe links.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Ent.Probe.Delete().Where(probe.CreatedAtLT(s.Now().Add(-resultLifetime))).Exec(ctx)
	return errors.Join(err, s.Links.PurgeProbes(ctx))
}
