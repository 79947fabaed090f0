package rescreening

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/moderation/abuse"
	"waypost/internal/safety/screening"
)

// QueueSweep finishes what a sweep that was killed has left.
func (s *Service) QueueSweep(ctx context.Context) error {
	_, err := s.Store.Jobs.Insert(ctx, screening.SweepJob{}, nil)
	return err
}

// Sweep blocks what the new list entries match.
func (s *Service) Sweep(ctx context.Context) (err error) {
	ctx = access.AcrossTenants(ctx)
	for more := true; more && err == nil; {
		more, err = s.Screener.SweepSome(ctx, func(matches []screening.Match) error { return s.actOn(ctx, matches) })
	}
	return err
}

func (s *Service) actOn(ctx context.Context, matches []screening.Match) (err error) {
	var listed []abuse.Listed
	for _, match := range matches {
		if held, err := s.holdIfWide(ctx, match); err != nil {
			return err
		} else if held {
			continue
		}
		for _, c := range match.Covered {
			if c.IsDomain {
				err = errors.Join(err, s.Domains.DropListed(ctx, c.Subject, c.Destination))
			} else {
				listed = append(listed, abuse.Listed{
					Link: c.Subject, Destination: c.Destination, Hit: c.Hit,
					Confirmed: match.Review == screening.Confirmed,
				})
			}
		}
	}
	return errors.Join(err, s.Abuse.BlockListed(ctx, listed))
}

// holdIfWide guards against a feed's mistake, such as listing a site that everyone links to.
func (s *Service) holdIfWide(ctx context.Context, match screening.Match) (bool, error) {
	tenants := map[uuid.UUID]bool{}
	for _, c := range match.Covered {
		tenants[c.TenantID] = true
	}
	if match.Review == screening.Confirmed || s.HoldAtTenants == 0 || len(tenants) < int(s.HoldAtTenants) {
		return false, nil
	}
	trusted, err := s.Trust.CountTrusted(ctx, slices.Collect(maps.Keys(tenants)))
	if err != nil || trusted < int(s.HoldAtTenants) {
		return false, err
	}
	return true, s.Abuse.Hold(ctx, match.Covered[0].Hit,
		fmt.Sprintf("It matches %d destinations, and %d trusted tenants.", len(match.Covered), trusted))
}
