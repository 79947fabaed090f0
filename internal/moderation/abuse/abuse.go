// Package abuse owns what is done about harmful links: blocks and suspensions with their evidence,
// the analysts' queue of cases, and the reports and appeals that feed it.
package abuse

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"waypost/internal/clicks"
	"waypost/internal/core/access"
	"waypost/internal/core/keyring"
	"waypost/internal/identity/tenants"
	"waypost/internal/links"
	"waypost/internal/platform/audit"
	"waypost/internal/platform/challenge"
	"waypost/internal/platform/mail"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
	"waypost/internal/safety/trust"
)

const (
	maxNoteChars = 1000
	// lapse is how long a block by a list waits for an analyst's second look.
	lapse = 7 * 24 * time.Hour
)

// Service keeps the cases and the evidence.
type Service struct {
	Store      *store.Store
	Links      *links.Service
	Clicks     *clicks.Service
	Tenants    *tenants.Service
	Screener   *screening.Screener
	Trust      *trust.Service
	Challenges *challenge.Service
	Publisher  *publisher.Publisher
	Audit      *audit.Log
	Mail       *mail.Mailer
	Limits     *ratelimit.Limiter
	Keys       *keyring.Keyring
	Now        func() time.Time
}

// Purge closes the cases of links that a list blocked and nobody has contested, and deletes what is over two years old.
func (s *Service) Purge(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	_, err := s.Store.Exec(ctx, `
		UPDATE cases c SET closed_at = $1
		WHERE closed_at IS NULL AND opened_at < $2 AND sources = '{feed}' AND link_id IS NOT NULL
			AND NOT EXISTS (SELECT FROM findings WHERE case_id = c.id AND coalesce(ask_at, expires_at) IS NOT NULL)`,
		s.Now(), s.Now().Add(-lapse))
	_, old := s.Store.Exec(ctx, `
		WITH e AS (DELETE FROM evidence WHERE created_at < now() - interval '2 years'),
			w AS (DELETE FROM waves WHERE created_at < now() - interval '2 years')
		DELETE FROM cases WHERE closed_at < now() - interval '2 years'`)
	return errors.Join(err, old, s.CloseUnlisted(ctx))
}

// CloseUnlisted closes the cases of held entries that have left their lists.
func (s *Service) CloseUnlisted(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	_, err := s.Store.Exec(ctx, `
		UPDATE cases c SET closed_at = $1
		WHERE closed_at IS NULL AND held_entry IS NOT NULL
			AND NOT EXISTS (SELECT FROM list_entries WHERE id = c.subject_id)`, s.Now())
	return err
}

// RemoveEntry takes an entry off one of the app's lists, and closes its case if it was held.
func (s *Service) RemoveEntry(ctx context.Context, id uuid.UUID) error {
	if err := s.Screener.RemoveEntry(ctx, id); err != nil {
		return err
	}
	return s.CloseUnlisted(ctx)
}

// stop runs work in a transaction, and then delivers the change that it made, if any. It returns how soon visitors see
// that.
func (s *Service) stop(
	ctx context.Context, work func(*store.Tx) (publisher.Change, error),
) (within time.Duration, err error) {
	var change publisher.Change
	err = s.Store.InTx(ctx, func(tx *store.Tx) error {
		change, err = work(tx)
		return err
	})
	if err != nil || change.Subject == "" {
		return 0, err
	}
	return s.Publisher.Deliver(ctx, change), nil
}
