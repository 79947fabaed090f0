package redirect

import (
	"context"
	"log/slog"
	"net/netip"
	"sync/atomic"
	"time"

	"waypost/internal/edge/clicklog"
	"waypost/internal/edge/clientaddr"
)

const (
	statusEvery = time.Second
	warnEvery   = time.Hour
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

// keepTelling logs sightings, and leaves the node's status in dir, if there is one, for the shipper.
func (h *handler) keepTelling(ctx context.Context, dir string, log *slog.Logger) {
	ticker := time.NewTicker(statusEvery)
	defer ticker.Stop()
	var status clicklog.Status
	for warnedAt := (time.Time{}); ; {
		if status.At, status.Lag = h.now(), h.store.Lag(); dir != "" {
			_ = status.Leave(dir) // The click log reports a failing disk.
		}
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		seen := h.unbelieved.latest.Swap(nil)
		if seen == nil {
			continue
		}
		if status.Unbelieved = seen; seen.At.Sub(warnedAt) >= warnEvery {
			warnedAt = seen.At
			log.WarnContext(ctx, "a proxy is not in WAYPOST_TRUSTED_PROXIES, so all its visitors count as one", "peer",
				seen.Peer)
		}
	}
}
