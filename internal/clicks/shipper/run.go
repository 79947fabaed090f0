// Package shipper owns `waypost ship`: it delivers a redirect node's click log to the API, or in cdn mode
// a CDN's logs, and delivers them again after a restore. The API knows what it has, so anything may be sent twice.
package shipper

import (
	"context"
	"errors"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"waypost/internal/clicks/geoupdate"
	"waypost/internal/core/admin"
	"waypost/internal/edge/cdnlog"
	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/geoip"
)

const shipEvery = 500 * time.Millisecond

// source is a shipper on the folder that its caching mode reads.
type source struct {
	*shipper
	folder string
	pass   func(context.Context) error
	// setAside returns the failure of a file that the last pass left behind.
	setAside func() error
}

func newSource(ctx context.Context, settings Settings, registry prometheus.Registerer) (source, error) {
	api, err := settings.api()
	if err != nil {
		return source{}, err
	}
	s := newShipper(settings.ClickDir, newClient(api, settings.IngestToken), settings.Logger(), registry)
	if !settings.behindCDN() {
		return source{s, settings.ClickDir, s.shipNode, s.segmentSetAside}, nil
	}
	if settings.CDNLogDir == "none" { // It only speaks for its node.
		return source{s, settings.ClickDir, func(context.Context) error { return nil }, func() error { return nil }},
			nil
	}
	places := geoip.Open(settings.GeoIPDB, s.log)
	go places.Watch(ctx)
	reader := &cdnlog.Reader{Visitors: clicklog.NewVisitorHasher(settings.VisitorKey), Places: places}
	cdn := newCDNShipper(s, settings.CDNLogDir, reader, registry)
	return source{s, settings.CDNLogDir, cdn.ship, cdn.fileSetAside}, nil
}

// Run ships until ctx ends, and then what is left. It fails if clicks stay on the disk.
func Run(ctx context.Context, settings Settings) error {
	registry := admin.NewRegistry()
	s, err := newSource(ctx, settings, registry)
	if err != nil {
		return err
	}
	server, err := admin.Listen(ctx, settings.AdminAddr, registry, s.ready)
	if err != nil {
		return err
	}
	defer server.Close()

	go geoupdate.FollowAPI(ctx, settings.GeoIPDB, s.api.base, settings.IngestToken, s.log)
	defer s.tellPresence(ctx, settings, true)
	ticker := time.NewTicker(shipEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := s.pass(ctx); ctx.Err() == nil {
			s.report(err)
			s.tellPresence(ctx, settings, false)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}
	return s.finish(context.WithoutCancel(ctx), settings.DrainTimeout)
}

// ready fails only for a wrong token. An outage is what the log is for, and needs no restart.
func (s *shipper) ready(context.Context) error {
	if s.unauthorized.Load() {
		return errUnauthorized
	}
	return nil
}

// report logs the start and the end of a spell of failures.
func (s *shipper) report(err error) {
	unauthorized := errors.Is(err, errUnauthorized)
	changed := s.unauthorized.Swap(unauthorized) != unauthorized
	switch {
	case err != nil && (!s.failing || changed):
		s.log.Warn("clicks are waiting on the disk", "error", err)
	case err == nil && s.failing:
		s.log.Info("clicks are being delivered again")
	}
	s.failing = err != nil
}
