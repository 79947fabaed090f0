package trust

import (
	"context"
	"time"

	"github.com/google/uuid"

	"waypost/internal/core/access"
	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

const (
	day = 24 * time.Hour
	// unchallengedLinks is how many an untrusted person makes in a day before it counts as bulk work.
	unchallengedLinks = 10
	overDailyLimit    = "daily_links"
)

// MayEdit refuses while the switch is on. A tenant can always stop a link.
func (s Standing) MayEdit(onShared bool) error {
	if s.Paused && !s.TrustedOn(onShared) {
		return fault.New(fault.CreationPaused,
			"New and changed links are paused for new workspaces while we deal with abuse. "+
				"Existing links still work. Try again later.")
	}
	return nil
}

// MayCreate also challenges an untrusted person who makes links in bulk. A program has only the daily limit.
func (s *Service) MayCreate(ctx context.Context, standing Standing, onShared bool) error {
	if err := standing.MayEdit(onShared); err != nil || standing.TrustedOn(onShared) {
		return err
	}
	if standing.LinksToday >= int(s.DailyLinks) {
		return s.overLimit()
	}
	if caller, _ := access.Caller(ctx); caller.UserID != uuid.Nil && standing.LinksToday >= unchallengedLinks &&
		ctx.Value(bulkKey{}) == nil {
		return s.Challenges.Require(ctx)
	}
	return nil
}

type bulkKey struct{}

// BeginBulk challenges an untrusted person once, for all the links that are made with the context that it returns.
func (s *Service) BeginBulk(ctx context.Context) (context.Context, error) {
	standing, err := s.Current(ctx)
	if caller, _ := access.Caller(ctx); err == nil && caller.UserID != uuid.Nil && !standing.Trusted {
		err = s.Challenges.Require(ctx)
	}
	return context.WithValue(ctx, bulkKey{}, true), err
}

// Room returns how many more links an untrusted tenant may make today, and what it is told after those.
func (s *Service) Room(standing Standing, onShared bool) (links int64, refusal error) {
	if err := standing.MayEdit(onShared); err != nil {
		return 0, err
	}
	return int64(s.DailyLinks) - int64(standing.LinksToday), s.overLimit() //nolint:gosec // The limit is small.
}

// CountLinks makes the batch fail if its links are too many for the day. Pass the outcome to Explain.
func (s *Service) CountLinks(ctx context.Context, tx *store.Tx, tenant uuid.UUID, links int) {
	// The wallet is locked before the standing, as it is when money moves.
	ctx = access.AcrossTenants(ctx)
	tx.Queue(ctx, `SELECT lock_payer($1)`, tenant)
	tx.Queue(ctx, `
		WITH after AS (
			INSERT INTO standings AS s (tenant_id, day, links_today) VALUES (payer_of($1), $2, $4)
			ON CONFLICT (tenant_id) DO UPDATE SET day = greatest(s.day, $2),
				links_today = CASE WHEN s.day >= $2 THEN s.links_today + $4 ELSE $4 END
			RETURNING links_today
		) SELECT refuse('`+overDailyLimit+`') FROM after WHERE links_today > $3`, tenant, s.Now().UTC(),
		s.DailyLinks, links)
}

// Explain puts CountLinks' refusal into words, and passes any other error on.
func (s *Service) Explain(err error) error {
	if store.Violates(err, overDailyLimit) {
		return s.overLimit()
	}
	return err
}

func (s *Service) overLimit() error {
	return fault.New(fault.QuotaExceeded,
		"A new workspace can make %d links a day, counted from midnight UTC. You can ask for more in its settings.",
		s.DailyLinks)
}

// Paused reports whether creation and edits by untrusted tenants are paused.
func (s *Service) Paused(ctx context.Context) (paused bool, err error) {
	if _, err := access.Require(ctx, access.Moderate); err != nil {
		return false, err
	}
	return paused, s.Store.QueryRow(ctx, `SELECT untrusted_paused FROM installation`).Scan(&paused)
}
