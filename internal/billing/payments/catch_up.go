package payments

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/google/uuid"

	"waypost/internal/billing/payments/provider"
	"waypost/internal/core/access"
	"waypost/internal/platform/store"
)

// claimsRest is how long before a restore's time a refund or dispute may have begun, and still change after it.
const claimsRest = 120 * 24 * time.Hour

// CatchUp says what the providers knew that the database did not.
type CatchUp struct {
	Providers []string
	// Begun counts the top-ups that had no row, and Credited those that have now been paid into a wallet.
	Begun, Credited int
	// TakenBack is the net sum of the refunds and disputes that were missing, in minor units.
	TakenBack int64
	// Unplaced describes payments that look like top-ups, but belong to no wallet here.
	Unplaced []string
}

// CatchUp asks each provider for what has happened since a time to which the database was restored.
// What is known already changes nothing, so it can be repeated.
func (s *Service) CatchUp(ctx context.Context, since time.Time) (report CatchUp, err error) {
	ctx = access.AcrossTenants(ctx)
	const totals = `SELECT count(*), coalesce(sum(taken_back), 0) FROM top_ups WHERE status = 'paid'`
	var paidBefore int
	var takenBefore int64
	if err := s.Store.QueryRow(ctx, totals).Scan(&paidBefore, &takenBefore); err != nil {
		return report, err
	}
	for name, through := range s.providers() {
		if err := s.catchUpWith(ctx, through, since, &report); err != nil {
			return report, fmt.Errorf("ask %s: %w", name, err)
		}
		report.Providers = append(report.Providers, name)
	}
	slices.Sort(report.Providers)
	err = s.Store.QueryRow(ctx, totals).Scan(&report.Credited, &report.TakenBack)
	report.Credited, report.TakenBack = report.Credited-paidBefore, report.TakenBack-takenBefore
	return report, err
}

func (s *Service) catchUpWith(ctx context.Context, through provider.Provider, since time.Time, report *CatchUp) error {
	history, err := through.History(ctx, since.Add(-lastLook), since.Add(-claimsRest))
	for i := 0; i < len(history.Checkouts) && err == nil; i++ {
		err = s.recordAgain(ctx, through.Name(), history.Checkouts[i], report)
	}
	if err != nil {
		return err
	}
	return s.applyHistory(ctx, through.Name(), history)
}

// recordAgain gives a lost top-up its row. It has no address, since its receipt may have been sent.
func (s *Service) recordAgain(ctx context.Context, from string, checkout provider.PastCheckout, report *CatchUp) error {
	id, _ := uuid.Parse(checkout.Reference)
	if referenceOf(id) != checkout.Reference || checkout.Price.Amount <= 0 {
		return nil
	}
	tenant, _ := uuid.Parse(checkout.Tenant)
	return s.Store.InTx(ctx, func(tx *store.Tx) error {
		list, err := s.Wallets.PriceList(ctx, tx)
		if err != nil {
			return err
		}
		made, err := store.Column[int](ctx, tx, `
			INSERT INTO top_ups (id, tenant_id, provider, amount, currency, email, checkout_id, checkout_url, status,
				created_at, bonus)
			SELECT $1, tenant_id, $3, $4, currency, '', $6, $7, 'pending', $8, $9 FROM wallets
			WHERE tenant_id = $2 AND currency = $5
			ON CONFLICT DO NOTHING RETURNING 1`,
			id, tenant, from, checkout.Price.Amount, string(checkout.Price.Currency), checkout.CheckoutID, checkout.URL,
			checkout.CreatedAt, list.BonusOn(checkout.Price.Amount))
		if err != nil {
			return err
		}
		if len(made) > 0 {
			report.Begun++
			return tx.Enqueue(ctx, Settlement{TopUpID: id})
		}
		known, err := store.Column[int](ctx, tx, `SELECT 1 FROM top_ups WHERE id = $1`, id)
		if err == nil && len(known) == 0 && checkout.Outcome == provider.Paid {
			report.Unplaced = append(report.Unplaced,
				fmt.Sprintf("%s through %s, reference %s", checkout.Price, from, checkout.Reference))
			return s.noteUncredited(ctx, tx, from, id, checkout.Payment, "A restore found no wallet for it.")
		}
		return err
	})
}
