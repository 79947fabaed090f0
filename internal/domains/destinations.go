package domains

import (
	"context"
	"crypto/rand"
	"strings"

	"github.com/google/uuid"

	"waypost/ent"
	"waypost/ent/domain"
	"waypost/internal/destination"
	"waypost/internal/fault"
	"waypost/internal/projection"
)

func (s *Service) admitOptional(ctx context.Context, field, raw string) (string, error) {
	if strings.TrimSpace(raw) == "" {
		return "", nil
	}
	admitted, err := s.Admit(ctx, field, raw)
	return admitted.Location, err
}

// admitRedirect also refuses a name that was once a short domain: if it came back, its links could lead here again.
func (s *Service) admitRedirect(ctx context.Context, field, raw string) (admitted destination.URL, err error) {
	if strings.TrimSpace(raw) == "" {
		return admitted, nil
	}
	if admitted, err = s.Admit(ctx, field, raw); err != nil {
		return admitted, err
	}
	var onceOurs bool
	if err = s.Store.Pool.QueryRow(ctx, `SELECT EXISTS (SELECT FROM hosts WHERE hostname = $1)`, admitted.Host).Scan(&onceOurs); onceOurs {
		err = fault.At(field, fault.InvalidURL, "%s has been a short domain here, so this could send visitors round in a loop.", admitted.Host)
	}
	return admitted, err
}

func (s *Service) admitRoot(ctx context.Context, raw string) (string, error) {
	admitted, err := s.admitRedirect(ctx, "rootUrl", raw)
	return admitted.Location, err
}

// admitFallback reads the URL with a word in the placeholder's stead, to see where a browser would take that word to be.
func (s *Service) admitFallback(ctx context.Context, raw string) (string, error) {
	const field = "fallbackUrl"
	word := strings.ToLower(rand.Text())
	admitted, err := s.admitRedirect(ctx, field, strings.ReplaceAll(raw, projection.CodePlaceholder, word))
	start, _, hasCode := strings.Cut(admitted.Location, word)
	switch places := strings.Count(admitted.Location, word); {
	case err != nil:
		return "", err
	case strings.Contains(admitted.Host, word) || places != strings.Count(raw, projection.CodePlaceholder):
		return "", fault.At(field, fault.InvalidURL, "%s may stand only after the host, such as https://old.example/{code}.", projection.CodePlaceholder)
	case places > 2:
		return "", fault.At(field, fault.InvalidURL, "%s may stand at most twice.", projection.CodePlaceholder)
	case hasCode && s.Screener.ListsBeneath(destination.URL{Location: start, Host: admitted.Host}):
		return "", fault.At(field, fault.DestinationRefused, "This could lead to a page that is listed as harmful, so it cannot be used.")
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
	refused := func(raw string) bool {
		_, problem := s.admitFallback(ctx, raw)
		if problem != nil && !fault.CodeOf(problem).Fixable() {
			err = problem
		}
		return problem != nil
	}
	update := row.Update()
	if refused(row.RootURL) {
		update.SetRootURL("")
	}
	if refused(row.FallbackURL) {
		update.SetFallbackURL("")
	}
	for state, page := range row.Pages {
		if refused(page.ButtonURL) {
			page.ButtonLabel, page.ButtonURL = "", ""
			row.Pages[state] = page
			update.SetPages(row.Pages)
		}
	}
	if err != nil {
		return err
	}
	return update.Exec(ctx)
}
