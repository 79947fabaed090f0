package payments

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"waypost/internal/billing/payments/provider"
)

// ReconcileRecent applies what the providers list for the last three days, since a webhook can be lost.
func (s *Service) ReconcileRecent(ctx context.Context) error { return s.reconcile(ctx, lastLook) }

// ReconcileAll goes back as far as a refund or a dispute can still change.
func (s *Service) ReconcileAll(ctx context.Context) error { return s.reconcile(ctx, claimsRest) }

func (s *Service) reconcile(ctx context.Context, span time.Duration) (failures error) {
	from := s.Now().Add(-span)
	for name, through := range s.providers() {
		history, err := through.History(ctx, from, from)
		// What was listed before a failure is true all the same.
		if err = errors.Join(err, s.applyHistory(ctx, name, history)); err != nil {
			failures = errors.Join(failures, fmt.Errorf("reconcile with %s: %w", name, err))
		}
	}
	return failures
}

// applyHistory changes nothing for what is known already.
func (s *Service) applyHistory(ctx context.Context, from string, history provider.History) error {
	for _, checkout := range slices.Backward(history.Checkouts) { // Receipts are numbered in order.
		if err := s.applyPayment(ctx, from, checkout.Payment); err != nil {
			return err
		}
	}
	for _, claim := range history.Claims {
		if err := s.applyClaim(ctx, from, claim); err != nil {
			return err
		}
	}
	return nil
}
