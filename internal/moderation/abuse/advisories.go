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

// renewalLead is longer than the gap between runs, so that no advisory lapses between two.
const renewalLead = 90 * time.Second

// advisory is a block that rests on a feed's word, which may not be shown past its expiry.
type advisory struct {
	Case, Key, Link        uuid.UUID
	Feed, Location, Reason string
	// Alone is true if nothing else is known against the link.
	Alone bool
}

// RenewAdvisories asks again about each advisory that is about to lapse. If the feed has changed its
// mind the link is reinstated. If it cannot say, the block stays for an analyst, without the feed's name.
func (s *Service) RenewAdvisories(ctx context.Context) error {
	ctx = access.AcrossTenants(access.AsPlatform(ctx))
	due, err := store.Rows[advisory](ctx, s.Store, `
		SELECT c.id, f.key, l.id, f.title, f.location, l.block_reason,
			NOT EXISTS (SELECT FROM findings o WHERE o.case_id = c.id AND o.key <> f.key AND o.source <> 'appeal')
		FROM findings f JOIN cases c ON c.id = f.case_id JOIN links l ON l.id = c.link_id AND l.block_credit = f.title
		WHERE f.expires_at < $1 ORDER BY f.expires_at`, s.Now().Add(renewalLead))
	answers := map[[2]string]screening.Answer{}
	for _, a := range due {
		question := [2]string{a.Feed, a.Location}
		if _, asked := answers[question]; !asked {
			url, _ := destination.Parse(a.Location) // It was parsed before it was stored.
			answers[question] = s.Screener.AskAgain(ctx, a.Feed, url)
		}
		err = errors.Join(err, s.renew(ctx, a, answers[question]))
	}
	return err
}

func (s *Service) renew(ctx context.Context, a advisory, answer screening.Answer) error {
	_, err := s.stop(ctx, func(tx *store.Tx) (change publisher.Change, err error) {
		var until *time.Time
		switch r := (ruling{Block: links.Block{Reason: a.Reason}, note: "The feed's advisory has lapsed."}); {
		case answer.Result == screening.Listed:
			until = &answer.Hit.Until
		case answer.Result == screening.Clean && a.Alone:
			change, err = s.rule(ctx, tx, []uuid.UUID{a.Link}, ruling{note: "The feed no longer lists it."},
				link.BlockCredit(a.Feed))
			if err == nil && change.Stop {
				err = tx.Write(ctx, `
					UPDATE cases SET closed_at = $2 WHERE id = $1 AND closed_at IS NULL`, a.Case, s.Now())
			}
		default:
			change, err = s.rule(ctx, tx, []uuid.UUID{a.Link}, r, link.BlockCredit(a.Feed))
		}
		if err != nil {
			return change, err
		}
		return change, tx.Write(ctx, `
			UPDATE findings SET expires_at = $3 WHERE case_id = $1 AND key = $2`, a.Case, a.Key, until)
	})
	return err
}
