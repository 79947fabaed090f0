package links

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/ent/reservation"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/codes"
)

// ErrUnknownCode answers for a code that is unknown, deleted or another tenant's.
var ErrUnknownCode = fault.New(fault.NotFound, "You have no such link.")

// Find returns the caller's link with a code, matched as a visitor's would be. With no domain it must be the
// only one on all of the caller's domains. The scope is the one that the caller needs for what it does next.
func (s *Service) Find(ctx context.Context, scope access.Scope, domain, code string) (Link, error) {
	if _, err := access.Require(ctx, scope); err != nil {
		return Link{}, err
	}
	found, err := s.find(ctx, domain, code)
	// People leave the scheme off a short link, which then reads as a code with a slash in it.
	if host, rest, cut := strings.Cut(code, "/"); cut && domain == "" && strings.ContainsAny(host, ".:") &&
		errors.Is(err, ErrUnknownCode) {
		if other, failure := s.find(ctx, host, rest); failure == nil {
			return other, nil
		}
	}
	return found, err
}

func (s *Service) find(ctx context.Context, domain, code string) (Link, error) {
	hostnames, err := s.hostnamesMeant(ctx, domain)
	if err != nil {
		return Link{}, err
	}
	typed, ok := codes.FromPath(nil, []byte(codes.Path(code)))
	if !ok {
		return Link{}, ErrUnknownCode
	}
	for _, spelling := range []string{string(typed), string(codes.TrimTrailing(typed))} {
		rows, err := s.reachedOn(ctx, hostnames, spelling)
		if err != nil {
			return Link{}, err
		}
		// Deleted ones count here, so that a repeated deletion does not go on to the shorter spelling's link.
		if len(rows) > 0 {
			return s.onlyOne(ctx, slices.DeleteFunc(rows, func(row *ent.Link) bool { return row.DeletedAt != nil }))
		}
	}
	return Link{}, ErrUnknownCode
}

// hostnamesMeant returns the one that is named, or else all on which the caller may have links, removed ones too.
func (s *Service) hostnamesMeant(ctx context.Context, domain string) ([]string, error) {
	if strings.TrimSpace(domain) != "" {
		hostname, err := s.Domains.Named(ctx, domain)
		return []string{hostname}, err
	}
	caller, err := access.Caller(ctx)
	if err != nil {
		return nil, err
	}
	var hostnames []string
	err = s.Store.QueryRow(ctx, `SELECT array_agg(DISTINCT hostname) FROM domains WHERE tenant_id IN ($1, $2)`,
		caller.TenantID, access.PlatformTenant).Scan(&hostnames)
	return hostnames, err
}

// reachedOn returns the caller's links that a spelling reaches on the hostnames.
func (s *Service) reachedOn(ctx context.Context, hostnames []string, spelling string) ([]*ent.Link, error) {
	ids, err := s.Store.Ent.Reservation.Query().Where(
		reservation.HostnameIn(hostnames...), reservation.Folded(codes.Fold(spelling)),
		reservation.Or(reservation.AnyCase(true), reservation.Code(spelling)),
	).IDs(ctx)
	if err != nil {
		return nil, err
	}
	return s.Store.Ent.Link.Query().Where(link.IDIn(ids...)).Order(link.ByHostname()).All(ctx)
}

func (s *Service) onlyOne(ctx context.Context, rows []*ent.Link) (Link, error) {
	switch len(rows) {
	case 0:
		return Link{}, ErrUnknownCode
	case 1:
		return s.Describe(ctx, rows[0])
	}
	names := make([]string, len(rows))
	for i, row := range rows {
		names[i] = row.Hostname + codes.Path(row.Code)
	}
	return Link{}, fault.At("domain", fault.InvalidInput,
		"You have %d links with this code: %s. Name the domain.", len(rows), strings.Join(names, ", "))
}

// NeedingDomain returns the IDs of those of the caller's links whose code it also has on another domain.
func (s *Service) NeedingDomain(ctx context.Context, page []Link) ([]uuid.UUID, error) {
	hostnames, err := s.hostnamesMeant(ctx, "")
	if err != nil {
		return nil, err
	}
	ids, folded := make([]uuid.UUID, len(page)), make([]string, len(page))
	for i, l := range page {
		ids[i], folded[i] = l.ID, codes.Fold(l.Code)
	}
	var needing []uuid.UUID
	err = s.Store.QueryRow(ctx, `
		SELECT array_agg(own.id)
		FROM unnest($1::uuid[], $2::text[]) page (id, folded) JOIN links own ON own.id = page.id
		WHERE EXISTS (
			SELECT FROM reservations r JOIN links other ON other.id = r.id
			WHERE r.hostname = ANY($3) AND r.folded = page.folded AND (r.any_case OR r.code = own.code)
				AND other.id <> own.id AND other.tenant_id = own.tenant_id AND other.deleted_at IS NULL
		)`, ids, folded, hostnames).Scan(&needing)
	return needing, err
}
