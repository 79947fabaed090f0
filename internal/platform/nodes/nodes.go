// Package nodes owns the list of redirect nodes, and of the proxies that they or the API have not believed.
// A node can write nowhere, so its shipper speaks for it.
package nodes

import (
	"context"
	"time"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

const (
	silentAfter = 4 * ReportEvery
	// lifetime is as long as a node keeps its clicks by default.
	lifetime  = 7 * 24 * time.Hour
	maxListed = 500
)

// Service keeps each node's last report.
type Service struct {
	Store *store.Store
	Now   func() time.Time
}

// Node is one as it was last heard of.
type Node struct {
	Name         string
	HeardAt      time.Time
	BacklogBytes int64
	Silent       bool
}

// Record keeps a report. A node that leaves no click behind is taken off the list.
func (s *Service) Record(ctx context.Context, report Report) error {
	if err := s.recordNodesSighting(ctx, report); err != nil {
		return err
	}
	if report.Stopping && report.BacklogBytes == 0 {
		_, err := s.Store.Exec(ctx, `DELETE FROM nodes WHERE name = $1`, report.Name)
		return err
	}
	_, err := s.Store.Exec(ctx, `
		INSERT INTO nodes (name, backlog_bytes, heard_at) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET backlog_bytes = excluded.backlog_bytes, heard_at = excluded.heard_at`,
		report.Name, report.BacklogBytes, s.Now())
	return err
}

// List returns the nodes by name, the silent ones last.
func (s *Service) List(ctx context.Context) ([]Node, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return store.Rows[Node](ctx, s.Store, `
		SELECT name, heard_at, backlog_bytes, heard_at < $1 AS silent FROM nodes ORDER BY silent, name LIMIT $2`,
		s.Now().Add(-silentAfter), maxListed)
}

// Purge forgets the nodes that have long been silent, and old sightings of proxies.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Exec(ctx, `
		WITH old AS (DELETE FROM unbelieved_proxies WHERE seen_at < $2) DELETE FROM nodes WHERE heard_at < $1`,
		s.Now().Add(-lifetime), s.Now().Add(-sightingLifetime))
	return err
}
