// Package shipper owns `waypost ship`: it delivers a redirect node's click log to the API and deletes
// what has been stored, or in cdn mode delivers a CDN's logs. The API knows what it has, so anything may be sent twice.
package shipper

import (
	"context"
	"errors"
	"time"

	"waypost/internal/admin"
	"waypost/internal/cdnlog"
	"waypost/internal/clicklog"
	"waypost/internal/geoip"
)

const (
	shipEvery = 500 * time.Millisecond
	// drainTimeout fits in the 30 s that supervisors usually allow for a stop.
	drainTimeout = 20 * time.Second
)

// Run ships until ctx ends, and then what is left. Clicks that cannot be delivered stay on the disk.
func Run(ctx context.Context, settings Settings) error {
	api, err := settings.api()
	if err != nil {
		return err
	}
	registry := admin.NewRegistry()
	s := newShipper(settings.ClickDir, newClient(api, settings.IngestToken), settings.Logger(), registry)
	ship := s.shipNode
	if settings.behindCDN() {
		places := geoip.Open(settings.GeoIPDB, s.log)
		go places.Watch(ctx)
		reader := &cdnlog.Reader{Visitors: clicklog.NewVisitorHasher(settings.VisitorKey), Places: places}
		ship = newCDNShipper(s, settings.CDNLogDir, reader, registry).ship
	}
	server, err := admin.Listen(ctx, settings.AdminAddr, registry, s.ready)
	if err != nil {
		return err
	}
	defer server.Close()

	ticker := time.NewTicker(shipEvery)
	defer ticker.Stop()
	for ctx.Err() == nil {
		if err := ship(ctx); ctx.Err() == nil {
			s.report(err)
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
		}
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), drainTimeout)
	defer cancel()
	if err := ship(ctx); err != nil {
		s.log.WarnContext(ctx, "stopping with clicks left for the next start", "error", err)
	}
	return nil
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
