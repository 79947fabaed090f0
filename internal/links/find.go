package links

import (
	"context"
	"errors"
	"strings"

	"waypost/ent"
	"waypost/ent/link"
	"waypost/internal/access"
	"waypost/internal/codes"
	"waypost/internal/fault"
)

// ErrUnknownCode answers for a code that is unknown, deleted or another tenant's.
var ErrUnknownCode = fault.New(fault.NotFound, "You have no link with this code on this domain.")

// Find returns the caller's link with a code, matched as a visitor's would be. An empty domain is the
// caller's default. The scope is the one that the caller needs for what it does next.
func (s *Service) Find(ctx context.Context, scope access.Scope, domain, code string) (Link, error) {
	if _, err := access.Require(ctx, scope); err != nil {
		return Link{}, err
	}
	found, err := s.find(ctx, domain, code)
	// People leave the scheme off a short link, which then reads as a code with a slash in it.
	if host, rest, cut := strings.Cut(code, "/"); cut && domain == "" && strings.ContainsAny(host, ".:") && errors.Is(err, ErrUnknownCode) {
		if other, failure := s.find(ctx, host, rest); failure == nil {
			return other, nil
		}
	}
	return found, err
}

func (s *Service) find(ctx context.Context, domain, code string) (Link, error) {
	hostname, err := s.Domains.Named(ctx, domain)
	if err != nil {
		return Link{}, err
	}
	typed, ok := codes.FromPath(nil, []byte(codes.Path(code)))
	if !ok {
		return Link{}, ErrUnknownCode
	}
	for _, spelling := range []string{string(typed), string(codes.TrimTrailing(typed))} {
		holders, err := holdersOf(ctx, s.Store.Ent, hostname, codes.Fold(spelling))
		if err != nil {
			return Link{}, err
		}
		switch row, err := s.Store.Ent.Link.Query().Where(link.ID(matching(holders, spelling))).Only(ctx); {
		case ent.IsNotFound(err):
		case err != nil:
			return Link{}, err
		case row.DeletedAt != nil: // A repeated deletion must not go on to the shorter spelling's link.
			return Link{}, ErrUnknownCode
		default:
			return s.Describe(ctx, row)
		}
	}
	return Link{}, ErrUnknownCode
}
