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
	Region       *string
	LagSeconds   *float64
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
		INSERT INTO nodes (name, backlog_bytes, heard_at, region, lag_seconds, replica_lag_seconds)
		VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (name) DO UPDATE
		SET backlog_bytes = $2, heard_at = $3, region = $4, lag_seconds = $5, replica_lag_seconds = $6`,
		report.Name, report.BacklogBytes, s.Now(), report.Region, report.Lag.Seconds, report.Lag.ReplicaSeconds)
	return err
}

// List returns the nodes by name, the silent ones last.
func (s *Service) List(ctx context.Context) ([]Node, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return store.Rows[Node](ctx, s.Store, `
		SELECT name, heard_at, backlog_bytes, heard_at < $1 AS silent, nullif(region, ''), lag_seconds
		FROM nodes ORDER BY silent, name LIMIT $2`,
		s.Now().Add(-silentAfter), maxListed)
}

// Region sums up the nodes that share a WAYPOST_REGION. Its lags are the worst of those that are not silent.
type Region struct {
	Name                          *string
	Nodes, SilentNodes            int
	HeardAt                       time.Time
	LagSeconds, ReplicaLagSeconds *float64
	BacklogBytes                  int64
}

// Regions returns them by name.
func (s *Service) Regions(ctx context.Context) ([]Region, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return store.Rows[Region](ctx, s.Store, `
		SELECT nullif(region, ''), count(*), count(*) FILTER (WHERE heard_at < $1), max(heard_at),
			max(lag_seconds) FILTER (WHERE heard_at >= $1), max(replica_lag_seconds) FILTER (WHERE heard_at >= $1),
			sum(backlog_bytes)::bigint
		FROM nodes GROUP BY region ORDER BY region LIMIT $2`, s.Now().Add(-silentAfter), maxListed)
}

// Purge forgets the nodes that have long been silent, and old sightings of proxies.
func (s *Service) Purge(ctx context.Context) error {
	_, err := s.Store.Exec(ctx, `
		WITH old AS (DELETE FROM unbelieved_proxies WHERE seen_at < $2) DELETE FROM nodes WHERE heard_at < $1`,
		s.Now().Add(-lifetime), s.Now().Add(-sightingLifetime))
	return err
}
