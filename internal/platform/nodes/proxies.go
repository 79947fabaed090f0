package nodes

import (
	"context"
	"net/netip"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/edge/clientaddr"
	"waypost/internal/platform/store"
)

const (
	// TheAPI stands for a node's name where the API itself got the request.
	TheAPI = ""

	sightingLifetime = 24 * time.Hour
	maxSightings     = 20
)

// UnbelievedProxy is a private peer whose X-Forwarded-For was ignored.
type UnbelievedProxy struct {
	Node    string
	Address netip.Addr
	SeenAt  time.Time
}

// RecordSighting keeps a sighting by a node, or by TheAPI.
func (s *Service) RecordSighting(ctx context.Context, node string, seen clientaddr.Sighting) error {
	_, err := s.Store.Exec(ctx, `
		INSERT INTO unbelieved_proxies AS p (node, address, seen_at) VALUES ($1, $2, $3)
		ON CONFLICT (node, address) DO UPDATE SET seen_at = excluded.seen_at WHERE p.seen_at < excluded.seen_at`,
		node, seen.Peer.WithZone(""), seen.At)
	return err
}

// recordNodesSighting takes none to mean that the node has restarted, perhaps with its setting mended.
func (s *Service) recordNodesSighting(ctx context.Context, report Report) error {
	if report.Unbelieved != nil {
		return s.RecordSighting(ctx, report.Name, *report.Unbelieved)
	}
	_, err := s.Store.Exec(ctx, `DELETE FROM unbelieved_proxies WHERE node = $1`, report.Name)
	return err
}

// UnbelievedProxies returns the last day's, latest first, but for those that the API has since been told to believe.
func (s *Service) UnbelievedProxies(ctx context.Context, ofAPI clientaddr.Proxies) ([]UnbelievedProxy, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return store.Rows[UnbelievedProxy](ctx, s.Store, `
		SELECT node, address, seen_at FROM unbelieved_proxies
		WHERE seen_at > $1 AND NOT (node = $2 AND address <<= ANY(coalesce($3::cidr[], '{}')))
		ORDER BY seen_at DESC, node, address LIMIT $4`,
		s.Now().Add(-sightingLifetime), TheAPI, ofAPI.Networks(), maxSightings)
}
