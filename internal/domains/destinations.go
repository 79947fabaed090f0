package domains

import (
	"context"
	"crypto/rand"
	"slices"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/edge/destination"
	"waypost/internal/edge/projection"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
)

// admitOwn admits a destination of a domain's own, for the tenant in the context.
func (s *Service) admitOwn(ctx context.Context, field, raw string) (destination.URL, error) {
	standing, err := s.Trust.Current(ctx)
	if err != nil {
		return destination.URL{}, err
	}
	admitted, err := s.Admit(ctx, field, raw, Applicant{Trusted: standing.TrustedOnOwnDomains})
	return admitted.URL, err
}

func (s *Service) admitOptional(ctx context.Context, field, raw string) (string, error) {
	if strings.TrimSpace(raw) == "" {
		return "", nil
	}
	admitted, err := s.admitOwn(ctx, field, raw)
	return admitted.Location, err
}

// admitRedirect also refuses a name that was once a short domain: if it came back, its links could lead here again.
func (s *Service) admitRedirect(ctx context.Context, field, raw string) (admitted destination.URL, err error) {
	if strings.TrimSpace(raw) == "" {
		return admitted, nil
	}
	if admitted, err = s.admitOwn(ctx, field, raw); err != nil {
		return admitted, err
	}
	var onceOurs bool
	err = s.Store.QueryRow(ctx, `SELECT EXISTS (SELECT FROM hosts WHERE hostname = $1)`,
		admitted.Host).Scan(&onceOurs)
	if onceOurs {
		err = fault.At(field, fault.InvalidURL,
			"%s has been a short domain here, so this could send visitors round in a loop.", admitted.Host)
	}
	return admitted, err
}

func (s *Service) admitRoot(ctx context.Context, raw string) (string, error) {
	admitted, err := s.admitRedirect(ctx, "rootUrl", raw)
	return admitted.Location, err
}

// admitFallback reads the URL with a word in the placeholder's stead, to see where a browser would take that word to
// be.
func (s *Service) admitFallback(ctx context.Context, raw string) (string, error) {
	const field = "fallbackUrl"
	word := strings.ToLower(rand.Text())
	admitted, err := s.admitRedirect(ctx, field, strings.ReplaceAll(raw, projection.CodePlaceholder, word))
	start, _, hasCode := strings.Cut(admitted.Location, word)
	switch places := strings.Count(admitted.Location, word); {
	case err != nil:
		return "", err
	case strings.Contains(admitted.Host, word) || places != strings.Count(raw, projection.CodePlaceholder):
		return "", fault.At(field, fault.InvalidURL,
			"%s may stand only after the host, such as https://old.example/{code}.", projection.CodePlaceholder)
	case places > 2:
		return "", fault.At(field, fault.InvalidURL, "%s may stand at most twice.", projection.CodePlaceholder)
	case hasCode:
		if listed, err := s.Screener.ListsBeneath(ctx,
			destination.URL{Location: start, Host: admitted.Host}); err != nil {
			return "", err
		} else if listed {
			return "", fault.At(field, fault.DestinationRefused,
				"This could lead to a page that is listed as harmful, so it cannot be used.")
		}
	}
	return strings.ReplaceAll(admitted.Location, word, projection.CodePlaceholder), nil
}

// dropRefused clears the destinations of a returning domain that would be refused today. One may
// have become a short domain meanwhile, and the two could then send visitors round in a loop.
func (s *Service) dropRefused(ctx context.Context, id uuid.UUID) error {
	row, err := s.Store.Ent.Domain.Query().Where(domain.ID(id), domain.VerifiedAtIsNil()).Only(ctx)
	if err != nil {
		return ent.MaskNotFound(err)
	}
	update := without(row, func(raw string) bool {
		_, problem := s.admitFallback(access.InTenant(ctx, row.TenantID), raw)
		if problem != nil && !fault.CodeOf(problem).Fixable() {
			err = problem
		}
		return problem != nil
	})
	if err != nil {
		return err
	}
	return update.Exec(ctx)
}

// without returns the update that clears the unwanted destinations.
func without(row *ent.Domain, unwanted func(location string) bool) *ent.DomainUpdateOne {
	update := row.Update()
	if unwanted(row.RootURL) {
		update.SetRootURL("")
	}
	if unwanted(row.FallbackURL) {
		update.SetFallbackURL("")
	}
	if unwanted(row.BackupURL) {
		update.ClearBackupURL()
	}
	for state, page := range row.Pages {
		if unwanted(page.ButtonURL) {
			page.ButtonLabel, page.ButtonURL = "", ""
			row.Pages[state] = page
			update.SetPages(row.Pages)
		}
	}
	return update
}

func destinationsOf(row *ent.Domain) []string {
	locations := []string{row.RootURL, row.FallbackURL, row.BackupURL}
	for _, page := range row.Pages {
		locations = append(locations, page.ButtonURL)
	}
	return slices.DeleteFunc(locations, func(location string) bool { return location == "" })
}

// reconsiderDetours has the gone destinations of a domain's links checked now, which settles where each link leads.
func (s *Service) reconsiderDetours(ctx context.Context, tx *store.Tx, id uuid.UUID) {
	tx.Queue(ctx, `
		UPDATE destinations SET due_at = least(due_at, $2) WHERE broken_since IS NOT NULL AND gone
			AND EXISTS (SELECT FROM links WHERE id = subject_id AND domain_id = $1)`, id, s.Now())
}

// DropListed takes a destination that has turned out harmful off a domain, and tells its owner.
func (s *Service) DropListed(ctx context.Context, id uuid.UUID, location string) error {
	ctx = access.AcrossTenants(access.AsPlatform(ctx))
	row, err := s.Store.Ent.Domain.Get(ctx, id)
	if err != nil {
		return err
	}
	return s.changing(ctx, row, func(tx *store.Tx, row *ent.Domain) (change *publisher.Change, err error) {
		inUse := row.VerifiedAt != nil && slices.Contains(destinationsOf(row), location)
		if row, err = without(row, func(own string) bool { return own == location }).Save(ctx); err != nil {
			return nil, err
		}
		if err := s.Screener.Retrack(ctx, tx, row.ID, destinationsOf(row), false); err != nil || !inUse {
			return change, err
		}
		if err := s.record(ctx, tx, audit.DomainRedirectDrop, row); err != nil {
			return nil, err
		}
		if err := s.warn(ctx, tx, row, "A redirect was removed from "+row.Hostname,
			"The root redirect, the fallback, the backup or a page's button of %s led to a page that is listed "+
				"as harmful, so we removed it. Your links are not affected."); err != nil {
			return nil, err
		}
		return republish(ctx, tx, row)
	})
}
