package abuse

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"waypost/ent/link"
	"waypost/internal/core/access"
	"waypost/internal/edge/destination"
	"waypost/internal/links"
	"waypost/internal/platform/publisher"
	"waypost/internal/platform/store"
	"waypost/internal/safety/screening"
)

const (
	// renewalLead is longer than the gap between runs, so that no advisory lapses between two.
	renewalLead = 90 * time.Second
	// An advisory lasts minutes. It is renewed while a block is new, and afterwards questions grow rarer.
	renewedFor       = time.Hour
	shortestInterval = 5 * time.Minute
	longestInterval  = 7 * 24 * time.Hour

	// lapsedNote marks a block that is still the feed's doing, though it may no longer name the feed.
	lapsedNote = "The feed's advisory has lapsed."
)

// advisory is a block that a feed caused, with a word that may not be shown past its expiry.
type advisory struct {
	Case, Key, Link        uuid.UUID
	Feed, Location, Reason string
	CreatedAt              time.Time
	ExpiresAt, AskAt       *time.Time
	// Alone is true if nothing else is known against the link.
	Alone bool
	// Moot is true once the link is deleted, or its block is no longer the feed's.
	Moot bool
}

// RenewAdvisories asks the feed about each block whose turn has come, and reinstates a link that it no longer lists.
// A block whose advisory is about to lapse stays, without the feed's name.
func (s *Service) RenewAdvisories(ctx context.Context) error {
	ctx, soon := access.AcrossTenants(access.AsPlatform(ctx)), s.Now().Add(renewalLead)
	due, err := store.Rows[advisory](ctx, s.Store, `
		SELECT c.id, f.key, l.id, f.title, f.location, coalesce(l.block_reason, ''),
			f.created_at, f.expires_at, f.ask_at,
			NOT EXISTS (SELECT FROM findings o WHERE o.case_id = c.id AND o.key <> f.key AND o.source <> 'appeal'),
			l.deleted_at IS NOT NULL OR (l.block_credit = f.title OR l.moderation_note = $2) IS NOT TRUE
		FROM findings f JOIN cases c ON c.id = f.case_id JOIN links l ON l.id = c.link_id
		WHERE f.expires_at < $1 OR f.ask_at < $1 ORDER BY f.expires_at, f.ask_at`, soon, lapsedNote)
	answers := map[[2]string]screening.Answer{}
	for _, a := range due {
		var answer screening.Answer
		if question := [2]string{a.Feed, a.Location}; a.Moot {
			a.AskAt = nil
		} else if a.AskAt != nil && a.AskAt.Before(soon) {
			if _, asked := answers[question]; !asked {
				url, _ := destination.Parse(a.Location) // It was parsed before it was stored.
				answers[question] = s.Screener.AskAgain(ctx, a.Feed, url)
			}
			answer = answers[question]
			a.hear(answer, s.Now())
		}
		err = errors.Join(err, s.renew(ctx, a, answer.Result == screening.Clean, soon))
	}
	return err
}

func (a *advisory) hear(answer screening.Answer, now time.Time) {
	age := now.Sub(a.CreatedAt)
	a.AskAt = new(now.Add(min(max(age/2, shortestInterval), longestInterval)))
	switch {
	case answer.Result == screening.Clean:
		a.ExpiresAt, a.AskAt = nil, nil
	case answer.Result == screening.Listed && a.ExpiresAt != nil:
		if a.ExpiresAt = &answer.Hit.Until; age < renewedFor && answer.Hit.Until.After(now) {
			a.AskAt = a.ExpiresAt
		}
	}
}

func (s *Service) renew(ctx context.Context, a advisory, cleared bool, soon time.Time) error {
	_, err := s.stop(ctx, func(tx *store.Tx) (change publisher.Change, err error) {
		subject := []uuid.UUID{a.Link}
		if err := lockLinks(ctx, tx, a.Link); err != nil {
			return change, err
		}
		if a.ExpiresAt != nil && a.ExpiresAt.Before(soon) {
			a.ExpiresAt = nil
		}
		// No row is found if an analyst has decided meanwhile.
		open, err := store.Column[int](ctx, tx, `
			UPDATE findings SET expires_at = $3, ask_at = $4
			WHERE case_id = $1 AND key = $2 AND (expires_at IS NOT NULL OR ask_at IS NOT NULL) RETURNING 1`,
			a.Case, a.Key, a.ExpiresAt, a.AskAt)
		switch {
		case len(open) == 0:
		case cleared && a.Alone:
			change, err = s.rule(ctx, tx, subject, ruling{note: "The feed no longer lists it."},
				link.Or(link.BlockCredit(a.Feed), link.ModerationNote(lapsedNote)))
			if err == nil && change.Stop {
				err = s.closeUnblocked(ctx, tx, subject, "The feed no longer lists it.")
			}
		case a.ExpiresAt == nil:
			// The owner has been told of this block already, and its evidence stands.
			var done links.Moderated
			done, err = s.Links.SetBlock(ctx, tx, subject, links.Block{Reason: a.Reason}, lapsedNote,
				link.BlockCredit(a.Feed))
			change = done.Change
		}
		return change, err
	})
	return err
}
