package redirect

import (
	"context"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"waypost/internal/edge/clientaddr"
)

const (
	sightingEvery = time.Second
	warnEvery     = time.Hour
)

// proxyWatch tells the operator of a proxy that TRUSTED_PROXIES leaves out.
type proxyWatch struct {
	// latest is nil once it has been told.
	latest atomic.Pointer[clientaddr.Sighting]
}

// note costs one atomic load, but for once a second.
func (w *proxyWatch) note(peer netip.Addr, at time.Time) {
	if w.latest.Load() == nil {
		w.latest.Store(&clientaddr.Sighting{Peer: peer, At: at})
	}
}

// keepTelling logs sightings, and leaves them in dir, if there is one, for the shipper.
func (w *proxyWatch) keepTelling(ctx context.Context, dir string, log *slog.Logger) {
	if dir != "" {
		_ = clientaddr.RemoveSighting(dir) // The click log reports a failing disk.
	}
	ticker := time.NewTicker(sightingEvery)
	defer ticker.Stop()
	for warnedAt := (time.Time{}); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		seen := w.latest.Swap(nil)
		if seen == nil {
			continue
		}
		if seen.At.Sub(warnedAt) >= warnEvery {
			warnedAt = seen.At
			log.WarnContext(ctx, "a proxy is not in WAYPOST_TRUSTED_PROXIES, so all its visitors count as one", "peer",
				seen.Peer)
		}
		if dir != "" {
			_ = seen.Leave(dir) // As above.
		}
	}
}
