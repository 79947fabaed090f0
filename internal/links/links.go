// Package links owns the life of a link: creating, finding, changing and stopping it.
package links

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/billing/wallet"
	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/domains"
	"waypost/internal/edge/codes"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/outbound"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/trust"
)

// Options are what a Service needs.
type Options struct {
	Store     *store.Store
	Domains   *domains.Service
	Screener  *screening.Screener
	Trust     *trust.Service
	Clicks    *clicks.Service
	Outbound  *outbound.Client
	Wallets   *wallet.Service
	Publisher *publisher.Publisher
	Audit     *audit.Log
	Now       func() time.Time
	Metrics   prometheus.Registerer
}

// Service keeps the links.
type Service struct {
	Options
	collisions prometheus.Counter
	lines      lines
}

// New returns the service.
func New(o Options) *Service {
	collisions := promauto.With(o.Metrics).NewCounter(prometheus.CounterOpts{
		Name: "waypost_code_collisions_total", Help: "Generated codes that were already taken.",
	})
	return &Service{Options: o, collisions: collisions, lines: lines{of: map[uuid.UUID]*line{}}}
}

// Link is a row, with what follows from it.
type Link struct {
	*ent.Link
	ShortURL string
	State    State
	// DomainVerified is false while the link's domain is removed or another tenant's.
	DomainVerified bool
}

// Result is a link after a change.
type Result struct {
	Link
	// ResolvableWithin is how soon every visitor gets the link as it now is.
	ResolvableWithin time.Duration
}

// ErrNotFound answers for a link that is unknown, deleted or another tenant's.
var ErrNotFound = fault.At("id", fault.NotFound, "There is no such link.")

// Get returns one of the caller's links.
func (s *Service) Get(ctx context.Context, id uuid.UUID) (Link, error) {
	if _, err := access.Require(ctx, access.LinksRead); err != nil {
		return Link{}, err
	}
	row, err := s.own(ctx, id)
	if err != nil {
		return Link{}, err
	}
	return s.Describe(ctx, row)
}

func (s *Service) own(ctx context.Context, id uuid.UUID) (*ent.Link, error) {
	row, err := s.Store.Ent.Link.Query().Where(link.ID(id), link.DeletedAtIsNil()).Only(ctx)
	if ent.IsNotFound(err) {
		return nil, ErrNotFound
	}
	return row, err
}

// Describe adds what follows from a row. The caller must have checked the right to see it.
func (s *Service) Describe(ctx context.Context, row *ent.Link) (Link, error) {
	home, err := s.Domains.Home(ctx, row.DomainID)
	return Link{
		Link: row, ShortURL: home.Origin + codes.Path(row.Code), State: stateOf(row, s.Now()),
		DomainVerified: home.Verified,
	}, err
}

// DescribeAll is Describe for the links with these IDs, deleted ones too, of the tenant in the context.
func (s *Service) DescribeAll(ctx context.Context, ids []uuid.UUID) (map[uuid.UUID]Link, error) {
	described := map[uuid.UUID]Link{}
	if len(ids) == 0 {
		return described, nil
	}
	rows, err := s.Store.Ent.Link.Query().Where(link.IDIn(ids...)).All(ctx)
	for i := 0; i < len(rows) && err == nil; i++ {
		described[rows[i].ID], err = s.Describe(ctx, rows[i])
	}
	return described, err
}

// deliver publishes a committed change, and describes the link.
func (s *Service) deliver(ctx context.Context, row *ent.Link, change publisher.Change) (Result, error) {
	within := s.Publisher.Deliver(ctx, change)
	described, err := s.Describe(ctx, row)
	return Result{Link: described, ResolvableWithin: within}, err
}

// now is cut to what Postgres stores, so that a reply and a later read agree.
func (s *Service) now() time.Time { return s.Now().Truncate(time.Microsecond) }

func changeTo(row *ent.Link) publisher.Change {
	return publisher.Change{Subject: publisher.Link, ID: row.ID, Version: row.Version}
}
