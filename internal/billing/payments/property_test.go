package payments_test

import (
	"fmt"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"waypost/internal/core/fault"
	"waypost/internal/links"
	stand "waypost/internal/testkit/paymentstest"
)

// history draws what becomes of one payment, and returns its events and what the tenant keeps of it.
func (s shop) history(t *rapid.T, provider string, order stand.Order) (events []stand.Webhook, kept int64) {
	events, kept = []stand.Webhook{s.paid(provider, order)}, order.Amount
	stripe := func(event, id, status string, amount int64) stand.Webhook {
		return s.stripe(event, stand.Object{
			"id": id, "status": status, "amount": amount, "amount_refunded": amount, "currency": "usd",
			"payment_intent": order.PaymentIntent(),
		})
	}
	var refunded int64
	for i := range rapid.IntRange(0, 2).Draw(t, "refunds") {
		id, amount, succeeds := fmt.Sprint("re_", i), rapid.Int64Range(1, order.Amount/2).
			Draw(t, "refund"), rapid.Bool().Draw(t, "succeeds")
		if provider == "stripe" {
			events = append(events, stripe("refund.created", id, "pending", amount),
				stripe("charge.refunded", "ch", "succeeded", refunded+amount),
				stripe("refund.updated", id, map[bool]string{true: "succeeded", false: "failed"}[succeeds], amount))
		} else {
			refund := stand.Object{
				"transaction_reference": order.Reference, "refund_reference": id,
				"amount": strconv.FormatInt(amount, 10), "currency": "GHS",
			}
			events = append(events, stand.Paystack("refund.pending", refund),
				stand.Paystack(map[bool]string{true: "refund.processed", false: "refund.failed"}[succeeds], refund))
		}
		if succeeds {
			refunded += amount
		}
	}
	kept -= refunded
	if rapid.Bool().Draw(t, "disputed") {
		won := rapid.Bool().Draw(t, "won")
		if provider == "stripe" {
			events = append(events, stripe("charge.dispute.created", "dp", "needs_response", order.Amount),
				stripe("charge.dispute.closed", "dp", map[bool]string{true: "won", false: "lost"}[won], order.Amount))
		} else {
			dispute := stand.Object{"id": 1, "refund_amount": order.Amount, "transaction": order.Transaction()}
			events = append(events, stand.Paystack("charge.dispute.create", dispute),
				stand.Paystack("charge.dispute.resolve",
					with(dispute, "resolution", map[bool]string{true: "declined", false: "merchant-accepted"}[won])))
		}
		if !won {
			kept = 0
		}
	}
	return events, kept
}

func TestAnyOrderOfCreationsPaymentsAndRetriesAddsUp(t *testing.T) {
	t.Parallel()
	for _, provider := range []string{"paystack", "stripe"} {
		t.Run(provider, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, provider, "PRICE_PER_LINK=40")
			rapid.Check(t, func(t *rapid.T) {
				owner := s.Tenant(0)
				var steps []func()
				var paidIn int64
				for range rapid.IntRange(1, 2).Draw(t, "top-ups") {
					events, kept := s.history(t, provider,
						s.provider.Pay(s.begin(owner, rapid.Int64Range(100, 200).Draw(t, "amount")).CheckoutURL))
					paidIn += kept
					for _, event := range events {
						steps = append(steps, func() { s.deliver(event) })
					}
				}
				for i := range 4 {
					steps = append(steps, func() {
						_, err := s.Links.Create(owner,
							links.CreateInput{
								Settings: links.Settings{URL: "shop.example"}, IdempotencyKey: strconv.Itoa(i),
							})
						assert.Contains(s.t, []fault.Code{"", fault.InsufficientFunds}, fault.CodeOf(err), err)
					})
				}
				var group sync.WaitGroup
				for batch := range slices.Chunk(rapid.Permutation(slices.Concat(steps, steps)).Draw(t, "order"), 8) {
					for _, step := range batch {
						group.Go(step)
					}
					group.Wait()
				}

				made, err := s.Links.Count(owner, links.Filter{})
				require.NoError(t, err)
				require.LessOrEqual(t, made, 4)
				w, err := s.Wallets.Get(owner)
				require.NoError(t, err)
				require.Equal(t, paidIn-40*int64(made), w.Balance.Amount-w.Debt.Amount)
			})
		})
	}
}
