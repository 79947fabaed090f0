package probes

import (
	"context"
	"errors"
	"fmt"

	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// InspectCDN says what is wrong with whatever caches in front of the nodes. It records nothing.
func (s *Service) InspectCDN(ctx context.Context) ([]Fault, error) {
	// A hostname that showed a fault is tried again, or one that the CDN does not serve would seem to mend it.
	others, err := store.Column[string](access.AcrossTenants(ctx), s.Store, `
		SELECT witness FROM cdn_faults WHERE witness <> '' UNION ALL (
			SELECT hostname FROM hosts WHERE domain_id IS NOT NULL AND hostname <> $1 ORDER BY random() LIMIT 3)`,
		s.ShortURL.Hostname)
	if err != nil {
		return nil, err
	}
	return s.inspect(ctx, others)
}

// CheckCDN has the nodes stop offering redirects to a CDN that would misuse them, until it is mended. A check that gets
// no answer leaves the last verdict standing.
func (s *Service) CheckCDN(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	var faults []Fault
	var err error
	if s.Publisher.CacheLifetime() > 0 {
		faults, err = s.InspectCDN(ctx)
	}
	if err != nil {
		err = fmt.Errorf("check the CDN: %w", err)
	} else {
		err = s.keepFaults(ctx, faults)
	}
	var harmful bool
	if unread := s.Store.QueryRow(ctx, `SELECT EXISTS (SELECT FROM cdn_faults WHERE harmful)`).
		Scan(&harmful); unread != nil || s.Publisher.CacheLifetime() == 0 {
		return errors.Join(err, unread)
	}
	return errors.Join(err, s.Publisher.SetSharing(ctx, !harmful))
}

func (s *Service) keepFaults(ctx context.Context, faults []Fault) error {
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		kinds := []string{}
		for _, f := range faults {
			kinds = append(kinds, string(f.Kind))
			s.cdnFaults.Inc()
			s.Log.ErrorContext(ctx, "the CDN is set up wrongly", "problem", f.Problem, "remedy", Remedies[f.Kind])
			tx.Queue(ctx, `
				INSERT INTO cdn_faults VALUES ($1, $2, $3, $4, $5)
				ON CONFLICT (kind) DO UPDATE SET problem = $2, harmful = $3, witness = $4`,
				string(f.Kind), f.Problem, f.Harmful, f.Witness, s.Now())
		}
		return tx.Write(ctx, `DELETE FROM cdn_faults WHERE kind <> ALL($1)`, kinds)
	})
}

// CDNFaults returns what the last check found.
func (s *Service) CDNFaults(ctx context.Context) ([]Fault, error) {
	if _, err := access.Require(ctx, access.Operate); err != nil {
		return nil, err
	}
	return store.Rows[Fault](access.AcrossTenants(ctx), s.Store, `
		SELECT kind, problem, harmful, witness FROM cdn_faults ORDER BY since, kind`)
}
