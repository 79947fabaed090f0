package abuse

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/core/ids"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/store"
)

const (
	alertRest = 6 * time.Hour
	// surgingClicks in the last minute are enough to raise the alarm about a link that has just been reported.
	surgingClicks = 30
)

// AlertOfSurge mails the analysts if any of these links has an open case, and still redirects.
func (s *Service) AlertOfSurge(ctx context.Context, links []uuid.UUID) error {
	ctx = access.AcrossTenants(ctx)
	reviewed, err := store.Column[uuid.UUID](ctx, s.Store, `
		SELECT c.link_id FROM cases c JOIN links l ON l.id = c.link_id
		WHERE c.subject_id = ANY($1) AND c.closed_at IS NULL AND l.block_reason IS NULL`, links)
	if err != nil {
		return err
	}
	requests, err := s.requests(ctx, reviewed, time.Minute)
	surging := slices.DeleteFunc(reviewed, func(link uuid.UUID) bool { return requests[link] < surgingClicks })
	if err != nil || len(surging) == 0 {
		return err
	}
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		return s.alert(ctx, tx, surging, "Clicks are surging on a link under review",
			"A link with an open case is getting many clicks, and is not blocked.")
	})
}

// alert sends one mail for all of the subjects' cases, unless each has lately had one.
func (s *Service) alert(ctx context.Context, tx *store.Tx, subjects []uuid.UUID, subject, text string) error {
	cases, err := store.Column[uuid.UUID](ctx, tx, `
		UPDATE cases SET alerted_at = $2
		WHERE subject_id = ANY($1) AND closed_at IS NULL AND (alerted_at IS NULL OR alerted_at < $3) RETURNING id`,
		subjects, s.Now(), s.Now().Add(-alertRest))
	if err != nil || len(cases) == 0 {
		return err
	}
	return s.Mail.EnqueueToAnalysts(ctx, tx, mail.Message{
		Subject: subject, Paragraphs: []string{text}, Button: "Open the case",
		Path: "/review/cases/" + ids.Case.Format(cases[0]),
	})
}

// requests counts links' latest clicks. Reports and review go on while statistics are unavailable, with none counted.
func (s *Service) requests(ctx context.Context, links []uuid.UUID, last time.Duration) (map[uuid.UUID]int64, error) {
	counts, err := s.Clicks.Requests(ctx, links, s.Now().Add(-last))
	if fault.CodeOf(err) == fault.Unavailable {
		return map[uuid.UUID]int64{}, nil
	}
	return counts, err
}
