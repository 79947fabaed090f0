package payments

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/google/uuid"
	"github.com/riverqueue/river"

	"waypost/ent"
	"waypost/ent/topup"
	"waypost/internal/core/access"
	"waypost/internal/platform/ratelimit"
	"waypost/internal/platform/store"
)

const (
	firstLook = 15 * time.Second
	// Both providers retry a webhook for three days. One that comes later still is credited too.
	lastLook = 3 * 24 * time.Hour
)

var looks = ratelimit.Rule{Name: "checks", Count: 30, Burst: 30, Period: time.Minute}

// Settlement is the job that asks after a top-up until it is paid or given up.
type Settlement struct {
	TopUpID uuid.UUID `json:"topUpId"`
}

// Kind implements river.JobArgs.
func (Settlement) Kind() string { return "settle_top_up" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (Settlement) InsertOpts() river.InsertOpts {
	return river.InsertOpts{ScheduledAt: time.Now().Add(firstLook)}
}

// Settle asks the provider, and returns how long to wait before asking again, or 0.
func (s *Service) Settle(ctx context.Context, job Settlement) (again time.Duration, err error) {
	ctx = access.AcrossTenants(ctx)
	row, err := s.Store.Ent.TopUp.Get(ctx, job.TopUpID)
	if err != nil {
		return 0, err
	}
	if row.Card != "" && row.CheckoutID == "" && s.Now().Sub(row.CreatedAt) < lastCharge {
		if row, err = s.chargeCard(ctx, row); err != nil {
			return 0, err
		}
	}
	// A failed attempt is asked after too: the customer can try again on the same page.
	if row, err = s.look(ctx, row); err != nil || row.Status == topup.StatusPaid {
		return 0, err
	}
	if age := s.Now().Sub(row.CreatedAt); age < lastLook &&
		(row.CheckoutURL != "" || row.Automatic && row.Status == topup.StatusPending) {
		return min(max(firstLook, age/4), 2*time.Hour), nil
	}
	return 0, s.Store.InTx(ctx, func(tx *store.Tx) error {
		return cmp.Or(s.pauseAfter(ctx, tx, row, "The provider never said what became of a charge."),
			tx.Ent.TopUp.Update().Where(topup.ID(row.ID), topup.StatusNEQ(topup.StatusPaid)).
				SetStatus(topup.StatusFailed).SetEmail("").SetCard("").Exec(ctx))
	})
}

// Check asks the provider now, for a customer who has just come back from paying.
func (s *Service) Check(ctx context.Context, id uuid.UUID) (*ent.TopUp, error) {
	row, err := s.Get(ctx, id)
	if err != nil || row.Status == topup.StatusPaid {
		return row, err
	}
	if err := s.Limits.Take(ctx, looks, row.TenantID.String()); err != nil {
		return nil, err
	}
	latest, err := s.look(access.InTenant(ctx, row.TenantID), row)
	if err != nil {
		s.Log.WarnContext(ctx, "a top-up could not be checked", "error", err)
		return row, nil // The job will ask again.
	}
	return latest, nil
}

func (s *Service) look(ctx context.Context, row *ent.TopUp) (*ent.TopUp, error) {
	through, configured := s.providers()[row.Provider]
	if row.Status == topup.StatusPaid || !configured {
		return row, nil
	}
	payment, err := through.Look(ctx, referenceOf(row.ID), row.CheckoutID)
	if err != nil {
		return nil, fmt.Errorf("ask %s: %w", row.Provider, err)
	}
	if payment.Reference == referenceOf(row.ID) {
		if err := s.applyPayment(ctx, row.Provider, payment); err != nil {
			return nil, err
		}
	}
	return s.Store.Ent.TopUp.Get(ctx, row.ID)
}

// Purge forgets refunds and disputes of payments that were never ours.
func (s *Service) Purge(ctx context.Context) error {
	ctx = access.AcrossTenants(ctx)
	_, err := s.Store.Exec(ctx, `
		DELETE FROM payment_claims c WHERE created_at < $1
		AND NOT EXISTS (SELECT FROM top_ups t WHERE t.provider = c.provider AND t.payment_id = c.payment_id)
		AND NOT EXISTS (SELECT FROM payment_problems p WHERE p.provider = c.provider AND p.payment_id = c.payment_id)`,
		s.Now().Add(-10*lastLook))
	return err
}
